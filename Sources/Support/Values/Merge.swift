/// Two changes were made to the same part of a value.
package struct MergeConflict: Error {
  package init() {}
}

/// Carries a change that was made to an old version of a value over to the current one, field by field and row by row.
///
/// It works out the whole edit before any of it is made, so a conflict leaves the current value as it is. What has
/// been removed since stays removed, and is no conflict.
package struct Merge {
  package typealias Edit<Value> = (inout Value) -> Void
  package typealias RawEdit = (UnsafeMutableRawPointer) -> Void

  /// The addresses of three values of one type, which live for as long as the edit is being worked out.
  package struct Versions {
    let base: UnsafeRawPointer
    let changed: UnsafeRawPointer
    let current: UnsafeRawPointer

    package init(base: UnsafeRawPointer, changed: UnsafeRawPointer, current: UnsafeRawPointer) {
      self.base = base
      self.changed = changed
      self.current = current
    }

    fileprivate func advanced(by offset: Int) -> Versions {
      Versions(base: base + offset, changed: changed + offset, current: current + offset)
    }
  }

  /// Whether the change has been seen to reach into a dictionary that lies in an array's element.
  package internal(set) var changesDictionaryInArray: Bool = false
  var arrayDepth: Int = 0

  private let hasWaited: Bool

  /// A change that has not waited may be any mutation, not only a chain's write of one value, and what it meets was
  /// written from inside it. So it is also carried into an enum or a rearranged collection, beside what that write did.
  package init(hasWaited: Bool) {
    self.hasWaited = hasWaited
  }

  /// What to do to the current value; `nil` for nothing.
  package mutating func edit(_ versions: Versions, _ layout: ValueLayout) throws(MergeConflict) -> RawEdit? {
    if Platform.bytesMatch(versions.base, versions.changed, count: layout.size) { return nil }
    switch layout.kind {
    case .record(let fields) where !layout.isIndivisible && layout.haveSameID(at: versions.base, versions.changed):
      var edits: [(offset: Int, edit: RawEdit)] = []
      for field in fields {
        if let edit = try edit(versions.advanced(by: field.offset), field.layout) { edits.append((field.offset, edit)) }
      }
      guard !edits.isEmpty else { return nil }
      guard layout.haveSameID(at: versions.base, versions.current) else { throw MergeConflict() }
      return { for (offset, edit) in edits { edit($0 + offset) } }
    case .optional(let wrapped, let type) where type.hasValue(at: versions.base):
      guard type.hasValue(at: versions.current) else { return nil }
      return try type.hasValue(at: versions.changed) ? edit(versions, wrapped) : replacement(versions, layout)
    case .container(let type):
      return try type.edit(versions, in: &self)
    default:
      return try replacement(versions, layout)
    }
  }

  /// The same for typed values. `layout` must be that of `Value`.
  package mutating func edit<Value>(
    from base: Value, to changed: Value, onto current: Value, _ layout: ValueLayout = .of(Value.self)
  ) throws(MergeConflict) -> Edit<Value>? {
    try Self.typed(base, changed, current) { (versions) throws(MergeConflict) in try edit(versions, layout) }
  }

  /// The edit for a value that can only be changed as a whole.
  package func replacement<Value>(
    of base: Value, by changed: Value, onto current: Value
  ) throws(MergeConflict) -> Edit<Value>? {
    try Self.typed(base, changed, current) { (versions) throws(MergeConflict) in
      try replacement(versions, .of(Value.self))
    }
  }

  private func replacement(_ versions: Versions, _ layout: ValueLayout) throws(MergeConflict) -> RawEdit? {
    guard layout.likeness(at: versions.base, versions.changed) != .identical else { return nil }
    let isUntouched: Bool = layout.likeness(at: versions.base, versions.current) == .identical
    let value: HeapValue =
      isUntouched ? HeapValue(copying: versions.changed, layout.operations) : try bothChanges(versions, layout)
    return { address in withExtendedLifetime(value) { layout.operations.assign(from: value.address, to: address) } }
  }

  private func bothChanges(_ versions: Versions, _ layout: ValueLayout) throws(MergeConflict) -> HeapValue {
    guard !hasWaited else { throw MergeConflict() }
    let both: HeapValue = HeapValue(copying: versions.current, layout.operations)
    Rebase().apply(from: versions.base, to: versions.changed, onto: both.address, layout)
    // Taking the other write back must leave just this change. It does not if both wrote one value, even with the same
    // result, as two increments do.
    let rest: HeapValue = HeapValue(copying: both.address, layout.operations)
    Rebase().apply(from: versions.current, to: versions.base, onto: rest.address, layout)
    let likeness: Likeness = withExtendedLifetime(rest) { layout.likeness(at: rest.address, versions.changed) }
    guard likeness == .identical else { throw MergeConflict() }
    return both
  }

  private static func typed<Value>(
    _ base: Value, _ changed: Value, _ current: Value, _ body: (Versions) throws(MergeConflict) -> RawEdit?
  ) throws(MergeConflict) -> Edit<Value>? {
    let edit: RawEdit? = try withUnsafePointer(to: base) { (base) throws(MergeConflict) in
      try withUnsafePointer(to: changed) { (changed) throws(MergeConflict) in
        try withUnsafePointer(to: current) { (current) throws(MergeConflict) in
          try body(Versions(base: base, changed: changed, current: current))
        }
      }
    }
    return edit.map { edit in { value in withUnsafeMutablePointer(to: &value) { edit($0) } } }
  }
}
