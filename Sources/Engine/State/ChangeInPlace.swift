import CueObservation
import CueSupport

/// A field's value in the hands of the user's code, as in `store.items.append(x)`.
///
/// That code may suspend, so it never gets the state's own memory.
@usableFromInline
struct ChangeInPlace<Value> {
  /// For a stored field with buffers, which a copy would make the change duplicate. The rest is then not used.
  @usableFromInline var loan: Loan?
  /// For plain data, and for a key path that is not stored, whose getter makes a copy in any case.
  @usableFromInline var copy: Value?
  @usableFromInline var original: Value?
  @usableFromInline var mark: OpenWrites.Mark

  @inlinable @inline(__always)
  init(loan: Loan?, original: Value?, mark: OpenWrites.Mark) {
    self.loan = loan
    copy = original
    self.original = original
    self.mark = mark
  }

  /// `copy` is stored inline, so its address is `self`'s, which an addressor's caller keeps in place for the whole access.
  /// An optional that has a value has it at its own address.
  @inlinable var value: Value {
    @inline(__always) mutating unsafeAddress { UnsafePointer(address()) }
    @inline(__always) mutating unsafeMutableAddress { address() }
  }

  @inlinable @inline(__always)
  mutating func address() -> UnsafeMutablePointer<Value> {
    (loan?.value.address ?? withUnsafeMutablePointer(to: &copy) { UnsafeMutableRawPointer($0) }).assumingMemoryBound(
      to: Value.self)
  }
}

// `range` is that of the key path, if it is stored. It is passed along because only the outermost accessor can fold it.
extension Engine {
  @inlinable @inline(__always)
  func beginChange<State, Value>(
    _ keyPath: WritableKeyPath<State, Value>, storedIn range: ByteRange?, by accessor: Accessor
  ) -> ChangeInPlace<Value> {
    if !_isPOD(Value.self), range != nil {
      let loan: Loan = .begin(FieldWrite(keyPath, storedIn: range, kind: .inPlace), in: node, by: accessor)
      return ChangeInPlace(loan: loan, original: nil, mark: node.runtime.writes.now)
    }
    let original: Value = read(keyPath, by: accessor.fencedRun.map(RunToken.init))
    let mark: OpenWrites.Mark = node.enter { node.runtime.writes.beginChange(in: node.runtime.currentTask) }
    return ChangeInPlace(loan: nil, original: .some(original), mark: mark)
  }

  @inlinable @inline(__always)
  func end<State, Value>(
    _ change: ChangeInPlace<Value>, at keyPath: WritableKeyPath<State, Value>, storedIn range: ByteRange?,
    by accessor: Accessor
  ) {
    guard let changed = change.copy, let original = change.original else { return change.loan?.end() ?? () }
    if !node.runtime.writes.endChange(change.mark) {
      merge(changed, from: original, since: change.mark, at: keyPath, by: accessor)
    } else if !storePlainly(changed, in: range, by: accessor) {
      store(changed, at: keyPath, storedIn: range, kind: .inPlace, by: accessor)
    }
  }

  @usableFromInline
  func merge<State, Value>(
    _ changed: Value, from original: Value, since mark: OpenWrites.Mark, at keyPath: WritableKeyPath<State, Value>,
    by accessor: Accessor
  ) {
    LateChange(node: node, write: FieldWrite(keyPath, storedIn: ByteRange(keyPath), kind: .inPlace), accessor: accessor)
      .apply(from: original, to: changed, at: keyPath, hasWaited: !node.runtime.writes.isStillOpen(mark))
  }

}
