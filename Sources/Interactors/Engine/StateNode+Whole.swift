import CueObservation

// Access to the whole state. Passing `\.self` to the forms for fields would do the same, but in generic code that key
// path is built anew at each use, which costs four times as much as an action.
extension StateNode {
  @inlinable @inline(__always)
  static var wholeRange: ByteRange { ByteRange(start: 0, count: MemoryLayout<State>.size) }

  @inlinable @inline(__always)
  package final func readState(by run: Run?) -> State {
    (isPlainRead(by: run) ? base : prepareRead(Self.wholeRange, of: identity, by: run))
      .assumingMemoryBound(to: State.self).pointee
  }

  /// Reads the state, and tells the toolchain's Observation.
  @inlinable @inline(__always)
  package final func trackedState() -> State {
    let state: State = readState(by: nil)
    if !trackKnown(Self.wholeRange) { trackNew(identity) }
    return state
  }

  /// Opens a change, which `Runtime.endWrite` closes, and returns the state that it goes to.
  @inlinable @inline(__always)
  final func beginChange(by accessor: Accessor) -> UnsafeMutablePointer<State> {
    beginChange(Self.wholeRange, of: identity, by: accessor)
  }

  @inlinable @inline(__always)
  final func changeState<Result>(by accessor: Accessor, _ body: (inout State) throws -> Result) rethrows -> Result {
    let state: UnsafeMutablePointer<State> = beginChange(by: accessor)
    defer { runtime.endWrite() }
    return try body(&state.pointee)
  }

  @inlinable @inline(__always)
  final func assignState(_ value: State, by accessor: Accessor) {
    beginAssignment(of: value, to: identity, in: Self.wholeRange, by: accessor).pointee = value
    runtime.endWrite()
  }
}
