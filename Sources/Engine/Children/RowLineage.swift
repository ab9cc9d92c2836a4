import CueSupport

/// Which ids have been one row's. An undo only brings an old value back, and needs this to tell whether the row had
/// another id then, or another row was shown.
struct RowLineage {
  private final class Row {
    /// A value with the id that the row has now.
    var latest: HeapValue

    init(_ latest: HeapValue) {
      self.latest = latest
    }
  }

  /// Each row that has been given a new id, under all that it has had.
  private var rows: [AnyHashable?: Row] = [:]

  mutating func noteNewID(of old: HeapValue, in new: HeapValue) {
    let row: Row = rows[Self.id(of: old)] ?? Row(new)
    row.latest = new
    for value in [old, new] { rows[Self.id(of: value)] = row }
  }

  /// Returns whether this is an id that some row has given up. From now on it stands for the other.
  mutating func noteMove(to value: HeapValue) -> Bool {
    guard Self.id(of: latest(of: value)) != Self.id(of: value) else { return false }
    rows[Self.id(of: value)] = nil
    return true
  }

  /// A value with the id that this row has now.
  func latest(of value: HeapValue) -> HeapValue { rows[Self.id(of: value)]?.latest ?? value }

  private static func id(of row: HeapValue) -> AnyHashable? {
    func opened(_ row: some Identifiable) -> AnyHashable { row.id }
    return (row.contents as? any Identifiable).map { opened($0) }
  }
}
