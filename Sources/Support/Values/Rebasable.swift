/// A collection that ``Rebase`` takes element by element.
package protocol Rebasable: SendableMetatype {
  /// This collection with the change from `base` to `changed`; `nil` if its elements cannot be told apart.
  func rebased(from base: Self, to changed: Self, by rebase: Rebase) -> Self?

  /// Notes what has come and gone. If `rebased` asks for parts, it uses the same keys.
  func noteNewcomers(since old: Self?, in newcomers: inout Newcomers)
}

extension Rebasable {
  package func noteNewcomers(since old: Self?, in newcomers: inout Newcomers) {}

  /// Each address holds a `Self`, which was opened from a layout's own type. Returns whether it could be taken apart.
  static func apply(
    from base: UnsafeRawPointer, to changed: UnsafeRawPointer, onto current: UnsafeMutableRawPointer, by rebase: Rebase
  ) -> Bool {
    let changed: Self = changed.load(as: Self.self)
    let current: UnsafeMutablePointer<Self> = current.assumingMemoryBound(to: Self.self)
    guard let result = current.pointee.rebased(from: base.load(as: Self.self), to: changed, by: rebase) else {
      return false
    }
    current.pointee = result
    return true
  }
}

extension Array: Rebasable {
  package func rebased(from base: Self, to changed: Self, by rebase: Rebase) -> Self? {
    let layout: ValueLayout = .of(Element.self)
    guard let type = layout.identifiable else { return keepingLoads(from: base, to: changed, layout) }
    return rebase.rows(from: base, to: changed, onto: self) { type.id(of: $0) }
  }

  package func noteNewcomers(since old: Self?, in newcomers: inout Newcomers) {
    guard let type = ValueLayout.of(Element.self).identifiable else {
      return newcomers.noteElements(from: old ?? [], to: self)
    }
    newcomers.noteRows(from: old ?? [], to: self) { type.id(of: $0) }
  }

  /// `changed`, with the loads that this array's elements are waiting for; `nil` if more than those sets it apart from `base`.
  ///
  /// An element without an id is known only by its index. That holds if it has not changed, or is the only one that has.
  private func keepingLoads(from base: Self, to changed: Self, _ layout: ValueLayout) -> Self? {
    guard likeness(to: base) <= .differentPlaceholders else { return nil }
    let edited: Set<Int> = Set(base.offsets(differingFrom: changed))
      .filter { layout.likeness(of: base[$0], to: changed[$0]) > .differentPlaceholders }
    let isOneEdit: Bool = edited.count == 1 && base.count == changed.count
    var result: Self = changed
    for index in offsets(differingFrom: base) where index < changed.count && (isOneEdit || !edited.contains(index)) {
      result[index] = Rebase().value(from: base[index], to: changed[index], onto: self[index], layout)
    }
    return result
  }
}

extension Dictionary: Rebasable {
  package func rebased(from base: Self, to changed: Self, by rebase: Rebase) -> Self? {
    rebase.entries(from: base, to: changed, onto: self)
  }

  package func noteNewcomers(since old: Self?, in newcomers: inout Newcomers) {
    newcomers.noteEntries(from: old ?? [:], to: self)
  }
}

extension Set: Rebasable {
  package func rebased(from base: Self, to changed: Self, by rebase: Rebase) -> Self? {
    subtracting(base.subtracting(changed)).union(changed.subtracting(base))
  }

  package func noteNewcomers(since old: Self?, in newcomers: inout Newcomers) {
    guard Element.self is any Identifiable.Type else { return }
    Array(subtracting(old ?? [])).noteNewcomers(since: old.map { Array($0.subtracting(self)) }, in: &newcomers)
  }
}

extension Identifiable {
  /// The address holds a `Self`, which was opened from a layout's own type.
  static func id(at address: UnsafeRawPointer) -> AnyHashable { address.load(as: Self.self).id }

  fileprivate static func id<Row>(of row: Row) -> AnyHashable { withUnsafePointer(to: row) { id(at: $0) } }
}
