import CueSupport

/// Picks the watchers that a write concerns, by the bytes that they read. Confined to the store's executor.
struct WatchList {
  struct Entry {
    let watcher: Watcher
    let audience: any Audience
  }

  /// The ``ByteRange/mask`` of all that is watched.
  private(set) var mask: UInt64 = 0
  /// The ranges sit beside the entries, so that a write passes over unrelated ones without touching them.
  private var ranges: [ByteRange] = []
  private var entries: ContiguousArray<Entry> = []
  private var touched: Queue<Entry> = Queue()
  private var hasInactive: Bool = false

  func isWatching(_ written: ByteRange) -> Bool { ranges.contains { $0.overlaps(written) } }

  mutating func activate(_ watcher: Watcher, for audience: any Audience) {
    watcher.progress.isActive = true
    guard !exchange(&watcher.progress.isListed, with: true) else { return }
    entries.append(Entry(watcher: watcher, audience: audience))
    ranges.append(watcher.range ?? ByteRange(start: 0, count: .max))
    mask |= watcher.range?.mask ?? .max
  }

  /// It stays listed until `sweep`.
  mutating func deactivate(_ watcher: Watcher) {
    watcher.progress.isActive = false
    watcher.forgetOldValue()
    hasInactive = true
  }

  /// Notes whom a write concerns. Returns whether any watcher is waiting for a commit.
  mutating func note(_ write: FieldWrite) -> Bool {
    for index in ranges.indices where ranges[index].overlaps(write.range) {
      let watcher: Watcher = entries[index].watcher
      let verdict: Watcher.Verdict = watcher.verdict(on: write)
      guard verdict != .unchanged, watcher.progress.isActive else { continue }
      if !exchange(&watcher.progress.isTouched, with: true) { touched.append(entries[index]) }
      if verdict == .needsComparison && write.stage.hasOldValues && watcher.range != nil {
        // After an equal value, the old one is gone.
        if watcher.progress.verdict == .equalValue { watcher.progress.verdict = .changed }
        watcher.keepOldValue()
      }
      if write.stage.isCertain { watcher.progress.verdict = max(watcher.progress.verdict, verdict) }
    }
    return !touched.isEmpty
  }

  /// Has the watchers of a computed key path count the open write as a change, whatever it does to the value.
  func insist(on keyPath: AnyKeyPath) {
    for entry in touched.elements where entry.watcher.range == nil && entry.watcher.field.keyPath == keyPath {
      entry.watcher.progress.verdict = .changed
    }
  }

  mutating func nextTouched() -> Entry? { touched.popFirst() }

  /// Drops the watchers that are no longer active.
  mutating func sweep() {
    guard exchange(&hasInactive, with: false) else { return }
    var kept: Int = 0
    for index in entries.indices {
      let watcher: Watcher = entries[index].watcher
      watcher.progress.isListed = watcher.progress.isActive
      guard watcher.progress.isActive else { continue }
      entries.swapAt(kept, index)
      ranges.swapAt(kept, index)
      kept += 1
    }
    entries.removeLast(entries.count - kept)
    ranges.removeLast(ranges.count - kept)
    mask = ranges.reduce(0) { $0 | $1.mask }
  }
}
