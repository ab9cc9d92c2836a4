import CueEngine
import CueInteractors
import Observation

/// A feature's state on the main actor, changed by its interactor and observed field by field.
///
/// ```swift
/// let store = Store(state: SearchState(), interactor: SearchInteractor())
/// store.dispatch(.search("cue"))
/// ```
///
/// Releasing the store calls off its actions and hooks. Releasing a child's store does nothing.
@MainActor @dynamicMemberLookup
public final class Store<State: Sendable, Action: Sendable>: Observable {
  @usableFromInline package nonisolated let engine: Engine
  private nonisolated let isRoot: Bool

  package init(_ engine: Engine, isRoot: Bool) {
    self.engine = engine
    self.isRoot = isRoot
  }

  /// Makes a root store. `prepare` runs before any hook does, so that a listener misses nothing.
  @usableFromInline
  package convenience init(root engine: Engine, prepare: (Engine) -> Void) {
    self.init(engine, isRoot: true)
    DebugStore.attachIfEnabled(to: engine, of: State.self)
    prepare(engine)
    engine.activate()
  }

  /// Makes a store, and subscribes its hooks before returning.
  /// - Parameters:
  ///   - state: The first state.
  ///   - interactor: The feature's logic.
  ///   - clock: What `store.clock` reads and sleeps on.
  ///   - onError: Gets each error that leaves a handler, and each misuse. By default they go to standard error.
  @inlinable
  public convenience init(
    state: State, interactor: some Interactor<State, Action>, clock: some Clock<Duration> = ContinuousClock(),
    onError: (@MainActor (StoreIssue) -> Void)? = nil
  ) {
    let environment: Environment = .onMainActor(clock: clock, onError: onError)
    self.init(root: Engine(state: state, setup: FeatureSetup(interactor), environment: environment)) { _ in }
  }

  /// Makes a store that only holds state.
  public convenience init(state: State) where Action == Never {
    self.init(state: state, interactor: InertInteractor())
  }

  /// Makes a store that starts from its state's default value.
  @inlinable
  public convenience init(interactor: some Interactor<State, Action>) where State: DefaultState {
    self.init(state: State(), interactor: interactor)
  }

  deinit {
    if isRoot { engine.release() }
  }

  /// The whole state. A view that reads it is told of every change; one that reads a field, only of that field's.
  @inlinable public var state: State { engine.trackedState() }

  /// A field of the state. Writing is for bindings: it always notifies, so that a view drops an edit that was refused.
  @inlinable public subscript<Value>(dynamicMember keyPath: WritableKeyPath<State, Value> & Sendable) -> Value {
    @inline(__always) get { self[keyPath] }
    set { self[keyPath] = newValue }
    _modify { yield &self[keyPath] }
  }

  /// A read-only field of the state.
  ///
  /// A view that reads a computed property, or one with `didSet`, is told of every change. See ``subscript(comparing:)``.
  @inlinable public subscript<Value>(dynamicMember keyPath: KeyPath<State, Value> & Sendable) -> Value {
    @inline(__always) get { self[keyPath] }
  }

  /// A field named by a key path in a variable, or one whose name the store's own members hide: `store[\.state]`.
  ///
  /// A write to a child that has been removed is ignored.
  @inlinable public subscript<Value>(keyPath: WritableKeyPath<State, Value>) -> Value {
    @inline(__always) get { engine.trackedRead(keyPath) }
    set { if engine.acceptsBindings { engine[keyPath, by: .binding] = newValue } }
    _modify {
      if engine.acceptsBindings {
        yield &engine[keyPath, by: .binding]
      } else {
        var ignored: Value = engine.read(keyPath, by: nil)
        yield &ignored
      }
    }
  }

  /// A read-only field named by a key path. A view is told only when a stored part changes, however deep it lies.
  @inlinable public subscript<Value>(keyPath: KeyPath<State, Value>) -> Value {
    @inline(__always) get { engine.trackedRead(keyPath) }
  }

  /// A derived value, of which a view is told only when it differs: `store[comparing: \.total]`.
  ///
  /// Once a view has read it, it is evaluated after every write, so it should be cheap, and valid in every state.
  public subscript<Value>(comparing keyPath: KeyPath<State, Value>) -> Value { engine.trackedRead(comparing: keyPath) }
}
