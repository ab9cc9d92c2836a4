import CueSupport

/// Which ids have been one row's. An undo only brings an old value back, and needs this to tell whether the row had
/// another id then, or another row was shown.
struct RowLineage {
  /// The first id of the row that each later id was given to.
  private var firstIDs: [AnyHashable: AnyHashable] = [:]

  mutating func noteNewID(of old: HeapValue, in new: HeapValue) {
    if let id = Self.id(of: new) { firstIDs[id] = firstID(of: old) }
  }

  func areOneRow(_ first: HeapValue, _ second: HeapValue) -> Bool { firstID(of: first) == firstID(of: second) }

  private func firstID(of row: HeapValue) -> AnyHashable? { Self.id(of: row).map { firstIDs[$0] ?? $0 } }

  private static func id(of row: HeapValue) -> AnyHashable? {
    func opened(_ row: some Identifiable) -> AnyHashable { row.id }
    return (row.contents as? any Identifiable).map { opened($0) }
  }
}
