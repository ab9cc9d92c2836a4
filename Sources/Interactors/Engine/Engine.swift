/// A node that knows its action type too. Every kind of store is a thin front for one.
@usableFromInline
package class Engine<State: Sendable, Action: Sendable>: StateNode<State>, @unchecked Sendable {
  @usableFromInline
  package typealias Handler = (Action, isolated MutatingStore<State, Action>) async throws -> Void

  /// The ways into the interactor.
  @usableFromInline
  struct Entries {
    let handler: Handler
    let startTask: (Node, Run) -> Task<Void, Never>

    @usableFromInline
    init(handler: @escaping Handler, startTask: @escaping (Node, Run) -> Task<Void, Never>) {
      self.handler = handler
      self.startTask = startTask
    }
  }

  @usableFromInline package final let handler: Handler
  @usableFromInline final let slots: SlotTable<Action>? = .make()
  /// The last run that borrowed its caller's task, kept for the next: that saves a fifth of such an action's cost.
  @usableFromInline @exclusivity(unchecked) final var spareRun: Run?
  final let middleware: [any Middleware<State, Action>]

  init(
    state: UnsafeMutablePointer<State>, middleware: [any Middleware<State, Action>], runtime: Runtime, entries: Entries
  ) {
    self.middleware = middleware
    handler = entries.handler
    super.init(state: state, runtime: runtime)
    startTask = entries.startTask
    hasSlots = slots != nil
    hasMiddleware = !middleware.isEmpty
  }

  /// Makes a run that has yet to be submitted. It may be called from any thread.
  @inlinable
  package final func makeRun(_ action: Action, site: CallSite) -> Run {
    let run: Run = ActionRun(action, runtime: runtime, site: site)
    run.isGate = hasMiddleware
    return run
  }

  @inlinable
  package final func start(_ action: Action, site: CallSite, from sender: Run?) -> ActionTask {
    let run: Run = makeRun(action, site: site)
    submit(run, from: sender, isAwaited: false)
    return ActionTask(run)
  }

  /// Dispatches from any thread, through the mailbox.
  package final func post(_ action: Action, site: CallSite) -> ActionTask {
    let run: Run = makeRun(action, site: site)
    runtime.post { self.submit(run, from: nil, isAwaited: false) }
    return ActionTask(run)
  }

  /// A run for an awaited action in its caller's task, or `nil` if it needs a task of its own.
  @inlinable @inline(__always)
  package final func beginInCallersTask(_ action: Action, site: CallSite) -> Run? {
    guard !hasMiddleware, slots?.isPlain(action) ?? true else { return nil }
    let run: Run = spareRun.take() ?? ActionRun(action, runtime: runtime, site: site)
    unsafeDowncast(run, to: ActionRun<Action>.self).storedAction = action
    run.site = site
    return beginInCallersTask(run) ? run : nil
  }

  @inlinable @inline(__always)
  package final func makeHandle(for run: Run) -> MutatingStore<State, Action> { MutatingStore(engine: self, run: run) }

  @inlinable @inline(__always)
  package final func finishInCallersTask(_ run: consuming Run, throwing error: (any Error)?) -> ActionOutcome {
    let outcome: ActionOutcome = finish(run, throwing: error)
    if isKnownUniquelyReferenced(&run) && run.renew() {
      unsafeDowncast(run, to: ActionRun<Action>.self).storedAction = nil
      spareRun = consume run
    }
    return outcome
  }

  @inlinable @inline(__always)
  package final func finish(_ run: Run, throwing error: (any Error)?) -> ActionOutcome {
    if error == nil && finishPlainly(run) { return .finished }
    return finish(run, outcome: error.map(ActionOutcome.init) ?? .finished)
  }

  package final func cancel(id: some Hashable & Sendable) {
    guard let slot = slots?.slot(for: id) else { return }
    runtime.callOff(slot.runs, reason: .cancelled)
  }

  package final func reset(to state: State, sparing spared: Run?) {
    guard !isClosed else { return }
    runtime.outsideWrites { [self] in
      runtime.holdingStarts {
        let hooks: [HookRecord] = fencingObservers { clearForReset(sparing: spared) }
        assignState(state, by: .store(.reset))
        // A child in a field may have been given the state that it had, and has lost its own children all the same.
        runtime.committingOnce { for node in subtree { for link in node.extras?.links ?? [] { link.activate() } } }
        for hook in hooks where hook.isSuspended { hook.start() }
      }
    }
  }

  final override func enterSlot(_ run: Run) {
    if run.isErrand {
      errands.slots?.enter(run, for: unsafeDowncast(run, to: ActionRun<Errand<State, Action>>.self).action)
    } else {
      slots?.enter(run, for: unsafeDowncast(run, to: ActionRun<Action>.self).action)
    }
  }
}
