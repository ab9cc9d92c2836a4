import CueObservation
import CueSupport

extension StateNode {
  /// Reads a field, and tells the toolchain's Observation.
  @inlinable @inline(__always)
  package final func trackedRead<Value>(_ keyPath: KeyPath<State, Value>) -> Value {
    let value: Value = read(keyPath, by: nil)
    if ByteRange(keyPath).map(trackKnown) != true { trackNew(keyPath) }
    return value
  }

  @usableFromInline
  final func trackNew<Value>(_ keyPath: KeyPath<State, Value>) {
    makeObservers().track(keyPath, in: pointer)
    updateConcern()
  }

  /// Subscribes from any thread. Changes reach `sink` on the executor.
  final func subscribe<Value>(
    _ sink: Sink<Value, Never>, to keyPath: KeyPath<State, Value>, startingWithCurrent: Bool, origin: ObserverOrigin
  ) {
    makeObservers().subscribe(
      sink, to: keyPath, in: pointer, startingWithCurrent: startingWithCurrent, origin: origin
    ) { self.admitObserversSoon() }
    concernEveryWrite()
  }

  /// Calls `onChange` on the executor after each change, until `lifetime` ends. Called on the executor.
  package final func observe<Value: Sendable>(
    _ keyPath: KeyPath<State, Value>, startingWithCurrent: Bool, during lifetime: Lifetime,
    origin: ObserverOrigin, onChange: @escaping (Value) -> Void
  ) {
    // The sink is only ever called on the executor, which is where the closure was made.
    nonisolated(unsafe) let onChange: (Value) -> Void = onChange
    let sink: Sink<Value, Never> = Sink(lifetime: lifetime) { value, _ in
      onChange(value)
    } finish: { _ in
      lifetime.end()
    }
    subscribe(sink, to: keyPath, startingWithCurrent: startingWithCurrent, origin: origin)
    runtime.outsideWrites { [self] in
      admitObservers()
      runtime.catchUpIfNeeded()
    }
  }
}

extension Node {
  @usableFromInline
  final func trackKnown(_ range: ByteRange) -> Bool {
    guard observers?.trackKnown(range) == true else { return false }
    if concern.load(ordering: .relaxed) & range.mask != range.mask { updateConcern() }
    return true
  }

  final func admitObserversSoon() {
    guard !isAdmissionPosted.exchange(true, ordering: .sequentiallyConsistent) else { return }
    runtime.post { [self] in
      isAdmissionPosted.store(false, ordering: .sequentiallyConsistent)
      runtime.outsideWrites { self.admitObservers() }
      runtime.catchUpIfNeeded()
    }
  }
}
