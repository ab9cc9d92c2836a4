import CueObservation
import CueSupport

/// A field's value in the hands of the user's code, as in `store.items.append(x)`.
///
/// That code may suspend, so it never gets the state's own memory.
@usableFromInline
enum ChangeInPlace<Value> {
  /// For plain data, and for a key path that is not stored, whose getter makes a copy in any case. The change owns the
  /// memory that `changed` points to.
  case copy(changed: UnsafeMutablePointer<Value>, original: Value, OpenWrites.Mark)
  /// For a stored field with buffers, which a copy would make the change duplicate.
  case loan(Loan)

  @inlinable @inline(__always)
  var value: UnsafeMutablePointer<Value> {
    switch self {
    case .copy(let changed, _, _): changed
    case .loan(let loan): loan.value.address.assumingMemoryBound(to: Value.self)
    }
  }
}

// `range` is that of the key path, if it is stored. It is passed along because only the outermost accessor can fold it.
extension Engine {
  @inlinable @inline(__always)
  func beginChange<State, Value>(
    _ keyPath: WritableKeyPath<State, Value>, storedIn range: ByteRange?, by accessor: Accessor
  ) -> ChangeInPlace<Value> {
    if !_isPOD(Value.self), range != nil {
      return .loan(.begin(FieldWrite(keyPath, storedIn: range, kind: .inPlace), in: node, by: accessor))
    }
    let original: Value = read(keyPath, by: accessor.fencedRun.map(RunToken.init))
    let changed: UnsafeMutablePointer<Value> = .allocate(capacity: 1)
    changed.initialize(to: original)
    let mark: OpenWrites.Mark = node.enter { node.runtime.writes.beginChange(in: node.runtime.currentTask) }
    return .copy(changed: changed, original: original, mark)
  }

  @inlinable @inline(__always)
  func end<State, Value>(
    _ change: ChangeInPlace<Value>, at keyPath: WritableKeyPath<State, Value>, storedIn range: ByteRange?,
    by accessor: Accessor
  ) {
    switch change {
    case .loan(let loan):
      loan.end()
    case .copy(let memory, let original, let mark):
      let changed: Value = memory.move()
      memory.deallocate()
      if !node.runtime.writes.endChange(mark) {
        merge(changed, from: original, at: keyPath, by: accessor)
      } else if !storePlainly(changed, in: range, by: accessor) {
        store(changed, at: keyPath, storedIn: range, kind: .inPlace, by: accessor)
      }
    }
  }

  @usableFromInline
  func merge<State, Value>(
    _ changed: Value, from original: Value, at keyPath: WritableKeyPath<State, Value>, by accessor: Accessor
  ) {
    LateChange(node: node, write: FieldWrite(keyPath, storedIn: ByteRange(keyPath), kind: .inPlace), accessor: accessor)
      .apply(from: original, to: changed, at: keyPath)
  }

}
