/// The rows, entries and values that left-out changes have put in since an undo step.
///
/// The step may use the same id, key or field for an older value, so a ``Rebase`` of it leaves these alone. This is a tree
/// in the shape of the value, and holds only what is still there. ``RowChange`` uses one to list the rows that any change
/// brings.
package struct Newcomers {
  /// Whether this is a row or a dictionary's entry that has been added.
  private(set) var isAdded: Bool = false
  /// Whether the value here has been `nil`, in another case, or one with another id.
  private(set) var isReplaced: Bool = false
  /// The id of a value that has come here, or else the key of an added entry.
  private var rowID: AnyHashable?
  /// By a field's offset, an id, a key or an index. An optional's value and a case's payload are not parts of their own.
  private var parts: [AnyHashable: Newcomers] = [:]

  package init() {}

  /// The rows that have come, at any depth: the way to each, and then its id.
  func rowPaths(where isIncluded: (Newcomers) -> Bool = { _ in true }) -> Set<[AnyHashable]> {
    var rows: Set<[AnyHashable]> = []
    func collect(_ node: Newcomers, at path: [AnyHashable]) {
      if let id = node.rowID, isIncluded(node) { rows.insert(path + [id]) }
      for (key, part) in node.parts { collect(part, at: path + [key]) }
    }
    collect(self, at: [])
    return rows
  }

  package subscript(part: some Hashable) -> Newcomers { parts.isEmpty ? Newcomers() : parts[part] ?? Newcomers() }

  package mutating func formUnion(_ other: Newcomers) {
    isAdded = isAdded || other.isAdded
    rowID = other.rowID ?? rowID
    isReplaced = isReplaced || other.isReplaced
    for (key, part) in other.parts { change(key) { $0.formUnion(part) } }
  }

  /// Adds the places that a change has filled, and forgets those that it has emptied. `layout` must be that of `Value`.
  package mutating func note<Value>(from old: Value, to new: Value, _ layout: ValueLayout = .of(Value.self)) {
    withUnsafePointer(to: old) { old in withUnsafePointer(to: new) { note(at: old, $0, layout) } }
  }

  /// The same for rows. Only those that moved or changed are hashed.
  package mutating func noteRows<Row, ID: Hashable>(from old: [Row], to new: [Row], id: (Row) -> ID) {
    let layout: ValueLayout = .of(Row.self)
    // An insertion or a removal has shifted the rows after it, which are passed over.
    let shifted: Int =
      old.count == new.count ? 0 : zip(old.reversed(), new.reversed()).prefix(while: layout.haveSameBytes).count
    let (old, new): ([Row], [Row]) = shifted == 0 ? (old, new) : (old.dropLast(shifted), new.dropLast(shifted))
    let changed: [Int] = old.offsets(differingFrom: new)
    func byID(_ rows: [Row]) -> [ID: Row] {
      let rows: [Row] = changed.map { rows[$0] } + rows.dropFirst(min(old.count, new.count))
      return Dictionary(rows.map { (id($0), $0) }) { first, _ in first }
    }
    noteEntries(from: byID(old), to: byID(new))
  }

  /// The same for elements without ids. They are no rows, but may hold some.
  mutating func noteElements<Element>(from old: [Element], to new: [Element]) {
    let layout: ValueLayout = .of(Element.self)
    guard layout.hasParts else { return }
    for index in new.count..<max(old.count, new.count) { parts[index] = nil }
    for index in old.offsets(differingFrom: new) { change(index) { $0.note(from: old[index], to: new[index], layout) } }
    for index in new.indices.dropFirst(old.count) {
      change(index) { part in withUnsafePointer(to: new[index]) { part.note(at: nil, $0, layout) } }
    }
  }

  mutating func noteEntries<Key, Value>(from old: [Key: Value], to new: [Key: Value]) {
    let layout: ValueLayout = .of(Value.self)
    // An entry that holds only a load's spinner is not there yet.
    func real(_ entries: [Key: Value]) -> [Key: Value] {
      layout.loadTarget == nil ? entries : entries.filter { ($0.value as? any LoadTarget)?.isPlaceholder != true }
    }
    let (old, new): ([Key: Value], [Key: Value]) = (real(old), real(new))
    for key in old.keys where !parts.isEmpty && new[key] == nil { parts[key] = nil }
    for (key, value) in new {
      if let earlier = old[key] {
        if !layout.haveSameBytes(of: earlier, value) { change(key) { $0.note(from: earlier, to: value, layout) } }
        continue
      }
      change(key) { part in
        withUnsafePointer(to: value) { part.note(at: nil, $0, layout) }
        (part.isAdded, part.rowID) = (true, part.rowID ?? AnyHashable(key))
      }
    }
  }

  /// Both addresses hold values of the layout's type. Without an old value, all the rows in the new one are added.
  private mutating func note(at old: UnsafeRawPointer?, _ new: UnsafeRawPointer, _ layout: ValueLayout) {
    if let old {
      guard !Platform.bytesMatch(old, new, count: layout.size) else { return }
      if layout.haveSameID(at: old, new) { return noteParts(at: old, new, layout) }
      startAfresh(isReplaced: true)
    }
    noteParts(at: nil, new, layout)
    if let type = layout.identifiable { rowID = type.id(at: new) }
  }

  private mutating func noteParts(at old: UnsafeRawPointer?, _ new: UnsafeRawPointer, _ layout: ValueLayout) {
    switch layout.kind {
    case .record(let fields) where !layout.isIndivisible:
      for field in fields where field.layout.hasParts {
        change(field.offset) { $0.note(at: old?.advanced(by: field.offset), new + field.offset, field.layout) }
      }
    case .optional(_, let type) where !type.hasValue(at: new):
      startAfresh(isReplaced: false)
    case .optional(let wrapped, let type):
      let wasNil: Bool = old.map(type.hasValue) == false
      if wasNil { startAfresh(isReplaced: wrapped.loadTarget == nil) }
      note(at: wasNil ? nil : old, new, wrapped)
    case .enumeration:
      noteCase(at: old, new, layout)
    case .container(let type as any Rebasable.Type):
      type.note(at: old, new, in: &self)
    default:
      break
    }
  }

  private mutating func noteCase(at old: UnsafeRawPointer?, _ new: UnsafeRawPointer, _ layout: ValueLayout) {
    guard let payloads = EnumPayloads(of: layout.operations.valueType) else { return }
    let wasOtherCase: Bool = old.map { payloads.tag(at: $0) != payloads.tag(at: new) } ?? false
    if wasOtherCase { startAfresh(isReplaced: true) }
    // Copies, because a payload is taken out of its enum where it lies.
    let new: HeapValue = HeapValue(copying: new, layout.operations)
    let old: HeapValue? = wasOtherCase ? nil : old.map { HeapValue(copying: $0, layout.operations) }
    defer { withExtendedLifetime((old, new)) {} }
    payloads.withPayloads(at: [new, old].compactMap { $0?.address }) { note(at: old?.address, new.address, $0) }
  }

  private mutating func startAfresh(isReplaced: Bool) {
    self.isReplaced = isReplaced
    parts = [:]
    if !isAdded { rowID = nil }
  }

  private mutating func change(_ key: AnyHashable, _ body: (inout Newcomers) -> Void) {
    var part: Newcomers = parts.removeValue(forKey: key) ?? Newcomers()
    body(&part)
    if part.rowID != nil || part.isReplaced || !part.parts.isEmpty { parts[key] = part }
  }
}

extension ValueLayout {
  fileprivate var hasParts: Bool {
    switch kind {
    case .bytes, .simpleValue: false
    default: true
    }
  }
}

extension Rebasable {
  /// Both addresses hold a `Self`, which was opened from a layout's own type.
  fileprivate static func note(at old: UnsafeRawPointer?, _ new: UnsafeRawPointer, in newcomers: inout Newcomers) {
    new.load(as: Self.self).noteNewcomers(since: old?.load(as: Self.self), in: &newcomers)
  }
}
