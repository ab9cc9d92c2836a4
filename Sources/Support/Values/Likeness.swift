/// How two values compare part by part, whatever their `==` says. A NaN is identical to itself.
package enum Likeness: Comparable {
  case identical
  /// Nothing differs but which loads they are waiting for.
  case differentLoads
  /// Nor does anything else, but for entries that are there only to hold a load's spinner.
  case differentPlaceholders
  /// Nothing differs but which objects or closures they refer to.
  case differentObjects
  case different

  package init<Value>(_ first: Value, _ second: Value) {
    self = ValueLayout.of(Value.self).likeness(of: first, to: second)
  }

  /// The likeness of a whole, from those of its parts. It stops at the first that is different.
  package init<Part>(ofAll parts: some Sequence<Part>, _ likeness: (Part) -> Likeness) {
    self = .identical
    for part in parts {
      self = max(self, likeness(part))
      if self == .different { return }
    }
  }
}

extension ValueLayout {
  /// `Value` must be this layout's type.
  package func likeness<Value>(of first: Value, to second: Value) -> Likeness {
    withUnsafePointer(to: first) { first in withUnsafePointer(to: second) { likeness(at: first, $0) } }
  }

  /// - Complexity: O(size) for a value and an untouched copy of it; otherwise up to the first difference.
  package func likeness(at first: UnsafeRawPointer, _ second: UnsafeRawPointer) -> Likeness {
    // A shared buffer is copied before it is changed, so equal bytes settle it. Unequal ones may be only padding.
    if Platform.bytesMatch(first, second, count: size) { return .identical }
    switch kind {
    case .bytes:
      return .different
    case .simpleValue(let type):
      return type.areEqual(first, second) ? .identical : .different
    case .record(let fields), .foreignCollection(let fields, _):
      return Likeness(ofAll: fields) { $0.layout.likeness(at: first + $0.offset, second + $0.offset) }
    case .optional(let wrapped, let type):
      guard type.hasValue(at: first) == type.hasValue(at: second) else {
        let present: UnsafeRawPointer = type.hasValue(at: first) ? first : second
        return wrapped.loadTarget?.entryExists(at: present) == false ? .differentPlaceholders : .different
      }
      return type.hasValue(at: first) ? wrapped.likeness(at: first, second) : .identical
    case .enumeration:
      return Self.likeness(ofCase: operations.load(from: first), to: operations.load(from: second))
    case .existential:
      return Self.likeness(ofContents: operations.load(from: first), to: operations.load(from: second))
    case .container(let type):
      return type.likeness(at: first, second)
    case .object, .reference, .opaque:
      return .differentObjects
    }
  }

  /// Compares two runs of values, and goes on for as long as `body` returns true for those that are not identical.
  func forEachDifference(
    between first: UnsafeRawPointer, _ second: UnsafeRawPointer, count: Int, stride: Int,
    _ body: (Int, Likeness) -> Bool
  ) {
    // Most of two versions of a long array is the same to the byte, and is passed over a block at a time.
    var index: Int = 0
    while index < count && first != second {
      let end: Int = min(index + 64, count)
      let (one, other): (UnsafeRawPointer, UnsafeRawPointer) = (first + index * stride, second + index * stride)
      if Platform.bytesMatch(one, other, count: (end - index) * stride)
        || paddingMask.valuesMatch(one, other, count: end - index)
      {
        index = end
      }
      while index < end {
        let likeness: Likeness = likeness(at: first + index * stride, second + index * stride)
        guard likeness == .identical || body(index, likeness) else { return }
        index += 1
      }
    }
  }

  package func likeness(of first: HeapValue, to second: HeapValue) -> Likeness {
    withExtendedLifetime((first, second)) { likeness(at: first.address, second.address) }
  }

  /// If so, they are identical. If not, they still may be.
  package func haveSameBytes(_ first: HeapValue, _ second: HeapValue) -> Bool {
    withExtendedLifetime((first, second)) { Platform.bytesMatch(first.address, second.address, count: size) }
  }

  /// `Value` must be this layout's type.
  package func haveSameBytes<Value>(of first: Value, _ second: Value) -> Bool {
    withUnsafePointer(to: first) { first in
      withUnsafePointer(to: second) { Platform.bytesMatch(first, $0, count: size) }
    }
  }

  /// Whether `==` holds. It does not for a type that has none.
  package func areEqual(at first: UnsafeRawPointer, _ second: UnsafeRawPointer) -> Bool {
    equatable?.areEqual(first, second) ?? false
  }

  package func areEqual(_ first: HeapValue, _ second: HeapValue) -> Bool {
    withExtendedLifetime((first, second)) { areEqual(at: first.address, second.address) }
  }

  /// Whether both have the same `id`, or their type has none.
  package func haveSameID(at first: UnsafeRawPointer, _ second: UnsafeRawPointer) -> Bool {
    identifiable?.haveSameID(first, second) ?? true
  }

  package func haveSameID(_ first: HeapValue, _ second: HeapValue) -> Bool {
    withExtendedLifetime((first, second)) { haveSameID(at: first.address, second.address) }
  }

  /// Whether the values are identical or `==` holds. `Value` must be this layout's type.
  package func areIdenticalOrEqual<Value>(_ first: Value, _ second: Value) -> Bool {
    withUnsafePointer(to: first) { first in
      withUnsafePointer(to: second) { second in
        Platform.bytesMatch(first, second, count: size) || areEqual(at: first, second)
          || likeness(at: first, second) == .identical
      }
    }
  }

  /// `Value` must be this layout's type.
  func haveSameID<Value>(_ first: Value, _ second: Value) -> Bool {
    withUnsafePointer(to: first) { first in withUnsafePointer(to: second) { haveSameID(at: first, $0) } }
  }

  private static func likeness(ofCase first: Any, to second: Any) -> Likeness {
    func parts<Enum>(of value: Enum) -> (name: String?, payload: Any?) {
      (RuntimeReflection.caseName(of: value), RuntimeReflection.payload(of: value))
    }
    let one: (name: String?, payload: Any?) = _openExistential(first, do: parts)
    let other: (name: String?, payload: Any?) = _openExistential(second, do: parts)
    guard one.name != nil, one.name == other.name else { return .different }
    guard let payload = one.payload, let otherPayload = other.payload else {
      return one.payload == nil && other.payload == nil ? .identical : .different
    }
    return likeness(ofContents: payload, to: otherPayload)
  }

  private static func likeness(ofContents first: Any, to second: Any) -> Likeness {
    func compare<Value>(as _: Value.Type) -> Likeness {
      // Reflection follows an indirect enum by recursion, which must end before the stack does.
      guard nesting.get() < 32, let first = first as? Value, let second = second as? Value else {
        return .differentObjects
      }
      return nesting.withValue(nesting.get() + 1) { Likeness(first, second) }
    }
    guard type(of: first) == type(of: second) else { return .different }
    return _openExistential(type(of: first), do: compare)
  }

  private static let nesting: TaskLocal<Int> = TaskLocal(wrappedValue: 0)
}

// Both addresses hold a `Self`, which was opened from the layout's own type.

extension Equatable {
  fileprivate static func areEqual(_ first: UnsafeRawPointer, _ second: UnsafeRawPointer) -> Bool {
    first.assumingMemoryBound(to: Self.self).pointee == second.assumingMemoryBound(to: Self.self).pointee
  }
}

extension Identifiable {
  fileprivate static func haveSameID(_ first: UnsafeRawPointer, _ second: UnsafeRawPointer) -> Bool {
    first.assumingMemoryBound(to: Self.self).pointee.id == second.assumingMemoryBound(to: Self.self).pointee.id
  }
}
