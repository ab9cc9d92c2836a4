// What can be learnt of an enum, whatever mirror it has.

/// An optional counts.
package func isEnum(_ type: Any.Type) -> Bool {
  RuntimeReflection.kind(of: type) == .enumeration || type is any OptionalValue.Type
}

/// `nil` for a value that is no enum.
package func caseName<Enum>(of value: Enum) -> String? {
  RuntimeReflection.kind(of: Enum.self) == .enumeration ? RuntimeReflection.caseName(of: value) : nil
}

/// What a value directly holds: the payload of an enum or an optional, or the fields of a tuple or a struct.
package func parts(of value: Any) -> [Any] {
  func parts<Value>(as _: Value.Type) -> [Any] {
    if RuntimeReflection.kind(of: Value.self) == .enumeration {
      return (value as? Value).flatMap(RuntimeReflection.payload).map { [$0] } ?? []
    }
    switch ValueLayout.of(Value.self).kind {
    case .record, .optional: return Mirror(reflecting: value).children.map(\.value)
    default: return []
    }
  }
  return _openExistential(type(of: value), do: parts)
}

/// Every case of an enum without associated values, in order. It is `nil` for any other type.
package func plainCases<Enum>(of type: Enum.Type) -> [Enum]? {
  #if _ptrauth(_arm64e)
    // The pointer to the type's descriptor is signed there.
    return nil
  #else
    guard RuntimeReflection.kind(of: type) == .enumeration, MemoryLayout<Enum>.size <= 1 else { return nil }
    // The ABI fixes where an enum's metadata has its descriptor, and where that has the numbers of its cases.
    let descriptor: UnsafeRawPointer = unsafeBitCast(type as Any.Type, to: UnsafePointer<UnsafeRawPointer>.self)[1]
    let casesWithPayload: UInt32 = descriptor.load(fromByteOffset: 20, as: UInt32.self) & 0xFF_FFFF
    let casesWithout: UInt32 = descriptor.load(fromByteOffset: 24, as: UInt32.self)
    guard casesWithPayload == 0 else { return nil }
    return (0..<casesWithout).map { tag in withUnsafeBytes(of: UInt8(tag)) { $0.load(as: Enum.self) } }
  #endif
}
