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

  /// An empty range overlaps nothing: fields of size zero all report offset 0.
  package func overlaps(_ other: ByteRange) -> Bool { max(start, other.start) < min(end, other.end) }

  package func contains(_ other: ByteRange) -> Bool { start <= other.start && other.end <= end }

  @inlinable
  package func offset(by base: UnsafeRawPointer) -> ByteRange {
    ByteRange(start: start &+ Int(bitPattern: base), count: end &- start)
  }
}
