/// Which rows a change adds and removes, each with its place in the value.
///
/// A row is any value with an id, or a dictionary's entry. One that moves is both added and removed.
package struct RowChange<Value> {
  private typealias Rows = Set<[AnyHashable]>

  private let new: Value
  private let added: Rows
  private let removed: Rows

  package init(from old: Value, to new: Value) {
    self.new = new
    (added, removed) = (Self.rows(of: new, notIn: old), Self.rows(of: old, notIn: new))
  }

  /// Whether this change, which is what a ``Rebase`` has made of `intended`, may lose what a row held.
  package func mayLoseRow(of intended: RowChange, sparing newcomers: Newcomers) -> Bool {
    lazy var lacking: Rows = Self.rows(of: intended.new, notIn: new)
    // A row that is not put back may have been moved, renumbered or merged into what is taken away. Only a change that
    // brings other rows back and removes none is taken for a plain deletion.
    let notAdded: Rows = intended.added.subtracting(added)
    if !notAdded.isEmpty && (added.isEmpty || !removed.isEmpty) {
      guard notAdded.isDisjoint(with: lacking), notAdded.isDisjoint(with: newcomers.rows(where: \.isAdded)) else {
        return true
      }
    }
    // Rows that have come into what is taken away are new, unless an older one has left its place.
    return !removed.isSubset(of: intended.removed) && !lacking.isEmpty
  }

  private static func rows(of value: Value, notIn other: Value) -> Rows {
    var newcomers: Newcomers = Newcomers()
    newcomers.note(from: other, to: value)
    return newcomers.rows()
  }
}
