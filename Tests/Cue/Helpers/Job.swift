import Cue
import CueTesting

/// A state with a little of everything.
struct Model: Equatable, Sendable {
  var count: Int = 0
  var text: String = ""
  var items: [Int] = []
  var isLoading: Bool = false
  var log: [String] = []

  var isEven: Bool { count.isMultiple(of: 2) }
}

/// An action that carries its own handler, so that a test reads top to bottom.
struct Job<State: Sendable>: CancellableAction, CustomReflectable {
  typealias Handle = MutatingStore<State, Job>

  let name: String
  let cancelIdentifier: String?
  let concurrencyPolicy: ConcurrencyPolicy
  let runsUntilFinished: Bool
  let body: @Sendable (isolated Handle) async throws -> Void

  init(
    _ name: String = "job", id: String? = nil, policy: ConcurrencyPolicy = .latest, untilFinished: Bool = false,
    body: @escaping @Sendable (isolated Handle) async throws -> Void
  ) {
    (self.name, cancelIdentifier, concurrencyPolicy, runsUntilFinished) = (name, id, policy, untilFinished)
    self.body = body
  }

  var customMirror: Mirror { Mirror(self, unlabeledChildren: [name], displayStyle: .struct) }
}

enum TestHook: CaseIterable {
  case first, second
}

struct Runner<State: Sendable>: Interactor {
  func onAction(_ action: Job<State>, store: isolated Job<State>.Handle) async throws {
    try await action.body(store)
  }
}

struct HookedRunner<State: Sendable>: Interactor {
  typealias Describe = @Sendable (isolated Job<State>.Handle) -> HookStream

  let first: Describe
  let second: Describe

  init(_ first: @escaping Describe, second: @escaping Describe = { _ in .idle }) {
    (self.first, self.second) = (first, second)
  }

  func onAction(_ action: Job<State>, store: isolated Job<State>.Handle) async throws {
    try await action.body(store)
  }

  func onHook(_ hook: TestHook, store: isolated Job<State>.Handle) -> HookStream {
    hook == .first ? first(store) : second(store)
  }
}

typealias ModelJob = Job<Model>
typealias ModelStore = Store<Model, ModelJob>
typealias ModelTestStore = TestStore<Model, ModelJob>

@MainActor
func makeTestStore(_ state: Model = Model(), clock: VirtualClock = VirtualClock()) -> ModelTestStore {
  TestStore(state: state, interactor: Runner(), clock: clock)
}

@MainActor
func makeTestStore(
  _ state: Model = Model(), hook: @escaping HookedRunner<Model>.Describe,
  second: @escaping HookedRunner<Model>.Describe = { _ in .idle }
) -> ModelTestStore {
  TestStore(state: state, interactor: HookedRunner(hook, second: second))
}

/// A live store that starts tasks with `Task.immediate` or, as below OS 26, without.
@MainActor
func makeStore(_ state: Model = Model(), immediate: Bool = true, issues: Recorder<String>? = nil) -> ModelStore {
  let environment: Environment = Environment(
    host: MainHost(usesImmediateTasks: immediate), clock: ContinuousClock(),
    onError: { issues?.add($0.description) })
  return Store(root: Engine(state: state, setup: FeatureSetup(Runner<Model>()), environment: environment)) { _ in }
}
