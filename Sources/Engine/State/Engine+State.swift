import CueObservation
import CueSupport

// Typed reads and writes. They are inlined into clients, where a literal key path folds to a constant offset.
//
// The whole state has forms of its own. Passing `\.self` would do the same, but in generic code that key path is built
// anew at each use, which costs more than an action.
extension Engine {
  /// Reads a field for a run, or for anyone else if that is `nil`.
  @inlinable @inline(__always)
  package func read<State, Value>(_ keyPath: KeyPath<State, Value>, by token: RunToken?) -> Value {
    let state: UnsafeMutableRawPointer = address(toRead: .reached(by: keyPath), of: keyPath, by: token?.run)
    guard let range = ByteRange(keyPath) else {
      return state.assumingMemoryBound(to: State.self).pointee[keyPath: keyPath]
    }
    return (state + range.start).assumingMemoryBound(to: Value.self).pointee
  }

  @inlinable @inline(__always)
  package func readState<State>(_: State.Type = State.self, by token: RunToken?) -> State {
    assert(node.state.operations.valueType == State.self)
    return address(toRead: .whole(of: State.self), of: nil, by: token?.run).assumingMemoryBound(to: State.self).pointee
  }

  /// A field. ChangeInPlace.swift has what `_modify` does.
  @inlinable
  package subscript<State, Value>(keyPath: WritableKeyPath<State, Value>, by accessor: Accessor) -> Value {
    @inline(__always) get { read(keyPath, by: accessor.fencedRun.map(RunToken.init)) }
    @inline(__always) nonmutating set {
      let range: ByteRange? = ByteRange(keyPath)
      if storePlainly(newValue, in: range, by: accessor) { return }
      store(newValue, at: keyPath, storedIn: range, kind: .replacing, by: accessor)
    }
    @inline(__always) nonmutating _modify {
      let range: ByteRange? = ByteRange(keyPath)
      // Only an accessor with a single `yield` is inlined.
      var change: ChangeInPlace<Value> = beginChange(keyPath, storedIn: range, by: accessor)
      defer { end(change, at: keyPath, storedIn: range, by: accessor) }
      yield &change.value
    }
  }

  /// The whole state.
  @inlinable
  package subscript<State>(whole _: State.Type, by accessor: Accessor) -> State {
    @inline(__always) get { readState(by: accessor.fencedRun.map(RunToken.init)) }
    @inline(__always) nonmutating set {
      if storePlainly(newValue, in: .whole(of: State.self), by: accessor) { return }
      store(newValue, in: .whole(of: State.self), keyPath: nil, kind: .replacing, by: accessor)
    }
    @inline(__always) nonmutating _modify {
      let loan: Loan = .begin(FieldWrite(whole: State.self), in: node, by: accessor)
      defer { loan.end() }
      yield &loan.value[as: State.self]
    }
  }

  /// Changes the state where it lies. `body` must not use the store.
  @inlinable @inline(__always)
  package func updateState<State, Result>(
    by accessor: Accessor, _ body: (inout State) throws -> Result
  ) rethrows -> Result {
    try StateAccess(node: node).write(FieldWrite(whole: State.self), by: accessor) {
      try body(&$0.assumingMemoryBound(to: State.self).pointee)
    }
  }

  /// Changes a field where it lies. `body` must not use that field through the store.
  package func update<State, Value>(
    _ keyPath: WritableKeyPath<State, Value>, kind: FieldWrite.Kind = .inPlace, by accessor: Accessor,
    _ body: (inout Value) -> Void
  ) {
    StateAccess(node: node).write(FieldWrite(keyPath, storedIn: ByteRange(keyPath), kind: kind), by: accessor) {
      body(&$0.assumingMemoryBound(to: State.self).pointee[keyPath: keyPath])
    }
  }

  /// Whether a view's write still counts. What was posted earlier goes first.
  @usableFromInline
  package var acceptsBindings: Bool { node.enter(readingMail: true) { !node.status.isClosed } }

