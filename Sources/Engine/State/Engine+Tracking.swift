import CueObservation

// Reads for views, which tell the toolchain's Observation.
extension Engine {
  /// Reads a field. A computed property may depend on anything, so reading one counts as reading the whole state.
  @inlinable @inline(__always)
  package func trackedRead<State, Value>(_ keyPath: KeyPath<State, Value>) -> Value {
    let value: Value = read(keyPath, by: nil)
    if let range = ByteRange(keyPath) {
      if !track(range, of: Value.self) { addTracker(for: keyPath) }
    } else {
      trackWhole(State.self)
    }
    return value
  }

  @inlinable @inline(__always)
  package func trackedState<State>(_: State.Type = State.self) -> State {
    let state: State = readState(by: nil)
    trackWhole(State.self)
    return state
  }

  /// Reads a field. A computed property is evaluated again after each write, and the view is told only if it differs.
  package func trackedRead<State, Value>(comparing keyPath: KeyPath<State, Value>) -> Value {
    guard ByteRange(keyPath) == nil else { return trackedRead(keyPath) }
    let value: Value = read(keyPath, by: nil)
    node.observers.made.trackByComparing(keyPath, in: node.state.address)
    Subscriptions(node: node).updateMask()
    return value
  }

  @inlinable @inline(__always)
  func trackWhole<State>(_: State.Type) {
    if !track(.whole(of: State.self), of: State.self) { addTracker(for: \State.self) }
  }

  /// Returns false if the field has no tracker yet.
  @usableFromInline
  func track(_ range: ByteRange, of type: Any.Type) -> Bool {
    guard node.observers.existing?.track(range, of: type) == true else { return false }
    if !node.observers.covers(range) { Subscriptions(node: node).updateMask() }
    return true
  }

  @usableFromInline
  func addTracker<State, Value>(for keyPath: KeyPath<State, Value>) {
    node.observers.made.addTracker(for: keyPath, in: node.state.address)
    Subscriptions(node: node).updateMask()
  }
}
