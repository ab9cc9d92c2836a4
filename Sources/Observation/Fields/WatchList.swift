import CueSupport

/// Picks the watchers that a write concerns, by the bytes that they read. Confined to the store's executor.
struct WatchList {
  /// The ``ByteRange/mask`` of all that is watched.
  private(set) var mask: UInt64 = 0
  /// The ranges sit beside the watchers, so that a write passes over unrelated ones without touching them.
  private var ranges: [ByteRange] = []
  private var watchers: ContiguousArray<Watcher> = []
  private var touched: Queue<Watcher> = Queue()
  private var hasInactive: Bool = false

  func isWatching(_ written: ByteRange) -> Bool { ranges.contains { $0.overlaps(written) } }

  mutating func activate(_ watcher: Watcher, for audience: any Audience) {
    watcher.audience = audience
    guard !exchange(&watcher.progress.isListed, with: true) else { return }
    watchers.append(watcher)
    ranges.append(watcher.range ?? ByteRange(start: 0, count: .max))
    mask |= watcher.range?.mask ?? .max
  }

  /// It stays listed until `sweep`.
  mutating func deactivate(_ watcher: Watcher) {
    watcher.audience = nil
    watcher.forgetOldValue()
    hasInactive = true
  }

  /// Notes whom a write concerns. Returns whether any watcher is waiting for a commit.
  @inline(__always)
  mutating func note(_ write: FieldWrite) -> Bool {
    for index in ranges.indices where ranges[index].overlaps(write.range) {
      let watcher: Watcher = watchers[index]
      let verdict: Watcher.Verdict = watcher.verdict(on: write)
      guard verdict != .unchanged, watcher.isActive else { continue }
      if !exchange(&watcher.progress.isTouched, with: true) { touched.append(watcher) }
      if verdict == .needsComparison && write.stage.hasOldValues && watcher.range != nil { watcher.keepOldValue() }
      if write.stage.isCertain { watcher.progress.verdict = max(watcher.progress.verdict, verdict) }
    }
    return !touched.isEmpty
  }

  /// Has the watchers of a computed key path count the open write as a change, whatever it does to the value.
  func insist(on keyPath: AnyKeyPath) {
    for watcher in touched.elements where watcher.range == nil && watcher.field.keyPath == keyPath {
      watcher.progress.verdict = .changed
    }
  }

  mutating func nextTouched() -> Watcher? { touched.popFirst() }

  /// Drops the watchers that are no longer active.
  @inline(__always)
  mutating func sweep() {
    if hasInactive { removeInactive() }
  }

  private mutating func removeInactive() {
    hasInactive = false
    var kept: Int = 0
    for index in watchers.indices {
      let watcher: Watcher = watchers[index]
      watcher.progress.isListed = watcher.isActive
      guard watcher.isActive else { continue }
      watchers.swapAt(kept, index)
      ranges.swapAt(kept, index)
      kept += 1
    }
    watchers.removeLast(watchers.count - kept)
    ranges.removeLast(ranges.count - kept)
    mask = ranges.reduce(0) { $0 | $1.mask }
  }
}
