/// A node's runs that have not ended, other than its hooks'.
///
/// It is a list through the runs themselves, which costs an action less than an array does.
struct RunRegistry {
  struct Neighbours {
    fileprivate(set) var older: Run?
    /// The newer run holds this one, and is taken out of the list before it is freed.
    fileprivate(set) var newer: Unmanaged<Run>?
  }

  private(set) var newest: Run?

  var isEmpty: Bool { newest == nil }
  /// Oldest first.
  var all: [Run] { newest.map { sequence(first: $0) { $0.neighbours.older }.reversed() } ?? [] }

  @inline(__always)
  mutating func add(_ run: Run) {
    guard let older = exchange(&newest, with: run) else { return }
    older.neighbours.newer = .passUnretained(run)
    run.neighbours.older = older
  }

  @inline(__always)
  mutating func remove(_ run: Run) {
    if run.neighbours.older == nil && run.neighbours.newer == nil && newest === run { return newest = nil }
    let neighbours: Neighbours = exchange(&run.neighbours, with: Neighbours())
    neighbours.older?.neighbours.newer = neighbours.newer
    if let newer = neighbours.newer {
      newer.takeUnretainedValue().neighbours.older = neighbours.older
    } else {
      assert(newest === run, "The run is not in this list.")
      newest = neighbours.older
    }
  }
}
