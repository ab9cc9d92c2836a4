import CueEngine
import CueHooks
import CueInteractors
import CueObservation
import CueSupport

/// A store on an executor of its own, for servers and for work off the main actor. It runs the same interactors.
///
/// Every call may be made from any thread. Calls go through one mailbox and take effect in order, so a read sees the
/// first stretch of every action dispatched before it.
@dynamicMemberLookup
public final class BackgroundStore<State: Sendable, Action: Sendable>: Sendable {
  @usableFromInline package let engine: Engine

  /// Makes a store, and subscribes its hooks before returning.
  /// - Parameters:
  ///   - state: The first state.
  ///   - interactor: The feature's logic.
  ///   - clock: What `store.clock` reads and sleeps on.
  ///   - onError: Gets each error that leaves a handler, and each misuse. By default they go to standard error.
  @inlinable
  public convenience init(
    state: State, interactor: some Interactor<State, Action>, clock: some Clock<Duration> = ContinuousClock(),
    onError: (@Sendable (StoreIssue) -> Void)? = nil
  ) {
    self.init(state: state, setup: FeatureSetup(interactor), clock: clock, onError: onError)
  }

  @usableFromInline
  init(state: State, setup: FeatureSetup, clock: some Clock<Duration>, onError: (@Sendable (StoreIssue) -> Void)?) {
    let host: BackgroundHost = BackgroundHost()
    let engine: Engine = Engine(
      state: state, setup: setup, environment: Environment(host: host, clock: clock, onError: onError))
    self.engine = engine
    host.runFirst {
      DebugStore.attachIfEnabled(to: engine, of: State.self)
      engine.activate()
    }
  }

  /// Makes a store that only holds state.
  public convenience init(state: State) where Action == Never {
    self.init(state: state, interactor: InertInteractor())
  }

  deinit {
    // In order, like every call: `release` would fence the actions that are still in the mail.
    tell { $0.shutDown() }
  }

  /// The whole state.
  public var state: State {
    get async { await self[dynamicMember: \.self] }
  }

  /// A field of the state.
  public subscript<Value: Sendable>(dynamicMember keyPath: KeyPath<State, Value> & Sendable) -> Value {
    get async { await ask { $0.read(keyPath, by: nil) } }
  }

  /// A field named by a key path in a variable, or one whose name the store's own members hide: `await store[\.state]`.
  public nonisolated(nonsending) subscript<Value: Sendable>(keyPath: KeyPath<State, Value>) -> Value {
    get async {
      // Key paths never change, and this one is applied only on the store's executor.
      let path: Confined<KeyPath<State, Value>> = Confined(keyPath)
      return await ask { $0.read(path.value, by: nil) }
    }
  }

  /// The state's fields as flows.
  public var publisher: StatePublisher<State> { StatePublisher(engine) }

  /// Starts an action.
  public func dispatch(_ action: Action, fileID: StaticString = #fileID, line: UInt = #line) {
    start(action, fileID: fileID, line: line)
  }

  /// Runs an action and waits for it. Cancelling the calling task cancels the handler, and fences nothing.
  ///
  /// If the store is idle and the caller is on no actor, the handler starts on the caller's thread, as an actor's method does.
  @inlinable @discardableResult
  public nonisolated(nonsending) func dispatch(
    _ action: Action, fileID: StaticString = #fileID, line: UInt = #line
  ) async -> ActionOutcome {
    await engine.postAndWait(engine.makeRun(action, site: CallSite(fileID, line)), to: nil)
  }

  /// Starts an action, and returns the means to cancel or await it.
  @discardableResult
  public func start(_ action: Action, fileID: StaticString = #fileID, line: UInt = #line) -> ActionTask {
    engine.post(action: action, site: CallSite(fileID, line))
  }

  /// Starts an action for each element of `source`, until the token goes; `nil` skips the element.
  ///
  /// It subscribes on the store's executor, and has done so when this returns.
  public nonisolated(nonsending) func dispatch<Source: AsyncSequence & Sendable>(
    eachOf source: Source, fileID: StaticString = #fileID, line: UInt = #line,
    as action: @escaping @Sendable (Source.Element) -> Action?
  ) async -> SubscriptionToken where Source.Element: Sendable {
    let lifetime: Lifetime = Lifetime()
    await ask {
      MutatingStore<State, Action>.feed($0, from: source, during: lifetime, site: CallSite(fileID, line), as: action)
    }
    return SubscriptionToken(lifetime)
  }

  /// Calls off the actions, running or queued, that have this identifier.
  public func cancel(id: some Hashable & Sendable) {
    tell { $0.cancel(id: id, by: nil) }
  }

  /// Calls off every action of this store and its children. Hooks go on.
  public func cancelAll() {
    tell { $0.cancelAll(by: nil) }
  }

  /// Calls off every action, replaces the state once their clean-ups have run, and starts the hooks again.
  public func reset(to state: State) {
    tell { $0.reset(to: state, by: nil) }
  }

  /// The one-off events that handlers emit, of a type or with a protocol. Each subscriber gets each event once.
  public func emittedEvents<Event: Sendable>(of type: Event.Type) -> Flow<Event, Never> {
    engine.events(of: type)
  }

  /// A hook's current status, then each later one.
  public nonisolated(nonsending) func hookStatuses(of hook: some Hashable & Sendable) async -> Flow<HookStatus, Never> {
    await ask { $0.statuses(of: hook) }
  }

  /// Stops a hook: it unsubscribes, and a handler in flight is called off.
  public func stopHook(_ hook: some Hashable & Sendable) {
    tell { $0.hook(hook)?.stop() }
  }

  /// Starts a hook that is stopped, has ended or failed, or is waiting to retry.
  public func startHook(_ hook: some Hashable & Sendable) {
    tell { $0.hook(hook)?.resume() }
  }

  /// Stops every hook of this store and of its present children.
  public func stopHooks() {
    tell { $0.forEachHook { $0.stop() } }
  }

  /// Starts every hook of this store and its children that is not running.
  public func startHooks() {
    tell { $0.forEachHook { $0.resume() } }
  }

  func tell(_ work: @escaping @Sendable (Engine) -> Void) {
    engine.post { [engine] in work(engine) }
  }

  nonisolated(nonsending) func ask<Answer: Sendable>(
    _ question: @escaping @Sendable (Engine) -> Answer
  ) async -> Answer {
    await engine.ask { [engine] in question(engine) }
  }
}

extension BackgroundStore where Action: CancellableAction {
  /// Calls off the actions, running or queued, that have this identifier.
  public func cancel(id: Action.CancelIdentifier) {
    tell { $0.cancel(id: id, by: nil) }
  }

  /// Calls off the actions that have `action`'s identifier.
  public func cancel(_ action: Action) {
    if let id = action.cancelIdentifier { cancel(id: id) }
  }
}
