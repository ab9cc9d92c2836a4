/// The associated values of an enum's cases, for changing one where it lies.
///
/// The offsets are those that the ABI fixes for an enum's metadata, its descriptor and its value witnesses. Those never
/// change, so any thread may read them.
struct EnumPayloads: @unchecked Sendable {
  private typealias GetTag = @convention(c) (UnsafeRawPointer, UnsafeRawPointer) -> UInt32
  private typealias RemoveTag = @convention(c) (UnsafeMutableRawPointer, UnsafeRawPointer) -> Void
  private typealias AddTag = @convention(c) (UnsafeMutableRawPointer, UInt32, UnsafeRawPointer) -> Void

  private static let word: Int = MemoryLayout<Int>.size

  /// By tag. It is `nil` for a case that has no payload, or is indirect.
  let layouts: [ValueLayout?]
  private let metadata: UnsafeRawPointer

  /// `nil` for a type that is no enum or has no reflection metadata, and where pointers to metadata are signed.
  init?(of type: Any.Type) {
    #if _ptrauth(_arm64e)
      return nil
    #else
      guard RuntimeReflection.kind(of: type) == .enumeration else { return nil }
      let metadata: UnsafeRawPointer = unsafeBitCast(type, to: UnsafeRawPointer.self)
      let descriptor: UnsafeRawPointer = metadata.load(fromByteOffset: Self.word, as: UnsafeRawPointer.self)
      guard let cases = FieldRecord.all(in: descriptor) else { return nil }
      self.metadata = metadata
      layouts = cases.map { record in
        guard !record.isIndirectCase, let name = record.mangledType, let start = name.baseAddress else { return nil }
        return _getTypeByMangledNameInContext(
          start, UInt(name.count), genericContext: descriptor,
          genericArguments: metadata + 2 * Self.word
        ).map(ValueLayout.of)
      }
    #endif
  }

  private var witnesses: UnsafeRawPointer {
    (metadata - Self.word).load(as: UnsafeRawPointer.self) + 10 * Self.word + 8
  }

  /// Which case the enum at the address is in.
  func tag(at address: UnsafeRawPointer) -> UInt32 { witnesses.load(as: GetTag.self)(address, metadata) }

  /// Calls `body` while each address holds just its payload. It is `nil` if that has no layout.
  ///
  /// The addresses must all hold this enum, in one case.
  @discardableResult
  func withPayloads<Result>(at addresses: [UnsafeMutableRawPointer], _ body: (ValueLayout) -> Result) -> Result? {
    let tag: UInt32 = tag(at: addresses[0])
    guard layouts.indices.contains(Int(tag)), let layout = layouts[Int(tag)] else { return nil }
    for address in addresses { witnesses.load(fromByteOffset: Self.word, as: RemoveTag.self)(address, metadata) }
    defer {
      for address in addresses {
        witnesses.load(fromByteOffset: 2 * Self.word, as: AddTag.self)(address, tag, metadata)
      }
    }
    return body(layout)
  }
}
