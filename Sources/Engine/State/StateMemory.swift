import CueObservation
import CueSupport

/// A store's state. It sits behind a pointer, so that two of its fields can be in use at once.
@usableFromInline
struct StateMemory: ~Copyable {
  /// Owned by this value. It holds a state, but for the fields that are out on a ``Loan``.
  @usableFromInline let address: UnsafeMutableRawPointer
  @usableFromInline let operations: any ValueOperations.Type

  @inlinable
  init<State>(_ state: State) {
    operations = OperationsOn<State>.self
    address = .allocate(byteCount: MemoryLayout<State>.size, alignment: MemoryLayout<State>.alignment)
    address.initializeMemory(as: State.self, repeating: state, count: 1)
  }

  init(copying state: HeapValue) {
    operations = state.operations
    address = operations.allocate()
    operations.copy(from: state.address, to: address)
    withExtendedLifetime(state) {}
  }

  deinit {
    operations.destroy(at: address)
    address.deallocate()
  }

  var whole: ByteRange { ByteRange(start: 0, count: operations.size) }

  // The rest see the state as it is stored: without its children's latest changes, and whatever write is open.

  func copy() -> HeapValue { HeapValue(copying: address, operations) }

  /// Every state is `Sendable`, which is only a marker and cannot be cast to.
  var value: any Sendable { unsafeBitCast(operations.load(from: address) as Any, to: (any Sendable).self) }

  func likeness(to other: HeapValue, _ layout: ValueLayout) -> Likeness {
    withExtendedLifetime(other) { layout.likeness(at: address, other.address) }
  }

  func isEqual(to other: HeapValue, _ layout: ValueLayout) -> Bool {
    withExtendedLifetime(other) { layout.areEqual(at: address, other.address) }
  }

  func hasSameID(as other: HeapValue, _ layout: ValueLayout) -> Bool {
    withExtendedLifetime(other) { layout.haveSameID(at: address, other.address) }
  }

  func read<State, Field, Result>(
    _ keyPath: KeyPath<State, Field>, storedAt range: ByteRange?, _ body: (Field) -> Result
  ) -> Result {
    guard let range else { return readComputed(keyPath, body) }
    return body((address + range.start).assumingMemoryBound(to: Field.self).pointee)
  }

  /// Tells no one.
  func change<State, Field, Result>(
    _ keyPath: WritableKeyPath<State, Field>, storedAt range: ByteRange?, _ body: (inout Field) -> Result
  ) -> Result {
    guard let range else { return body(&address.assumingMemoryBound(to: State.self).pointee[keyPath: keyPath]) }
    return body(&(address + range.start).assumingMemoryBound(to: Field.self).pointee)
  }

  func withValue<State, Result>(_ body: (State) -> Result) -> Result {
    assert(operations.valueType == State.self, "The state is a \(operations.valueType), not a \(State.self).")
    return body(address.assumingMemoryBound(to: State.self).pointee)
  }

  /// A function of its own, so that a debug build makes room on the stack for the state only here.
  private func readComputed<State, Field, Result>(_ keyPath: KeyPath<State, Field>, _ body: (Field) -> Result) -> Result
  {
    body(address.assumingMemoryBound(to: State.self).pointee[keyPath: keyPath])
  }
}

extension ByteRange {
  @inlinable @inline(__always)
  static func whole<State>(of _: State.Type) -> ByteRange { ByteRange(start: 0, count: MemoryLayout<State>.size) }

  /// The bytes that using a key path may touch: all of them, unless it is stored.
  @inlinable @inline(__always)
  static func reached<State, Value>(by keyPath: KeyPath<State, Value>) -> ByteRange {
    ByteRange(keyPath) ?? .whole(of: State.self)
  }
}
