import CueSupport

/// One-off events of any type. Each goes to every listener that it matches, and waits if none of them reads it.
package final class EventBoard: Sendable {
  /// Its variable is guarded by the board's lock.
  private final class Envelope: @unchecked Sendable {
    let event: any Sendable
    let number: Int
    /// How many listeners have been given it and have not given it back.
    var holders: Int = 0

    init(_ event: any Sendable, number: Int) {
      self.event = event
      self.number = number
    }
  }

  private struct Listener {
    let lifetime: Lifetime
    let matches: @Sendable (any Sendable) -> Bool
    let send: @Sendable (any Sendable, Ticket) -> Void
    let finish: @Sendable (Never?) -> Void
  }

  private struct State {
    var listeners: Roster<Listener> = Roster()
    /// By the event's own type, oldest first.
    var waiting: [ObjectIdentifier: [Envelope]] = [:]
    var lastNumber: Int = 0
    /// Events up to this number are not wanted back.
    var forgottenNumber: Int = 0
    var isFinished: Bool = false
  }

  /// How many events of each type wait for a listener.
  private static let waitingLimit: Int = 64

  private let serializer: Serializer<State> = Serializer(State())

  package init() {}

  /// The one rule by which events are matched: `Event` is the event's type, a superclass, or a protocol that it has.
  package static func match<Event>(_ event: any Sendable, as _: Event.Type) -> Event? { event as? Event }

  package func events<Event: Sendable>(of type: Event.Type) -> Flow<Event, Never> {
    Flow { sink in
      self.add(
        Listener(
          lifetime: sink.lifetime, matches: { Self.match($0, as: type) != nil },
          send: { event, ticket in Self.match(event, as: type).map { sink.send($0, ticket) } }, finish: sink.finish))
    }
  }

  /// With `isRead`, someone else has read the event, so it will not wait.
  package func send(_ event: any Sendable, isRead: Bool) {
    serializer.submit { state in
      state.lastNumber += 1
      let envelope: Envelope = Envelope(event, number: state.lastNumber)
      if isRead { envelope.holders = 1 }
      return offer(envelope, in: &state)
    }
  }

  /// Drops the events that are waiting, and those that listeners may yet give back.
  package func forgetUnread() {
    _ = serializer.withLock { state in
      state.forgottenNumber = state.lastNumber
      return exchange(&state.waiting, with: [:])
    }
  }

  /// Ends every listener's flow, now and later.
  package func finish() {
    serializer.submit { state in
      state.isFinished = true
      return SerialStep { [listeners = state.listeners.removeAll()] in
        for listener in listeners where !listener.lifetime.hasEnded { listener.finish(nil) }
      }
    }
    forgetUnread()
  }

  private func add(_ listener: Listener) {
    var key: Int?
    serializer.submit { state in
      guard !state.isFinished else { return SerialStep { listener.finish(nil) } }
      key = state.listeners.add(listener)
      let taken: [Envelope] = state.waiting.values.joined().filter { listener.matches($0.event) }
      for envelope in taken { envelope.holders = 1 }
      state.waiting = state.waiting.mapValues { $0.filter { $0.holders == 0 } }
      return SerialStep {
        for envelope in taken.sorted(by: { $0.number < $1.number }) { self.hand(envelope, to: listener) }
      }
    }
    guard let key else { return }
    listener.lifetime.onEnd { _ = self.serializer.withLock { $0.listeners.remove(key) } }
  }

  private func offer(_ envelope: Envelope, in state: inout State) -> SerialStep? {
    guard !state.isFinished, envelope.number > state.forgottenNumber else { return nil }
    let listeners: [Listener] = state.listeners.members.filter { !$0.lifetime.hasEnded && $0.matches(envelope.event) }
    envelope.holders += listeners.count
    guard envelope.holders == 0 else {
      return SerialStep { for listener in listeners { self.hand(envelope, to: listener) } }
    }
    let type: ObjectIdentifier = ObjectIdentifier(type(of: envelope.event))
    var line: [Envelope] = state.waiting.removeValue(forKey: type) ?? []
    line.insert(envelope, at: line.firstIndex { $0.number > envelope.number } ?? line.count)
    let evicted: Envelope? = line.count > Self.waitingLimit ? line.removeFirst() : nil
    state.waiting[type] = line
    // Released after the lock is, since its deinit may come back here.
    return evicted.map { evicted in SerialStep { withExtendedLifetime(evicted) {} } }
  }

  private func hand(_ envelope: Envelope, to listener: Listener) {
    guard !listener.lifetime.hasEnded else { return takeBack(envelope) }
    listener.send(envelope.event, Ticket(lane: nil, giveBack: { self.takeBack(envelope) }))
  }

  private func takeBack(_ envelope: Envelope) {
    serializer.submit { state in
      envelope.holders -= 1
      return envelope.holders == 0 ? offer(envelope, in: &state) : nil
    }
  }
}
