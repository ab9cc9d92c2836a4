import CueSupport

/// Hands each element to every subscriber, in one order for all. It is the core of broadcasts and current values.
final class Hub<Element: Sendable, Failure: Error>: Sendable {
  private final class Subscriber {
    let sink: Sink<Element, Failure>
    let lane: Lane

    init(sink: Sink<Element, Failure>, lane: Lane) {
      self.sink = sink
      self.lane = lane
    }
  }

  private struct State {
    /// All are `Subscriber`s. A roster of a generic type would not be specialised, and walks several times slower.
    var subscribers: Roster<AnyObject> = Roster()
    /// Set only in a hub that replays its latest element.
    var current: Element?
    var kept: Queue<Element> = Queue()
    var isFinished: Bool = false
    var failure: Failure?

    mutating func keep(_ element: Element, limit: Int) -> Element? {
      kept.append(element)
      return kept.count > limit ? kept.popFirst() : nil
    }
  }

  private let serializer: Serializer<State>
  private let buffering: Buffering
  private let onDrop: (@Sendable (Element) -> Void)?
  /// How many of the latest elements are kept for subscribers that ask for them.
  private let keptCount: Int

  init(current: Element?, buffering: Buffering, onDrop: (@Sendable (Element) -> Void)?, keptCount: Int = 0) {
    self.keptCount = keptCount
    serializer = Serializer(State(current: current))
    self.buffering = buffering
    self.onDrop = onDrop
  }

  var current: Element? { serializer.withLock { $0.current } }
  var subscriberCount: Int { serializer.withLock { $0.subscribers.count } }

  func subscribe(_ sink: Sink<Element, Failure>, includingKept: Bool = true) {
    let subscriber: Subscriber = Subscriber(sink: sink, lane: Lane(buffering))
    var key: Int?
    serializer.submit { state in
      guard !state.isFinished else { return SerialStep { [failure = state.failure] in sink.finish(failure) } }
      key = state.subscribers.add(subscriber)
      let first: [Element] = state.current.map { [$0] } ?? (includingKept ? state.kept.elements : [])
      guard !first.isEmpty else { return nil }
      return SerialStep { for element in first { self.deliver(element, to: subscriber, mayOverflow: true) } }
    }
    guard let key else { return }
    sink.lifetime.onEnd { _ = self.serializer.withLock { $0.subscribers.remove(key) } }
  }

  /// Sends what `next` makes of the current element, as one atomic step.
  func send(mayOverflow: Bool = true, _ next: (inout Element?) -> Element?) {
    // Released after the lock is, since its deinit may come back here.
    var evicted: Element?
    defer { withExtendedLifetime(evicted) {} }
    serializer.submit { state in
      guard !state.isFinished, let element = next(&state.current) else { return nil }
      if keptCount > 0 { evicted = state.keep(element, limit: keptCount) }
      guard state.subscribers.count > 0 else { return nil }
      return SerialStep { [subscribers = state.subscribers] in
        subscribers.forEachMember { self.deliver(element, to: Self.subscriber($0), mayOverflow: mayOverflow) }
      }
    }
  }

  func waitForRoom(isolation: isolated (any Actor)?) async {
    while !Task.isCancelled,
      let full = serializer.withLock({ $0.subscribers }).members.lazy.map(Self.subscriber).first(where: {
        $0.lane.isFull && !$0.sink.lifetime.hasEnded
      })
    {
      await full.lane.waitForRoom(during: full.sink.lifetime)
    }
  }

  func forgetKept() {
    _ = serializer.withLock { exchange(&$0.kept, with: Queue()) }
  }

  func finish(_ failure: Failure?) {
    serializer.submit { state in
      guard !state.isFinished else { return nil }
      state.isFinished = true
      state.failure = failure
      return SerialStep { [subscribers = state.subscribers.removeAll().map(Self.subscriber)] in
        for subscriber in subscribers where !subscriber.sink.lifetime.hasEnded { subscriber.sink.finish(failure) }
      }
    }
  }

  private static func subscriber(_ member: AnyObject) -> Subscriber { unsafeDowncast(member, to: Subscriber.self) }

  private func deliver(_ element: Element, to subscriber: Subscriber, mayOverflow: Bool) {
    guard !subscriber.sink.lifetime.hasEnded else { return }
    var ticket: Ticket = subscriber.lane.ticket(for: element, onDrop: onDrop)
    ticket.mayOverflow = mayOverflow
    subscriber.sink.send(element, ticket)
  }
}
