import Cue
import CueSupport

/// Virtual time, and the alarms that are set in it.
final class Timeline: Sendable {
  private let state: Locked<(now: Duration, alarms: AlarmHeap)> = Locked((.zero, AlarmHeap()))

  var elapsed: Duration { state.withLock { $0.now } }
  var hasAlarms: Bool { state.withLock { $0.alarms.earliest != nil } }

  func setAlarm(at deadline: Duration, lifetime: Lifetime, ring: @escaping @Sendable () -> Void) {
    let alarm: Alarm = Alarm(at: deadline) { if !lifetime.hasEnded { ring() } }
    state.withLock { $0.alarms.add(alarm) }
    lifetime.onEnd { [weak self, weak alarm] in
      if let alarm { _ = self?.state.withLock { $0.alarms.remove(alarm) } }
    }
  }

  /// Moves to the earliest deadline and rings its alarms, in the order they were set. False if there is none in reach.
  func ringNext(notAfter limit: Duration?) -> Bool {
    let due: [Alarm] = state.withLock { state in
      guard let deadline = state.alarms.earliest, deadline <= limit ?? deadline else { return [] }
      state.now = max(state.now, deadline)
      return state.alarms.removeAll(dueBy: deadline)
    }
    for alarm in due { alarm.ring() }
    return !due.isEmpty
  }

  func move(to time: Duration) {
    state.withLock { $0.now = max($0.now, time) }
  }
}
