import Cue

/// Virtual time, and the alarms that are set in it.
final class Timeline: Sendable {
  private struct Alarm {
    let lifetime: Lifetime
    let ring: @Sendable () -> Void
  }

  private struct State {
    var now: Duration = .zero
    var alarms: [Duration: Roster<Alarm>] = [:]
    /// A binary min-heap. A deadline whose alarms were all cancelled stays until it surfaces or the heap is rebuilt.
    var deadlines: [Duration] = []

    mutating func push(_ deadline: Duration) {
      if deadlines.count > 2 * alarms.count + 32 { deadlines = alarms.keys.sorted() }
      deadlines.append(deadline)
      var child: Int = deadlines.count - 1
      while child > 0 && deadlines[child] < deadlines[(child - 1) / 2] {
        deadlines.swapAt(child, (child - 1) / 2)
        child = (child - 1) / 2
      }
    }

    mutating func popEarliest() {
      deadlines.swapAt(0, deadlines.count - 1)
      deadlines.removeLast()
      var parent: Int = 0
      while case var child = 2 * parent + 1, child < deadlines.count {
        if child + 1 < deadlines.count && deadlines[child + 1] < deadlines[child] { child += 1 }
        guard deadlines[child] < deadlines[parent] else { return }
        deadlines.swapAt(child, parent)
        parent = child
      }
    }
  }

  private let state: Locked<State> = Locked(State())

  var elapsed: Duration { state.withLock { $0.now } }
  var hasAlarms: Bool { state.withLock { !$0.alarms.isEmpty } }

  func setAlarm(at deadline: Duration, lifetime: Lifetime, ring: @escaping @Sendable () -> Void) {
    let key: Int = state.withLock { state in
      if state.alarms[deadline] == nil { state.push(deadline) }
      return state.alarms[deadline, default: Roster()].add(Alarm(lifetime: lifetime, ring: ring))
    }
    lifetime.onEnd { [weak self] in
      _ = self?.state.withLock { state -> Alarm? in
        // The deadline may have rung and been set again, by alarms whose keys start over.
        guard state.alarms[deadline]?.member(key)?.lifetime === lifetime else { return nil }
        let removed: Alarm? = state.alarms[deadline]?.remove(key)
        if state.alarms[deadline]?.count == 0 { state.alarms[deadline] = nil }
        return removed
      }
    }
  }

  /// Moves to the earliest deadline and rings its alarms, in the order they were set. False if there is none in reach.
  func ringNext(notAfter limit: Duration?) -> Bool {
    let due: [Alarm] = state.withLock { state in
      while let deadline = state.deadlines.first, deadline <= limit ?? deadline {
        state.popEarliest()
        guard let alarms = state.alarms.removeValue(forKey: deadline) else { continue }
        state.now = max(state.now, deadline)
        return alarms.members
      }
      return []
    }
    for alarm in due where !alarm.lifetime.hasEnded { alarm.ring() }
    return !due.isEmpty
  }

  func move(to time: Duration) {
    state.withLock { $0.now = max($0.now, time) }
  }
}
