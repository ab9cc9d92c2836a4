/// Which rows a change adds and removes, wherever in the value they are.
package struct RowChange {
  /// The ids or keys, by the type of row.
  typealias Rows = [ObjectIdentifier: Set<AnyHashable>]

  private let added: Rows
  private let removed: Rows

  /// `layout` must be that of `Value`.
  package init<Value>(from old: Value, to new: Value, _ layout: ValueLayout) {
    func rows(in value: Value, notIn other: Value) -> Rows {
      var newcomers: Newcomers = Newcomers()
      newcomers.note(from: other, to: value, layout)
      return newcomers.rows
    }
    (added, removed) = (rows(in: new, notIn: old), rows(in: old, notIn: new))
  }

  /// Whether this is half of a move or a change of id in `intended`: it takes the row away, and does not put it back.
  ///
  /// A change of id looks like any removal with an addition, so it is suspected where fewer rows come than go.
  package func losesRow(of intended: RowChange) -> Bool {
    intended.added.contains { type, ids in
      let come: Set<AnyHashable> = added[type] ?? []
      let gone: Set<AnyHashable> = removed[type]?.intersection(intended.removed[type] ?? []) ?? []
      let missing: Set<AnyHashable> = ids.subtracting(come)
      return !missing.isEmpty && (!missing.isDisjoint(with: gone) || come.count < gone.count)
    }
  }
}
