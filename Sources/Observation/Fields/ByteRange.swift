/// The bytes that a field occupies, counted from the start of its state or of the address space.
@usableFromInline
package struct ByteRange: Equatable, Sendable {
  @usableFromInline package let start: Int
  @usableFromInline package let end: Int

  @inlinable
  package init(start: Int, count: Int) {
    self.start = start
    end = start &+ count
  }

  /// The bytes of a stored field; `nil` for one that is computed, wrapped, or has observers of its own.
  @inlinable @inline(__always)
  package init?<State, Value>(_ keyPath: KeyPath<State, Value>) {
    guard let offset = MemoryLayout<State>.offset(of: keyPath) else { return nil }
    self.init(start: offset, count: MemoryLayout<Value>.size)
  }

  /// One bit for each 8 bytes, wrapping round, so that most writes can tell in one step that no one is watching.
  @inlinable @inline(__always)
  package var mask: UInt64 {
    guard end > start else { return 0 }
    let first: Int = start >> 3
    let count: Int = ((end &- 1) >> 3) &- first &+ 1
    guard count < 64 else { return .max }
    let bits: UInt64 = (1 &<< UInt64(count)) &- 1
    return bits &<< UInt64(first & 63) | bits &>> UInt64((64 &- first) & 63)
  }

  /// An empty range overlaps nothing: fields of size zero all report offset 0.
  package func overlaps(_ other: ByteRange) -> Bool { max(start, other.start) < min(end, other.end) }

  package func contains(_ other: ByteRange) -> Bool { start <= other.start && other.end <= end }

  @inlinable
  package func offset(by base: UnsafeRawPointer) -> ByteRange {
    ByteRange(start: start &+ Int(bitPattern: base), count: end &- start)
  }
}
