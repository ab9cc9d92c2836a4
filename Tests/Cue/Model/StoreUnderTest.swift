import Cue
import CueSupport
import CueTesting

/// The world in any of the three kinds of store.
@MainActor
enum StoreUnderTest {
  enum Kind: CaseIterable {
    case live, background, test
  }

  enum Listener {
    case events, log
  }

  /// An edit for the hook to make, and the promise that it sets when it has.
  typealias Request = (edit: World.Edit, done: Promise<Bool>)

  case live(Store<World, Job<World>>)
  case background(BackgroundStore<World, Job<World>>)
  case test(TestStore<World, Job<World>>)

  init(_ kind: Kind, requests: Broadcast<Request>, onError: @escaping @Sendable (StoreIssue) -> Void) {
    let interactor: WorldInteractor = WorldInteractor(requests: requests)
    switch kind {
    case .live: self = .live(Store(state: World(), interactor: interactor, onError: { onError($0) }))
    case .background: self = .background(BackgroundStore(state: World(), interactor: interactor, onError: onError))
    case .test: self = .test(TestStore(state: World(), interactor: interactor))
    }
  }

  /// The store that views and bindings use, if there is one.
  var onMainActor: Store<World, Job<World>>? {
    switch self {
    case .live(let store): store
    case .background: nil
    case .test(let test): test.store
    }
  }

  var events: Flow<Int, Never> {
    switch self {
    case .live(let store): store.emittedEvents(of: Int.self)
    case .background(let store): store.emittedEvents(of: Int.self)
    case .test(let test): test.store.emittedEvents(of: Int.self)
    }
  }

  func attach(_ listener: Listener) -> SubscriptionToken {
    switch (self, listener) {
    case (.live(let store), .events): store.storeEvents.sink { _ in }
    case (.live(let store), .log): store.enableLogging { _ in }
    case (.background(let store), .events): store.storeEvents.sink { _ in }
    case (.background(let store), .log): store.enableLogging { _ in }
    case (.test(let test), .events): test.store.storeEvents.sink { _ in }
    case (.test(let test), .log): test.store.enableLogging { _ in }
    }
  }

  @discardableResult
  func start(_ job: Job<World>) -> ActionTask {
    switch self {
    case .live(let store): store.start(job)
    case .background(let store): store.start(job)
    case .test(let test): test.start(job)
    }
  }

  func dispatch(_ job: Job<World>) async -> ActionOutcome {
    switch self {
    case .live(let store): await store.dispatch(job)
    case .background(let store): await store.dispatch(job)
    case .test(let test): await test.dispatch(job)
    }
  }

  func cancel(id: String) {
    switch self {
    case .live(let store): store.cancel(id: id)
    case .background(let store): store.cancel(id: id)
    case .test(let test): test.cancel(id: id)
    }
  }

  func cancelInChild(id: String) {
    if let store = onMainActor {
      store.childStore(\.child, action: Job<World.Pane>.self)?.cancel(id: id)
    } else {
      start(Job { $0.start(Job<World.Pane> { $0.cancel(id: id) }, to: \.child) })
    }
  }

  func cancelAll() {
    switch self {
    case .live(let store): store.cancelAll()
    case .background(let store): store.cancelAll()
    case .test(let test): test.cancelAll()
    }
  }

  func reset() {
    switch self {
    case .live(let store): store.reset(to: World())
    case .background(let store): store.reset(to: World())
    case .test(let test): test.reset(to: World())
    }
  }

  func setChild(_ child: World.Pane?) {
    if let store = onMainActor { store.child = child } else { start(Job { $0.child = child }) }
  }

  func bind(_ edit: World.Edit) {
    if let store = onMainActor { edit.bind(to: store) } else { start(Job { edit.write(through: $0) }) }
  }

  func setHook(isRunning: Bool) {
    if case .background(let store) = self {
      if isRunning { store.startHook(TestHook.first) } else { store.stopHook(TestHook.first) }
    } else if let store = onMainActor {
      if isRunning { store.startHook(TestHook.first) } else { store.stopHook(TestHook.first) }
    }
  }

  /// Adds an observer of `count` that writes `echo`. Off the main actor it can only send an action.
  func addEcho(_ echo: Move.Echo, ledger: Ledger) -> SubscriptionToken? {
    if case .background(let store) = self {
      return store.publisher.withCurrent.count.sink { count in
        store.start(Job { $0.echo = count + 10 })
        ledger.write { $0.hasPosted = true }
      }
    }
    guard let store = onMainActor else { return nil }
    return store.observe(\.count) { count in
      if echo == .byBinding { store.echo = count + 10 } else { store.start(Job { $0.echo = count + 10 }) }
    }
  }
}

private struct WorldInteractor: Interactor {
  let requests: Broadcast<StoreUnderTest.Request>

  var children: Children<World, Job<World>> {
    Child(\.child, Runner<World.Pane>())
      .sharing(\.user, as: \.user)
      .on(Int.self) { event, _ in Job { $0.emit(event) } }
  }

  func onAction(_ action: Job<World>, store: isolated Job<World>.Handle) async throws {
    try await action.body(store)
  }

  func onHook(_ hook: TestHook, store: isolated Job<World>.Handle) -> HookStream {
    guard hook == .first else { return .idle }
    return HookStream(requests) { request in
      request.edit.write(through: store)
      request.done.resolve(true)
    }
  }
}
