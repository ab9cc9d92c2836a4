extension MutatingStore {
  /// Runs another action and waits for it. It is called off with this one, unless it runs until finished.
  @discardableResult
  public func dispatch(_ action: Action, fileID: StaticString = #fileID, line: UInt = #line) async -> ActionOutcome {
    await engine.submitAndWait(engine.makeRun(action, site: CallSite(fileID, line)), from: run)
  }

  /// Starts another action, which from then on is independent of this one.
  @discardableResult
  public func start(_ action: Action, fileID: StaticString = #fileID, line: UInt = #line) -> ActionTask {
    engine.start(action, site: CallSite(fileID, line), from: run)
  }

  /// Calls off the actions, running or queued, that have this identifier.
  public func cancel(id: some Hashable & Sendable) {
    if isAllowed("cancel(id:)") { engine.cancel(id: id) }
  }

  /// Calls off every other action of this store and its children. Hooks go on.
  public func cancelAll() {
    if isAllowed("cancelAll()") { engine.cancelAll(sparing: run) }
  }

  /// Calls off every other action, replaces the state once their clean-ups have run, and starts the hooks again.
  public func reset(to state: State) {
    if isAllowed("reset(to:)") {
      engine.reset(to: state, sparing: run)
    } else {
      self.state = state
    }
  }

  /// Sends a one-off event, such as a toast, to `Store.emittedEvents(of:)` and to a parent that listens for its type.
  ///
  /// If no one listens, the latest 64 of each type wait for the first who does.
  public func emit<Event: Sendable>(_ event: Event) {
    if isAllowed("emit(_:)") { engine.emit(event, by: run) }
  }

  /// Whether the handle still has its rights. If not, the log hears what was refused.
  func isAllowed(_ request: StaticString) -> Bool {
    guard engine.isFenced(run) else { return true }
    if runtime.isRecording { engine.recordFenced("\(request)", by: run) }
    runtime.catchUpIfNeeded()
    return false
  }
}

extension MutatingStore where Action: CancellableAction {
  /// Calls off the actions, running or queued, that have this identifier.
  public func cancel(id: Action.CancelIdentifier) {
    if isAllowed("cancel(id:)") { engine.cancel(id: id) }
  }

  /// Calls off the actions that have `action`'s identifier.
  public func cancel(_ action: Action) {
    if let id = action.cancelIdentifier { cancel(id: id) }
  }
}

extension MutatingStore {
  @usableFromInline
  func startThroughHost() -> Task<Void, Never> {
    runtime.host.start(run, operation: inheritingIsolation { await self.perform() })
  }

  /// Runs an action, a hook, a middleware chain or an errand.
  private func perform() async {
    if let run = run as? HookRun { return await run.consume(on: self) }
    if run.isCallerCancelled && !run.runsUntilFinished { withUnsafeCurrentTask { $0?.cancel() } }
    var outcome: ActionOutcome = .finished
    do {
      if run.isErrand {
        try await unsafeDowncast(run, to: ActionRun<Errand<State, Action>>.self).action.body(self)
      } else if run.isGate {
        outcome = await intercept(unsafeDowncast(run, to: ActionRun<Action>.self).action, from: 0)
      } else {
        try await engine.handler(unsafeDowncast(run, to: ActionRun<Action>.self).action, self)
      }
    } catch {
      outcome = ActionOutcome(error)
    }
    _ = engine.finish(run, outcome: outcome)
  }
}

extension ActionOutcome {
  @usableFromInline
  init(_ error: any Error) {
    self = error.isCancellation ? .cancelled : .failed(error)
  }
}
