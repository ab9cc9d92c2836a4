/// Decides whether two values of a type that may not be `Equatable` are the same.
///
/// Identical bytes are the same value as long as both are alive, because a shared buffer is copied before it is
/// changed. Otherwise `==` decides; without it, values whose bytes differ count as different.
package struct Sameness<Value> {
  private typealias Equality = (UnsafeRawPointer, UnsafeRawPointer) -> Bool

  private let equals: Equality?

  package init() {
    equals = (Value.self as? any Equatable.Type).map { Self.equality(of: $0) }
  }

  package func callAsFunction(_ first: Value, _ second: Value) -> Bool {
    withUnsafePointer(to: first) { first in withUnsafePointer(to: second) { compare(first, $0) } }
  }

  package func compare(_ first: UnsafePointer<Value>, _ second: UnsafePointer<Value>) -> Bool {
    guard let equals else { return Self.isCopy(first, of: second) }
    return Platform.bytesMatch(first, second, count: MemoryLayout<Value>.size) || equals(first, second)
  }

  /// Whether one is an untouched copy of the other. Unlike `==`, this overlooks nothing.
  package static func isCopy(_ first: UnsafePointer<Value>, of second: UnsafePointer<Value>) -> Bool {
    Platform.bytesMatch(first, second, count: MemoryLayout<Value>.size) || matchWithoutPadding(first, second)
  }

  private static func equality<Concrete: Equatable>(of _: Concrete.Type) -> Equality {
    // `Concrete` is `Value` itself, opened from its metatype.
    { $0.assumingMemoryBound(to: Concrete.self).pointee == $1.assumingMemoryBound(to: Concrete.self).pointee }
  }

  /// Copies both values onto zeroed memory, where the gaps between their fields cannot differ by chance.
  private static func matchWithoutPadding(_ first: UnsafePointer<Value>, _ second: UnsafePointer<Value>) -> Bool {
    // Plain bytes are copied gaps and all, and by whole strides, which may run past a value on the stack.
    guard !_isPOD(Value.self) else { return false }
    let copies: UnsafeMutablePointer<Value> = .allocate(capacity: 2)
    defer { copies.deinitialize(count: 2).deallocate() }
    UnsafeMutableRawBufferPointer(start: copies, count: MemoryLayout<Value>.stride * 2)
      .copyBytes(from: repeatElement(0, count: MemoryLayout<Value>.stride * 2))
    copies.initialize(from: first, count: 1)
    (copies + 1).initialize(from: second, count: 1)
    return Platform.bytesMatch(copies, copies + 1, count: MemoryLayout<Value>.size)
  }
}
