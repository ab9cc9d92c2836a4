import CueSupport
import Synchronization

/// Decides which observers of one state a write concerns, by the bytes they read.
///
/// `subscribe` may be called from any thread and touches only `shared`. All else is confined to the store's executor.
package final class FieldObservers: @unchecked Sendable {
  private struct Shared {
    var channels: [AnyKeyPath: any AnyChannel] = [:]
    /// Channels that gained a subscriber, or lost their last, since `admit`.
    var news: [ObjectIdentifier: (order: Int, channel: any AnyChannel)] = [:]
    var isFinished: Bool = false

    mutating func note(_ channel: any AnyChannel) {
      if news[ObjectIdentifier(channel)] == nil { news[ObjectIdentifier(channel)] = (news.count, channel) }
    }
  }

  private let shared: Locked<Shared> = Locked(Shared())
  private let newsFlag: Atomic<Bool> = Atomic(false)
  /// The ranges sit beside the watchers, so that a write passes over unrelated ones without touching them.
  @exclusivity(unchecked) private var ranges: [ByteRange] = []
  @exclusivity(unchecked) private var watchers: ContiguousArray<Watcher> = []
  @exclusivity(unchecked) private var touched: ContiguousArray<Watcher> = []
  @exclusivity(unchecked) private var hasInactive: Bool = false
  @exclusivity(unchecked) private var storedTrackers: [(range: ByteRange, watcher: Watcher, beacon: Beacon)] = []
  @exclusivity(unchecked) private var computedTrackers: [AnyKeyPath: (watcher: Watcher, beacon: Beacon)] = [:]

  private lazy var probe: TrackingProbe = TrackingProbe()
  /// The ``ByteRange/mask`` of all that is watched.
  @exclusivity(unchecked) package private(set) var mask: UInt64 = 0

  package init() {}

  /// Whether `admit` has something to do.
  package var hasNews: Bool { newsFlag.load(ordering: .sequentiallyConsistent) }

  /// Subscribes from any thread. It takes effect at the next `admit`, which the store calls before any write;
  /// `wake` asks it to do so soon even if there is none, and is let go of when the subscription ends.
  package func subscribe<State, Value: Sendable>(
    _ sink: Sink<Value, Never>, to keyPath: KeyPath<State, Value>, in state: UnsafePointer<State>,
    startingWithCurrent: Bool, origin: ObserverOrigin, wake: @escaping @Sendable () -> Void
  ) {
    if ByteRange(keyPath) == nil { sink.lifetime.provenance?.markAsSensitive() }
    let subscriber: Subscriber = Subscriber(sink: sink, origin: origin, wantsCurrent: startingWithCurrent)
    let joined: (channel: Channel<State, Value>, key: Int)? = shared.withLock { shared in
      guard !shared.isFinished else { return nil }
      let channel: Channel<State, Value> =
        shared.channels[keyPath] as? Channel<State, Value> ?? Channel(keyPath, in: state)
      shared.channels[keyPath] = channel
      shared.note(channel)
      newsFlag.store(true, ordering: .sequentiallyConsistent)
      return (channel, channel.add(subscriber))
    }
    guard let (channel, key) = joined else { return sink.finish(nil) }
    sink.lifetime.onEnd { [self] in
      channel.remove(key)
      guard channel.isEmpty else { return }
      let isFirstNews: Bool = shared.withLock { shared in
        guard !shared.isFinished else { return false }
        shared.note(channel)
        return !newsFlag.exchange(true, ordering: .releasing)
      }
      if isFirstNews { wake() }
    }
  }

  /// Starts watching for new subscribers and stops for those that left. No write may be open.
  package func admit(deliver: (Delivery) -> Void) {
    let news: [(channel: any AnyChannel, isEmpty: Bool)] = shared.withLock { shared in
      newsFlag.store(false, ordering: .releasing)
      return exchange(&shared.news, with: [:]).values.sorted { $0.order < $1.order }.map { _, channel in
        let isEmpty: Bool = channel.isEmpty
        if isEmpty && shared.channels[channel.keyPath] === channel { shared.channels[channel.keyPath] = nil }
        return (channel, isEmpty)
      }
    }
    for (channel, isEmpty) in news {
      if isEmpty {
        channel.isActive = false
        hasInactive = true
      } else {
        activate(channel)
        if let delivery = channel.admit() { deliver(delivery) }
      }
    }
    removeInactive()
  }

  /// Tells Observation that a stored field is being read. Returns false if the field has no tracker yet.
  package func trackKnown(_ range: ByteRange) -> Bool {
    guard let index = storedTrackers.firstIndex(where: { $0.range == range }) else { return false }
    activate(storedTrackers[index].watcher)
    storedTrackers[index].beacon.access()
    return true
  }

  /// Tells Observation that a field is being read.
  package func track<State, Value>(_ keyPath: KeyPath<State, Value>, in state: UnsafePointer<State>) {
    guard ByteRange(keyPath) != nil || probe.isTracking else { return }
    if let (watcher, beacon) = computedTrackers[keyPath] {
      activate(watcher)
      return beacon.access()
    }
    let tracker: Tracker<State, Value> = Tracker(keyPath, in: state)
    if let range = tracker.range {
      storedTrackers.append((range, tracker, tracker.beacon))
    } else {
      computedTrackers[keyPath] = (tracker, tracker.beacon)
    }
    activate(tracker)
    tracker.beacon.access()
  }

  package func isWatching(_ written: ByteRange) -> Bool {
    ranges.contains { $0.overlaps(written) }
  }

  /// Notes who a write may concern, before it happens. Returns whether `conclude` must follow.
  package func willWrite(_ written: ByteRange, kind: WriteKind) -> Bool {
    for index in ranges.indices where ranges[index].overlaps(written) {
      let watcher: Watcher = watchers[index]
      let isInside: Bool = watcher.range?.contains(written) ?? false
      if isInside && kind == .repeating { continue }
      if watcher.verdict == .untouched {
        touched.append(watcher)
        // Only part of what is written is observed, so only a comparison can tell.
        if !isInside && watcher.range != nil { watcher.remember() }
        watcher.verdict = .compare
      }
      if isInside { watcher.verdict = .changed }
    }
    return !touched.isEmpty
  }

  /// Makes the observers of a computed key path hear of the open write, whatever it does to the value.
  package func insist(on keyPath: AnyKeyPath) {
    for watcher in touched where watcher.keyPath == keyPath { watcher.verdict = .changed }
  }

  /// Captures the values that changed. No write may be open.
  package func conclude(deliver: (Delivery) -> Void) {
    for watcher in touched {
      if watcher.isActive, let delivery = watcher.conclude() { deliver(delivery) }
      watcher.verdict = .untouched
      if !watcher.isActive { hasInactive = true }
    }
    while touched.popLast() != nil {}
    removeInactive()
  }

  /// Ends every subscription, now and later.
  package func finish(deliver: (Delivery) -> Void) {
    let channels: [any AnyChannel] = shared.withLock { shared in
      shared.isFinished = true
      shared.news = [:]
      return Array(exchange(&shared.channels, with: [:]).values)
    }
    for channel in channels { deliver(channel.finish()) }
  }

  private func activate(_ watcher: Watcher) {
    guard !watcher.isActive else { return }
    watcher.isActive = true
    if watcher.range == nil { watcher.remember() }
    guard !watcher.isListed else { return }
    watcher.isListed = true
    watchers.append(watcher)
    ranges.append(watcher.range ?? ByteRange(start: 0, count: .max))
    mask |= watcher.range?.mask ?? .max
  }

  private func removeInactive() {
    guard hasInactive else { return }
    hasInactive = false
    var kept: Int = 0
    for index in watchers.indices {
      let watcher: Watcher = watchers[index]
      watcher.isListed = watcher.isActive
      if watcher.isActive {
        watchers.swapAt(kept, index)
        ranges.swapAt(kept, index)
        kept += 1
      } else if watcher.range == nil, computedTrackers[watcher.keyPath]?.watcher === watcher {
        computedTrackers[watcher.keyPath] = nil
      }
    }
    watchers.removeLast(watchers.count - kept)
    ranges.removeLast(ranges.count - kept)
    mask = ranges.reduce(0) { $0 | $1.mask }
  }
}
