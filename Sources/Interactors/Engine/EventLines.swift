import CueObservation
import CueSupport

/// A store's one-off events, with a broadcast for each type.
final class EventLines: Sendable {
  private struct Line {
    let broadcast: AnyObject
    let forgetUnheard: @Sendable () -> Void
    let finish: @Sendable () -> Void
  }

  private let state: Locked<(lines: [ObjectIdentifier: Line], isFinished: Bool)> = Locked(([:], false))

  func broadcast<Event: Sendable>(of _: Event.Type) -> Broadcast<Event> {
    state.withLock { state in
      if let known = state.lines[ObjectIdentifier(Event.self)]?.broadcast as? Broadcast<Event> { return known }
      let made: Broadcast<Event> = Broadcast(keeping: .unheard(64))
      if state.isFinished { made.finish() }
      state.lines[ObjectIdentifier(Event.self)] = Line(broadcast: made, forgetUnheard: made.forgetKept) {
        made.finish()
      }
      return made
    }
  }

  func forgetUnheard() {
    for line in state.withLock({ $0.lines.values }) { line.forgetUnheard() }
  }

  func finish() {
    let lines: [Line] = state.withLock { state in
      state.isFinished = true
      return Array(exchange(&state.lines, with: [:]).values)
    }
    for line in lines { line.finish() }
  }
}

extension Node {
  final func makeEvents() -> EventLines { madeEvents.load { EventLines() } }

  /// It may be called from any thread.
  package final func events<Event: Sendable>(of type: Event.Type) -> Flow<Event, Never> {
    makeEvents().broadcast(of: type).flow
  }

  /// Delivers an event in order with the notifications of the writes around it.
  final func emit<Event: Sendable>(_ event: Event, by run: Run) {
    if runtime.isRecording { record(.emitted(event), by: author(of: run)) }
    let broadcast: Broadcast<Event> = makeEvents().broadcast(of: Event.self)
    runtime.outsideWrites { [self] in
      let parentListens: Bool = extras?.attachment?.home?.listens(to: Event.self) ?? false
      if !parentListens || broadcast.subscriberCount > 0 { runtime.schedule(Delivery { _ in broadcast.send(event) }) }
      if parentListens { extras?.attachment?.home?.tellParent(event, from: self, run: run) }
      runtime.catchUpIfNeeded()
    }
  }
}