  @inlinable @inline(__always)
  func address(toRead range: ByteRange, of keyPath: @autoclosure () -> AnyKeyPath?, by run: Run?)
    -> UnsafeMutableRawPointer
  {
    let access: StateAccess = StateAccess(node: node)
    return access.isPlainRead(by: run) ? node.state.address : access.prepareRead(range, of: keyPath(), by: run)
  }

  /// Writes a stored field that concerns no one else. Returns false, with nothing done, for any other.
  @inlinable @inline(__always)
  func storePlainly<Value>(_ value: Value, in range: ByteRange?, by accessor: Accessor) -> Bool {
    guard let range, StateAccess(node: node).isPlainWrite(to: range, by: accessor) else { return false }
    node.enter { (node.state.address + range.start).assumingMemoryBound(to: Value.self).pointee = value }
    return true
  }

  /// An announced write to a field.
  @inlinable @inline(never)
  func store<State, Value>(
    _ value: Value, at keyPath: WritableKeyPath<State, Value>, storedIn range: ByteRange?, kind: FieldWrite.Kind,
    by accessor: Accessor
  ) {
    guard let range else { return store(value, throughSetter: keyPath, kind: kind, by: accessor) }
    store(value, in: range, keyPath: keyPath, kind: kind, by: accessor)
  }

  /// An announced write to a stored field, or to the whole state.
  @inlinable @inline(__always)
  func store<Value>(
    _ value: Value, in range: ByteRange, keyPath: AnyKeyPath?, kind: FieldWrite.Kind, by accessor: Accessor
  ) {
    let access: StateAccess = StateAccess(node: node)
    var kind: FieldWrite.Kind = kind
    if kind == .replacing && access.needsComparison(range, by: accessor) {
      let old: UnsafeMutableRawPointer = access.prepareRead(range, of: keyPath, by: nil) + range.start
      kind = withUnsafePointer(to: value) {
        StateAccess.kind(ofAssigning: $0, over: old, as: Value.self, isStored: true)
      }
    }
    let write: FieldWrite = FieldWrite(
      range: range, keyPath: keyPath, isStored: true, valueType: Value.self, kind: kind)
    guard _isPOD(Value.self) else {
      return access.write(write, by: accessor) {
        ($0 + range.start).assumingMemoryBound(to: Value.self).pointee = value
      }
    }
    // Replacing plain data runs no `deinit`, so nothing can come in between.
    node.enter {
      (access.prepare(write, by: accessor).address + range.start).assumingMemoryBound(to: Value.self).pointee = value
    }
  }

  @usableFromInline
  func store<State, Value>(
    _ value: Value, throughSetter keyPath: WritableKeyPath<State, Value>, kind: FieldWrite.Kind, by accessor: Accessor
  ) {
    var write: FieldWrite = FieldWrite(keyPath, storedIn: nil, kind: kind)
    if kind == .replacing && StateAccess(node: node).needsComparison(write.range, by: accessor) {
      write.kind = withUnsafePointer(to: read(keyPath, by: nil)) { old in
        withUnsafePointer(to: value) { StateAccess.kind(ofAssigning: $0, over: old, as: Value.self, isStored: false) }
      }
    }
    StateAccess(node: node).write(write, by: accessor) {
      $0.assumingMemoryBound(to: State.self).pointee[keyPath: keyPath] = value
    }
  }
}

extension FieldWrite {
  @inlinable @inline(__always)
  init<State, Value>(_ keyPath: KeyPath<State, Value>, storedIn range: ByteRange?, kind: Kind) {
    self.init(
      range: range ?? .whole(of: State.self), keyPath: keyPath, isStored: range != nil, valueType: Value.self,
      kind: kind)
  }

  /// A change in place of the whole state.
  @inlinable @inline(__always)
  init<State>(whole _: State.Type) {
    self.init(range: .whole(of: State.self), keyPath: nil, isStored: true, valueType: State.self, kind: .inPlace)
  }
}
