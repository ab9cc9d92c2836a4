import CueObservation
import CueSupport
import Synchronization

/// A node that knows its state's type, and owns the state.
///
/// The state sits behind a pointer, so that two of its fields can be in use at once; `Runtime` checks for real overlaps.
/// The fast paths are inlined into clients, where a literal key path folds to a constant offset.
@usableFromInline
package class StateNode<State: Sendable>: Node, @unchecked Sendable {
  @exclusivity(unchecked) private final var madeIdentity: WritableKeyPath<State, State>?

  /// Takes over `state`. It comes as a pointer because a debug build copies a value in each frame that it passes.
  init(state: UnsafeMutablePointer<State>, runtime: Runtime) {
    super.init(runtime: runtime, base: UnsafeMutableRawPointer(state), size: MemoryLayout<State>.size)
  }

  deinit {
    pointer.deinitialize(count: 1).deallocate()
  }

  final var pointer: UnsafeMutablePointer<State> { base.assumingMemoryBound(to: State.self) }
  final override var storedState: any Sendable { pointer.pointee }
  final override func copyState() -> StateCopy { StateCopy(of: UnsafePointer(pointer)) }

  /// `\.self`, built once.
  @usableFromInline final var identity: WritableKeyPath<State, State> {
    let identity: WritableKeyPath<State, State> = madeIdentity ?? \.self
    madeIdentity = identity
    return identity
  }

  @inlinable @inline(__always)
  static func range<Value>(of keyPath: KeyPath<State, Value>) -> ByteRange { ByteRange(keyPath) ?? wholeRange }

  /// Reads a field for `run`, or for a view if that is `nil`.
  @inlinable @inline(__always)
  package final func read<Value>(_ keyPath: KeyPath<State, Value>, by run: Run?) -> Value {
    let state: UnsafeMutableRawPointer =
      isPlainRead(by: run) ? base : prepareRead(Self.range(of: keyPath), of: keyPath, by: run)
    guard let range = ByteRange(keyPath) else {
      return state.assumingMemoryBound(to: State.self).pointee[keyPath: keyPath]
    }
    return (state + range.start).assumingMemoryBound(to: Value.self).pointee
  }

  /// Opens a change to a field, which `Runtime.endWrite` closes, and returns the state that it goes to.
  @inlinable @inline(__always)
  package final func beginChange<Value>(
    _ keyPath: WritableKeyPath<State, Value>, by accessor: Accessor
  ) -> UnsafeMutablePointer<State> {
    beginChange(Self.range(of: keyPath), of: keyPath, by: accessor)
  }

  /// Changes a field in place.
  @inlinable @inline(__always)
  package final func change<Value, Result>(
    _ keyPath: WritableKeyPath<State, Value>, by accessor: Accessor, _ body: (inout Value) throws -> Result
  ) rethrows -> Result {
    let state: UnsafeMutablePointer<State> = beginChange(keyPath, by: accessor)
    defer { runtime.endWrite() }
    return try body(&state.pointee[keyPath: keyPath])
  }

  /// Assigns a field. If the value equals the old one, only a view's own write notifies.
  @inlinable @inline(__always)
  package final func assign<Value>(_ value: Value, to keyPath: WritableKeyPath<State, Value>, by accessor: Accessor) {
    let state: UnsafeMutablePointer<State> = beginAssignment(
      of: value, to: keyPath, in: Self.range(of: keyPath), by: accessor)
    if let range = ByteRange(keyPath) {
      (UnsafeMutableRawPointer(state) + range.start).assumingMemoryBound(to: Value.self).pointee = value
    } else {
      state.pointee[keyPath: keyPath] = value
    }
    runtime.endWrite()
  }

  @inlinable @inline(__always)
  final func beginChange(
    _ range: ByteRange, of keyPath: @autoclosure () -> AnyKeyPath, by accessor: Accessor
  ) -> UnsafeMutablePointer<State> {
    (beginPlainWrite(range, by: accessor) ? base : beginWrite(range, of: keyPath(), kind: .inPlace, by: accessor))
      .assumingMemoryBound(to: State.self)
  }

  @inlinable @inline(__always)
  final func beginAssignment<Value>(
    of value: Value, to keyPath: @autoclosure () -> KeyPath<State, Value>, in range: ByteRange, by accessor: Accessor
  ) -> UnsafeMutablePointer<State> {
    if beginPlainWrite(range, by: accessor) { return base.assumingMemoryBound(to: State.self) }
    let isRepeat: Bool = needsComparison(range, by: accessor) && isSame(value, asAt: keyPath())
    return beginWrite(range, of: keyPath(), kind: isRepeat ? .repeating : .replacing, by: accessor)
      .assumingMemoryBound(to: State.self)
  }

  @usableFromInline
  final func isSame<Value>(_ value: Value, asAt keyPath: KeyPath<State, Value>) -> Bool {
    Sameness()(value, read(keyPath, by: nil))
  }
}

extension Node {
  /// Whether a view's write still counts. What was posted earlier goes first.
  @usableFromInline
  package final var acceptsBindings: Bool {
    runtime.readMailFirst()
    return !isClosed
  }

  /// Whether a read can do without `prepareRead`.
  @inlinable @inline(__always)
  final func isPlainRead(by run: Run?) -> Bool { runtime.openWrites == 0 && !hasStaleFields && run?.isLive ?? true }

  /// Opens a write that concerns no one else and overlaps nothing. Returns false if `beginWrite` is needed instead.
  @inlinable @inline(__always)
  final func beginPlainWrite(_ range: ByteRange, by accessor: Accessor) -> Bool {
    guard case .handle(let run) = accessor, run.isLive, runtime.openWrites == 0,
      concern.load(ordering: .acquiring) & range.mask == 0
    else { return false }
    runtime.outermostWrite = range.offset(by: base)
    runtime.openWrites = 1
    return true
  }

  /// Whether anyone could tell an equal value from a different one.
  @usableFromInline
  final func needsComparison(_ range: ByteRange, by accessor: Accessor) -> Bool {
    switch accessor {
    // An observer that writes back what it was given is not a view that needs refreshing.
    case .binding: return runtime.isDelivering
    case .handle(let run) where !run.isLive: return false
    default: break
    }
    var (node, range): (Node, ByteRange) = (self, range)
    while true {
      if let observers = node.observers, observers.hasNews || observers.isWatching(range) { return true }
      guard let link = node.extras?.attachment?.link else { return false }
      (node, range) = (link.parent, link.range)
    }
  }
}
