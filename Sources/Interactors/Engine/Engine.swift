import CueHooks
import CueObservation

/// A node that knows its action type too. Every kind of store is a thin front for one.
@usableFromInline
package class Engine<State: Sendable, Action: Sendable>: StateNode<State>, @unchecked Sendable {
  @usableFromInline final let slots: SlotTable<Action>? = .make()
  @usableFromInline final let middleware: [any Middleware<State, Action>]

  init(state: consuming State, middleware: [any Middleware<State, Action>], runtime: Runtime) {
    self.middleware = middleware
    super.init(state: state, runtime: runtime)
  }

  /// Makes an engine whose children and hooks have yet to be brought to life by ``activate()``.
  package static func make(
    state: consuming State, interactor: some Interactor<State, Action>, runtime: Runtime
  ) -> Engine {
    InteractorEngine(state: state, interactor: interactor, runtime: runtime)
  }

  @usableFromInline
  func handle(_ action: Action, store: isolated MutatingStore<State, Action>) async throws {}

  final override var hasMiddleware: Bool { !middleware.isEmpty }

  /// Makes a run that has yet to be submitted. It may be called from any thread.
  package final func makeRun(_ action: Action, site: CallSite, bypassingMiddleware: Bool = false) -> Run {
    let run: Run = ActionRun(action, runtime: runtime, site: site)
    run.isGate = hasMiddleware && !bypassingMiddleware
    return run
  }

  package final func start(_ action: Action, site: CallSite, from sender: Run? = nil) -> ActionTask {
    let run: Run = makeRun(action, site: site)
    submit(run, from: sender)
    return ActionTask(run)
  }

  /// Dispatches from any thread, through the mailbox.
  package final func post(_ action: Action, site: CallSite) -> ActionTask {
    let run: Run = makeRun(action, site: site)
    runtime.post { self.submit(run) }
    return ActionTask(run)
  }

  /// A handle for an awaited action to run in its caller's task, or `nil` if it needs a task of its own.
  @inlinable @inline(__always)
  package final func beginInCallersTask(_ action: Action, site: CallSite) -> MutatingStore<State, Action>? {
    guard middleware.isEmpty, slots?.isPlain(action) ?? true else { return nil }
    let run: Run = ActionRun(action, runtime: runtime, site: site)
    return beginInCallersTask(run) ? MutatingStore(engine: self, run: run) : nil
  }

  package final func cancel(id: some Hashable & Sendable) {
    guard let slot = slots?.slot(for: id) else { return }
    runtime.callOff(slot.runs, reason: .cancelled)
  }

  package final func reset(to state: State, sparing spared: Run?) {
    guard !isClosed else { return }
    runtime.outsideWrites { [self] in
      runtime.holdingStarts {
        let hooks: [HookRecord] = clearForReset(sparing: spared)
        assign(state, to: \.self, by: .store(.reset))
        for hook in hooks where hook.isSuspended { hook.start() }
      }
    }
  }

  final override func enterSlot(_ run: Run) {
    slots?.enter(run, for: unsafeDowncast(run, to: ActionRun<Action>.self).action)
  }

  final override func startTask(for run: Run) -> Task<Void, Never>? {
    let name: String? = runtime.isRecording ? run.extras?.author?.name : nil
    return runtime.host.start(run, name: name, operation: MutatingStore(engine: self, run: run).operation)
  }
}

private final class InteractorEngine<Logic: Interactor>: Engine<Logic.State, Logic.Action>, @unchecked Sendable {
  private let interactor: Logic

  init(state: consuming Logic.State, interactor: Logic, runtime: Runtime) {
    self.interactor = interactor
    super.init(state: state, middleware: interactor.middlewareChain, runtime: runtime)
  }

  override func handle(_ action: Logic.Action, store: isolated MutatingStore<Logic.State, Logic.Action>) async throws {
    try await interactor.onAction(action, store: store)
  }

  override func activate() {
    if runtime.isRecording { isConnected.store(true, ordering: .relaxed) }
    let children: [ChildDeclaration<Logic.State, Logic.Action>] = interactor.children.declarations
    guard !children.isEmpty || !Logic.Hook.allCases.isEmpty else { return }
    runtime.holdingStarts {
      madeExtras.hooks = Logic.Hook.allCases.map { hook in
        makeHook(hook) { [interactor] store in interactor.onHook(hook, store: store) }
      }
      if !children.isEmpty { isConnected.store(true, ordering: .relaxed) }
      madeExtras.links = children.map { $0.makeLink(self) }
      for link in madeExtras.links { link.activate() }
      for hook in madeExtras.hooks { hook.start() }
    }
  }
}
