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

  /// A field. A change in place gets a copy where that costs nothing, and otherwise the field itself, on ``Loan``.
  @inlinable
  package subscript<State, Value>(keyPath: WritableKeyPath<State, Value>, by accessor: Accessor) -> Value {
    @inline(__always) get { read(keyPath, by: accessor.fencedRun.map(RunToken.init)) }
    @inline(__always) nonmutating set { store(newValue, at: keyPath, isAssignment: true, by: accessor) }
    @inline(__always) nonmutating _modify {
      // A key path that is not stored goes through a getter and a setter in any case.
      if !_isPOD(Value.self), ByteRange(keyPath) != nil {
        let loan: Loan = .begin(FieldWrite(keyPath, kind: .inPlace), in: node, by: accessor)
        defer { loan.end(in: node) }
        yield &loan.value[as: Value.self]
      } else {
        let (original, mark): (Value, OpenWrites.Mark) = node.enter {
          (self[keyPath, by: accessor], node.runtime.writes.beginChange())
        }
        var changed: Value = original
        defer {
          if node.runtime.writes.endChange(mark) {
            store(changed, at: keyPath, isAssignment: false, by: accessor)
          } else {
            LateChange(node: node, write: FieldWrite(keyPath, kind: .inPlace), accessor: accessor)
              .apply(from: original, to: changed, at: keyPath)
          }
        }
        yield &changed
      }
    }
  }

  /// The whole state.
  @inlinable
  package subscript<State>(whole _: State.Type, by accessor: Accessor) -> State {
    @inline(__always) get { readState(by: accessor.fencedRun.map(RunToken.init)) }
    @inline(__always) nonmutating set {
      store(newValue, in: .whole(of: State.self), keyPath: nil, isAssignment: true, by: accessor)
    }
    @inline(__always) nonmutating _modify {
      let loan: Loan = .begin(FieldWrite(whole: State.self), in: node, by: accessor)
      defer { loan.end(in: node) }
      yield &loan.value[as: State.self]
    }
  }

  /// Changes the state where it lies. `body` must not use the store.
  @inlinable @inline(__always)
  package func changeState<State, Result>(
    by accessor: Accessor, _ body: (inout State) throws -> Result
  ) rethrows -> Result {
    try StateAccess(node: node).write(FieldWrite(whole: State.self), by: accessor) {
      try body(&$0.assumingMemoryBound(to: State.self).pointee)
    }
  }

  /// Changes a field where it lies. `body` must not use that field through the store.
  package func change<State, Value>(
    _ keyPath: WritableKeyPath<State, Value>, by accessor: Accessor, _ body: (inout Value) -> Void
  ) {
    StateAccess(node: node).write(FieldWrite(keyPath, kind: .inPlace), by: accessor) {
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

  @inlinable @inline(__always)
  func store<State, Value>(
    _ value: Value, at keyPath: WritableKeyPath<State, Value>, isAssignment: Bool, by accessor: Accessor
  ) {
    if let range = ByteRange(keyPath) {
      return store(value, in: range, keyPath: keyPath, isAssignment: isAssignment, by: accessor)
    }
    var write: FieldWrite = FieldWrite(keyPath, kind: isAssignment ? .replacing : .inPlace)
    if isAssignment && StateAccess(node: node).needsComparison(write.range, by: accessor) {
      write.kind = withUnsafePointer(to: read(keyPath, by: nil)) { old in
        withUnsafePointer(to: value) { StateAccess.kind(ofAssigning: $0, over: old, as: Value.self, isStored: false) }
      }
    }
    StateAccess(node: node).write(write, by: accessor) {
      $0.assumingMemoryBound(to: State.self).pointee[keyPath: keyPath] = value
    }
  }

  @inlinable @inline(__always)
  func store<Value>(
    _ value: Value, in range: ByteRange, keyPath: @autoclosure () -> AnyKeyPath?, isAssignment: Bool,
    by accessor: Accessor
  ) {
    let access: StateAccess = StateAccess(node: node)
    if access.isPlainWrite(to: range, by: accessor) {
      return node.enter { (node.state.address + range.start).assumingMemoryBound(to: Value.self).pointee = value }
    }
    var write: FieldWrite = FieldWrite(
      range: range, keyPath: keyPath(), isStored: true, valueType: Value.self,
      kind: isAssignment ? .replacing : .inPlace)
    if isAssignment && access.needsComparison(range, by: accessor) {
      let old: UnsafeMutableRawPointer = access.prepareRead(range, of: keyPath(), by: nil) + range.start
      write.kind = withUnsafePointer(to: value) {
        StateAccess.kind(ofAssigning: $0, over: old, as: Value.self, isStored: true)
      }
    }
    access.write(write, by: accessor) { ($0 + range.start).assumingMemoryBound(to: Value.self).pointee = value }
  }
}

extension FieldWrite {
  @inlinable @inline(__always)
  init<State, Value>(_ keyPath: KeyPath<State, Value>, kind: Kind) {
    self.init(
      range: .reached(by: keyPath), keyPath: keyPath, isStored: ByteRange(keyPath) != nil, valueType: Value.self,
      kind: kind)
  }

  /// A change in place of the whole state.
  @inlinable @inline(__always)
  init<State>(whole _: State.Type) {
    self.init(range: .whole(of: State.self), keyPath: nil, isStored: true, valueType: State.self, kind: .inPlace)
  }
}
