/// The rows, entries and values that left-out changes have put in since an undo step.
///
/// The step may use the same id, key or field for an older value, so a ``Rebase`` of it leaves these alone. This is a tree
/// in the shape of the value, and holds only what is still there.
package struct Newcomers {
  /// Whether this is a row or a dictionary's entry that has been added.
  private(set) var isAdded: Bool = false
  /// Whether the value here has been `nil`, in another case, or one with another id.
  private(set) var isReplaced: Bool = false
  /// By a field's offset, an id or a key. An optional's value and a case's payload are not parts of their own.
  private var parts: [AnyHashable: Newcomers] = [:]

  package init() {}

  package subscript(part: some Hashable) -> Newcomers { parts.isEmpty ? Newcomers() : parts[part] ?? Newcomers() }

  package mutating func formUnion(_ other: Newcomers) {
    isAdded = isAdded || other.isAdded
    isReplaced = isReplaced || other.isReplaced
    for (key, part) in other.parts { change(key) { $0.formUnion(part) } }
  }

  /// Whether a change may be giving a row an id that a newcomer has: it adds one with that id, and removes another beside it.
  ///
  /// No part of such a change can be made, as sparing the newcomer would lose the other row.
  package func conflict<Value>(withChangeFrom old: Value, to new: Value, _ layout: ValueLayout) -> Bool {
    guard !parts.isEmpty else { return false }
    var (added, removed): (Newcomers, Newcomers) = (Newcomers(), Newcomers())
    added.note(from: old, to: new, layout)
    removed.note(from: new, to: old, layout)
    return conflict(adding: added, removing: removed)
  }

  private func conflict(adding added: Newcomers, removing removed: Newcomers) -> Bool {
    let removesRow: Bool = removed.parts.values.contains(where: \.isAdded)
    return added.parts.contains { key, part in
      part.isAdded ? removesRow && self[key].isAdded : self[key].conflict(adding: part, removing: removed[key])
    }
  }

  /// Adds the places that a change has filled, and forgets those that it has emptied. `layout` must be that of `Value`.
  package mutating func note<Value>(from old: Value, to new: Value, _ layout: ValueLayout = .of(Value.self)) {
    withUnsafePointer(to: old) { old in withUnsafePointer(to: new) { note(at: old, $0, layout) } }
  }

  /// The same for rows. Only those that moved or changed are hashed.
  package mutating func noteRows<Row, ID: Hashable>(from old: [Row], to new: [Row], id: (Row) -> ID) {
    let changed: [Int] = old.offsets(differingFrom: new)
    func byID(_ rows: [Row]) -> [ID: Row] {
      let rows: [Row] = changed.map { rows[$0] } + rows.dropFirst(min(old.count, new.count))
      return Dictionary(rows.map { (id($0), $0) }) { first, _ in first }
    }
    noteEntries(from: byID(old), to: byID(new))
  }

  mutating func noteEntries<Key, Value>(from old: [Key: Value], to new: [Key: Value]) {
    let layout: ValueLayout = .of(Value.self)
    for key in old.keys where !parts.isEmpty && new[key] == nil { parts[key] = nil }
    for (key, value) in new {
      if let earlier = old[key] {
        if !layout.haveSameBytes(of: earlier, value) { change(key) { $0.note(from: earlier, to: value, layout) } }
      } else if layout.loadTarget == nil {
        // A load's entry comes and goes with its spinner, and is the same one each time.
        change(key) { $0.isAdded = true }
      }
    }
  }

  /// Both addresses hold values of the layout's type.
  private mutating func note(at old: UnsafeRawPointer, _ new: UnsafeRawPointer, _ layout: ValueLayout) {
    guard !Platform.bytesMatch(old, new, count: layout.size) else { return }
    guard layout.haveSameID(at: old, new) else { return startAfresh(isReplaced: true) }
    switch layout.kind {
    case .record(let fields) where !layout.isIndivisible:
      for field in fields {
        change(field.offset) { $0.note(at: old + field.offset, new + field.offset, field.layout) }
      }
    case .optional(_, let type) where !type.hasValue(at: new):
      startAfresh(isReplaced: false)
    case .optional(let wrapped, let type) where type.hasValue(at: old):
      note(at: old, new, wrapped)
    case .optional(let wrapped, _):
      startAfresh(isReplaced: wrapped.loadTarget == nil)
    case .enumeration:
      noteCase(at: old, new, layout)
    case .container(let type as any Rebasable.Type):
      type.note(at: old, new, in: &self)
    default:
      break
    }
  }

  private mutating func noteCase(at old: UnsafeRawPointer, _ new: UnsafeRawPointer, _ layout: ValueLayout) {
    guard let payloads = EnumPayloads(of: layout.operations.valueType) else { return }
    guard payloads.tag(at: old) == payloads.tag(at: new) else { return startAfresh(isReplaced: true) }
    // Copies, because a payload is taken out of its enum where it lies.
    let (old, new): (HeapValue, HeapValue) = (
      HeapValue(copying: old, layout.operations), HeapValue(copying: new, layout.operations)
    )
    defer { withExtendedLifetime((old, new)) {} }
    payloads.withPayloads(at: [old.address, new.address]) { note(at: old.address, new.address, $0) }
  }

  private mutating func startAfresh(isReplaced: Bool) {
    self.isReplaced = isReplaced
    parts = [:]
  }

  private mutating func change(_ key: AnyHashable, _ body: (inout Newcomers) -> Void) {
    var part: Newcomers = parts.removeValue(forKey: key) ?? Newcomers()
    body(&part)
    if part.isAdded || part.isReplaced || !part.parts.isEmpty { parts[key] = part }
  }
}

extension Rebasable {
  /// Both addresses hold a `Self`, which was opened from a layout's own type.
  fileprivate static func note(at old: UnsafeRawPointer, _ new: UnsafeRawPointer, in newcomers: inout Newcomers) {
    new.load(as: Self.self).noteNewcomers(since: old.load(as: Self.self), in: &newcomers)
  }
}
