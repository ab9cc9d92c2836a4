import Synchronization

/// An object that is made at most once, by whichever thread first needs it.
///
/// `AtomicLazyReference` does the same, but is not specialised in clients, which made a load cost 90 ns.
@usableFromInline
package struct LazyReference<Object: AnyObject>: ~Copyable, @unchecked Sendable {
  /// Holds one retain of the object, from when it is stored until this value is destroyed.
  @usableFromInline let storage: Atomic<UnsafeRawPointer?>

  @inlinable
  package init() {
    storage = Atomic(nil)
  }

  @inlinable
  deinit {
    if let pointer = storage.load(ordering: .acquiring) { Unmanaged<Object>.fromOpaque(pointer).release() }
  }

  @inlinable @inline(__always)
  package func load() -> Object? {
    guard let pointer = storage.load(ordering: .acquiring) else { return nil }
    return Unmanaged<Object>.fromOpaque(pointer).takeUnretainedValue()
  }

  @inlinable
  package func load(orMake make: () -> Object) -> Object {
    if let known = load() { return known }
    let made: Unmanaged<Object> = .passRetained(make())
    let winner: UnsafeRawPointer? = storage.compareExchange(
      expected: nil, desired: made.toOpaque(), ordering: .acquiringAndReleasing
    ).original
    guard let winner else { return made.takeUnretainedValue() }
    made.release()
    return Unmanaged<Object>.fromOpaque(winner).takeUnretainedValue()
  }
}
