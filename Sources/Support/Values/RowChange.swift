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
    (added, removed) = (Self.rows(of: new, notIn: .some(old)), Self.rows(of: old, notIn: .some(new)))
  }

  /// Whether this change, which is what a ``Rebase`` has made of `intended`, may lose what a row held.
  package func mayLoseRow(of intended: RowChange, sparing newcomers: Newcomers) -> Bool {
    // The rows that were meant to be there afterwards and are not, though a newcomer may have the place and the id.
    lazy var lacking: Rows = Self.rows(of: intended.new, notIn: .some(new))
      .union(newcomers.rowPaths(where: \.isAdded).intersection(Self.rows(of: intended.new, notIn: nil)))
    // A row that is not put back may have been moved, renumbered or merged into what is taken away. Only a change that
    // brings other rows back and removes none is taken for a plain deletion.
    let notAdded: Rows = intended.added.subtracting(added)
    if !notAdded.isEmpty && (added.isEmpty || !removed.isEmpty) && !notAdded.isDisjoint(with: lacking) { return true }
    if doublesRow(of: intended) { return true }
    // Rows that have come into what is taken away are new, unless an older one has left its place.
    return !removed.isSubset(of: intended.removed) && !lacking.isEmpty
  }

  /// Whether it puts back a row that has moved on. Its reverse would be a plain deletion, even of the last copy.
  private func doublesRow(of intended: RowChange) -> Bool {
    func ids(_ rows: Rows) -> Set<AnyHashable?> { Set(rows.map(\.last)) }
    let notTakenAway: Set<AnyHashable?> = ids(added).intersection(ids(intended.removed)).subtracting(ids(removed))
    func copies(in value: Value) -> Int { Self.rows(of: value, notIn: nil).count { notTakenAway.contains($0.last) } }
    return !notTakenAway.isEmpty && copies(in: new) > copies(in: intended.new)
  }

  private static func rows(of value: Value, notIn other: Value?) -> Rows {
    var newcomers: Newcomers = Newcomers()
    newcomers.note(from: other, to: .some(value))
    return newcomers.rowPaths()
  }
}
