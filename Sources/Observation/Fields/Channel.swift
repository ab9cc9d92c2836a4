/// Who observes, for reports and for telling when a hook feeds itself.
package final class ObserverOrigin: Sendable {
  package let describe: @Sendable () -> String
  /// Wraps each delivery to this observer.
  package let surround: (@Sendable (() -> Void) -> Void)?

  package convenience init(describe: @escaping @Sendable () -> String) {
    self.init(surround: nil, describe: describe)
  }

  package init(surround: (@Sendable (() -> Void) -> Void)?, describe: @escaping @Sendable () -> String) {
    self.describe = describe
    self.surround = surround
  }
}

/// The side of a channel that ``FieldObservers`` uses without knowing its value's type.
protocol AnyChannel: Watcher {
  var isEmpty: Bool { get }
  /// Lets in those who subscribed since the last call. Returns the current value for those who asked for it.
  func admit() -> Delivery?
  func finish() -> Delivery
}

/// The subscribers of one key path. They come and go on any thread; values reach them on the store's executor.
final class Channel<State, Value: Sendable>: ValueWatcher<State, Value>, AnyChannel, @unchecked Sendable {
  /// `isAdmitted` is touched only on the store's executor.
  final class Subscriber: @unchecked Sendable {
    let sink: Sink<Value, Never>
    let origin: ObserverOrigin
    let wantsCurrent: Bool
    let ticket: Ticket = Ticket(lane: Lane(.state))
    /// The number of announcements made before it was admitted.
    var admittedAfter: Int = .max

    init(sink: Sink<Value, Never>, origin: ObserverOrigin, wantsCurrent: Bool) {
      self.sink = sink
      self.origin = origin
      self.wantsCurrent = wantsCurrent
    }

    func receive(_ value: Value, through feedback: FeedbackGuard) {
      guard !sink.lifetime.hasEnded else { return }
      feedback.call(origin) { sink.send(value, ticket) }
    }
  }

  private let members: Locked<(all: Roster<Subscriber>, joining: Roster<Subscriber>)> = Locked((Roster(), Roster()))
  @exclusivity(unchecked) private var announcements: Int = 0

  var isEmpty: Bool { members.withLock { $0.all.count == 0 } }

  /// Both rosters take every subscriber, so their keys agree.
  func add(_ subscriber: Subscriber) -> Int {
    members.withLock {
      _ = $0.joining.add(subscriber)
      return $0.all.add(subscriber)
    }
  }

  func remove(_ key: Int) {
    _ = members.withLock { ($0.joining.remove(key), $0.all.remove(key)) }
  }

  func admit() -> Delivery? {
    let newcomers: [Subscriber] = members.withLock { $0.joining.removeAll() }
    for newcomer in newcomers { newcomer.admittedAfter = announcements }
    guard newcomers.contains(where: { $0.wantsCurrent }) else { return nil }
    return Delivery { [value] feedback in
      for newcomer in newcomers where newcomer.wantsCurrent { newcomer.receive(value, through: feedback) }
    }
  }

  override func announce(_ value: Value) -> Delivery? {
    announcements += 1
    return Delivery { [subscribers = members.withLock { $0.all }, announcements] feedback in
      subscribers.forEachMember { if $0.admittedAfter < announcements { $0.receive(value, through: feedback) } }
    }
  }

  func finish() -> Delivery {
    Delivery { [subscribers = members.withLock { $0.all.removeAll() }] _ in
      for subscriber in subscribers where !subscriber.sink.lifetime.hasEnded { subscriber.sink.finish(nil) }
    }
  }
}
