/// Makes the change from `base` to `changed` on a value that has gone its own way since, by field, id and key.
///
/// Unlike a ``Merge`` it cannot fail: where both have changed one part, the change wins, unless that part is one of
/// the ``Newcomers``. What has been removed since, or replaced by something with another id, stays so, but for the
/// screens of a stack that the change pushed or popped.
package struct Rebase {
  /// What the change must leave alone in the value at hand.
  private let newcomers: Newcomers

  package init(sparing newcomers: Newcomers = Newcomers()) {
    self.newcomers = newcomers
  }

  /// The rebase of a part of the value at hand.
  package subscript(part: some Hashable) -> Rebase { Rebase(sparing: newcomers[part]) }

  /// `layout` must be that of `Value`.
  package func value<Value>(
    from base: Value, to changed: Value, onto current: Value, _ layout: ValueLayout = .of(Value.self)
  ) -> Value {
    var result: Value = current
    withUnsafePointer(to: base) { base in
      withUnsafePointer(to: changed) { changed in
        withUnsafeMutablePointer(to: &result) { apply(from: base, to: changed, onto: $0, layout) }
      }
    }
    return result
  }

  /// Whether two changes of `base` cannot both be made: taking either back from their sum does not leave the other.
  package static func changesClash<Value>(_ first: Value, _ second: Value, from base: Value) -> Bool {
    let layout: ValueLayout = .of(Value.self)
    func differ(_ one: Value, _ other: Value) -> Bool { layout.likeness(of: one, to: other) > .differentPlaceholders }
    guard differ(first, base), differ(second, base), differ(first, second) else { return false }
    let rebase: Rebase = Rebase()
    let sum: Value = rebase.value(from: base, to: second, onto: first, layout)
    return differ(rebase.value(from: first, to: base, onto: sum, layout), second)
      || differ(rebase.value(from: second, to: base, onto: sum, layout), first)
  }

  /// Rebases rows, which either side may have added, removed or moved; `nil` if two of one side share an id.
  package func rows<Row, ID: Hashable>(
    from base: [Row], to changed: [Row], onto current: [Row], id: (Row) -> ID
  ) -> [Row]? {
    let ids: [[ID]] = [base.map(id), changed.map(id), current.map(id)]
    let rows: [[ID: Row]] = zip(ids, [base, changed, current]).map { Dictionary(zip($0, $1)) { first, _ in first } }
    guard ids.map(\.count) == rows.map(\.count) else { return nil }
    let merged: [ID: Row] = entries(from: rows[0], to: rows[1], onto: rows[2])
    let isReordered: Bool = ids[0].filter { rows[1][$0] != nil } != ids[1].filter { rows[0][$0] != nil }
    return (isReordered ? weave(ids[2], into: ids[1]) : weave(ids[1], into: ids[2])).compactMap { merged[$0] }
  }

  func entries<Key, Value>(
    from base: [Key: Value], to changed: [Key: Value], onto current: [Key: Value]
  ) -> [Key: Value] {
    let layout: ValueLayout = .of(Value?.self)
    var result: [Key: Value] = current
    for key in Set(base.keys).union(changed.keys) {
      result[key] = self[key].value(from: base[key], to: changed[key], onto: current[key], layout)
    }
    return result
  }

  /// `order`, with each id that only `others` has after the one that it follows there.
  private func weave<ID: Hashable>(_ others: [ID], into order: [ID]) -> [ID] {
    let known: Set<ID> = Set(order)
    var followers: [ID?: [ID]] = [:]
    var previous: ID?
    for id in others {
      if known.contains(id) { previous = id } else { followers[previous, default: []].append(id) }
    }
    return followers[nil, default: []] + order.flatMap { [$0] + followers[$0, default: []] }
  }

  /// All three addresses hold values of the layout's type.
  func apply(
    from base: UnsafeRawPointer, to changed: UnsafeRawPointer, onto current: UnsafeMutableRawPointer,
    _ layout: ValueLayout
  ) {
    // This comes first, so a newcomer that is just as the change found its place counts as the same value.
    guard layout.likeness(at: base, current) != .identical else {
      return layout.operations.assign(from: changed, to: current)
    }
    let change: Likeness = layout.likeness(at: base, changed)
    guard change != .identical, !newcomers.isAdded else { return }
    guard !applyByParts(from: base, to: changed, onto: current, layout) else { return }
    // A spinner that came or went is not worth what has been written since.
    if change > .differentPlaceholders { layout.operations.assign(from: changed, to: current) }
  }

  /// Returns false, and changes nothing, if the values cannot be taken apart.
  private func applyByParts(
    from base: UnsafeRawPointer, to changed: UnsafeRawPointer, onto current: UnsafeMutableRawPointer,
    _ layout: ValueLayout
  ) -> Bool {
    guard layout.haveSameID(at: base, changed) else { return false }
    guard layout.haveSameID(at: base, current) else { return true }
    switch layout.kind {
    case .record(let fields) where !layout.isIndivisible && !newcomers.isReplaced:
      for field in fields {
        self[field.offset]
          .apply(from: base + field.offset, to: changed + field.offset, onto: current + field.offset, field.layout)
      }
    case .optional(let wrapped, _) where wrapped.loadTarget != nil:
      wrapped.loadTarget?.rebaseEntry(from: base, to: changed, onto: current, by: self)
    case .optional(let wrapped, let type) where type.hasValue(at: base) && type.hasValue(at: changed):
      if type.hasValue(at: current) { apply(from: base, to: changed, onto: current, wrapped) }
    case .enumeration:
      return applyToPayload(from: base, to: changed, onto: current, layout)
    case .container(let type as any Rebasable.Type):
      return type.apply(from: base, to: changed, onto: current, by: self) || newcomers.isReplaced
    case .optional:
      return false
    default:
      // A value that has been replaced is not edited. It may still be set to `nil`, or to another case.
      return newcomers.isReplaced
    }
    return true
  }

  /// Returns false, and changes nothing, unless all three are in one case.
  private func applyToPayload(
    from base: UnsafeRawPointer, to changed: UnsafeRawPointer, onto current: UnsafeMutableRawPointer,
    _ layout: ValueLayout
  ) -> Bool {
    guard let payloads = EnumPayloads(of: layout.operations.valueType),
      Set([base, changed, UnsafeRawPointer(current)].map(payloads.tag)).count == 1
    else { return false }
    // Copies, because a payload is taken out of its enum where it lies.
    let base: HeapValue = HeapValue(copying: base, layout.operations)
    let changed: HeapValue = HeapValue(copying: changed, layout.operations)
    defer { withExtendedLifetime((base, changed)) {} }
    return payloads.withPayloads(at: [base.address, changed.address, current]) {
      apply(from: base.address, to: changed.address, onto: current, $0)
    } != nil
  }
}
