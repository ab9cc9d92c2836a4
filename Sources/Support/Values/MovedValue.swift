/// A value that was moved out of its place to be changed, so that its buffers stay unique and the change copies nothing.
///
/// If someone needs the value before the change has ended, ``snapshot()`` gives it as it was.
@usableFromInline
package final class MovedValue {
  /// Owned by this object. It holds a value until that is moved on.
  @usableFromInline package let address: UnsafeMutableRawPointer
  package let layout: ValueLayout
  @exclusivity(unchecked) private var backups: [Backup] = []
  @exclusivity(unchecked) private var holdsValue: Bool = true

  /// Leaves `source` uninitialised.
  package init(from source: UnsafeMutableRawPointer, _ layout: ValueLayout) {
    self.layout = layout
    address = layout.operations.allocate()
    layout.operations.move(from: source, to: address)
    Backup.make(at: address, layout, into: &backups)
  }

  /// `layout` must be that of `Value`.
  package init<Value>(_ value: consuming Value, _ layout: ValueLayout) {
    self.layout = layout
    address = layout.operations.allocate()
    address.bindMemory(to: Value.self, capacity: 1).initialize(to: consume value)
    Backup.make(at: address, layout, into: &backups)
  }

  deinit {
    if holdsValue { layout.operations.destroy(at: address) }
    address.deallocate()
  }

  /// The value, whose type must be `Value`.
  @inlinable package subscript<Value>(as _: Value.Type) -> Value {
    unsafeAddress { UnsafePointer(address.assumingMemoryBound(to: Value.self)) }
    unsafeMutableAddress { address.assumingMemoryBound(to: Value.self) }
  }

  /// Ends the change. `destination` must be uninitialised.
  package func move(to destination: UnsafeMutableRawPointer) {
    giveUpValue()
    layout.operations.move(from: address, to: destination)
  }

  /// Ends the change, and returns the value, whose type must be `Value`.
  package func take<Value>(as _: Value.Type) -> Value {
    giveUpValue()
    return address.assumingMemoryBound(to: Value.self).move()
  }

  /// The value as it was when the change began, provided that the change has yet to write anything.
  ///
  /// That is so for `x?.y = await …`, which opens `x` and then waits.
  ///
  /// - Complexity: O(n) in the size of the buffers that nothing else refers to.
  package func snapshot() -> (value: HeapValue, doubts: Snapshotter.Doubts) {
    var snapshotter: Snapshotter = Snapshotter(backups: backups)
    let value: HeapValue = HeapValue(layout.operations) { snapshotter.copy(from: address, to: $0, layout) }
    return (value, snapshotter.doubts)
  }

  private func giveUpValue() {
    assert(holdsValue, "The value has been moved on already.")
    holdsValue = false
    backups = []
  }
}
