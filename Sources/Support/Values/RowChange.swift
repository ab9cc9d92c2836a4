/// Which rows a change adds and removes, wherever in the value they are. A dictionary's entries count as rows.
package struct RowChange<Value> {
  private let new: Value
  private let added: Set<RowID>
  private let removed: Set<RowID>

  package init(from old: Value, to new: Value) {
    self.new = new
    (added, removed) = (Self.rows(of: new, notIn: .some(old)), Self.rows(of: old, notIn: .some(new)))
  }

  /// Whether this change, which is what a ``Rebase`` has made of `intended`, may lose what a row held.
  package func mayLoseRow(of intended: RowChange) -> Bool {
    // A row that is not put back may have been moved, renumbered or merged into what is taken away. Only a change that
    // brings other rows back and removes none is taken for a plain deletion.
    if !intended.added.isSubset(of: added) && (added.isEmpty || !removed.isEmpty) { return true }
    // These have come into a row that is removed. They may be new, or have been moved there.
    let carriedOff: Set<RowID> = removed.subtracting(intended.removed)
    return !carriedOff.isEmpty && !carriedOff.intersection(Self.rows(of: intended.new)).isSubset(of: Self.rows(of: new))
  }

  private static func rows(of value: Value, notIn other: Value? = nil) -> Set<RowID> {
    var newcomers: Newcomers = Newcomers()
    newcomers.note(from: other, to: .some(value))
    return newcomers.rows
  }
}

/// A row's id or key, with the type of the row.
struct RowID: Hashable {
  let type: ObjectIdentifier
  let id: AnyHashable
}
