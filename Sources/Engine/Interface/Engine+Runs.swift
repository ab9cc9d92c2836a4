// Dispatching, cancelling and ending runs. A `caller` or `sender` of `nil` is someone outside the store.
extension Engine {
  /// Makes the run of an action that has yet to be submitted. It may be called from any thread.
  @inlinable @inline(__always)
  package func makeRun<Action: Sendable>(_ action: Action, site: CallSite) -> RunToken {
    makeRun(action, kind: node.interceptsActions ? .middlewareChain : .action, site: site)
  }

  /// The same for a run of any kind. An effect's payload must be a ``CancellableAction``, of one type for each store.
  @inlinable @inline(__always)
  package func makeRun<Payload: Sendable>(_ payload: Payload, kind: RunKind, site: CallSite) -> RunToken {
    RunToken(PayloadRun(payload, kind: kind, runtime: node.runtime, site: site))
  }

  /// Takes in a run, and starts it now unless something must come first.
  ///
  /// - Parameter isAwaited: Whether the current task will wait for it, and so hands its cancellation on.
  @usableFromInline
  package func submit(_ token: RunToken, from sender: RunToken?, isAwaited: Bool) {
    if isAwaited { token.run.signal.inheritCancellation() }
    node.enter(readingMail: sender == nil) {
      Dispatcher(node: node).submit(token.run, from: sender?.run, isAwaited: isAwaited)
    }
  }

  @inlinable @inline(__always)
  package func start<Action: Sendable>(_ action: Action, site: CallSite, from sender: RunToken?) -> ActionTask {
    let token: RunToken = makeRun(action, site: site)
    submit(token, from: sender, isAwaited: false)
    return ActionTask(token, startedBy: sender)
  }

  /// Submits a run, and waits for its outcome. The two commonest `dispatch` methods spell this out, which spares them two hops.
  package nonisolated(nonsending) func submitAndWait(_ token: RunToken, from sender: RunToken?) async -> ActionOutcome {
    submit(token, from: sender, isAwaited: true)
    return await token.outcomeForCaller(awaiter: sender)
  }

  /// Dispatches from any thread, through the mailbox.
  package func post<Action: Sendable>(action: Action, site: CallSite) -> ActionTask {
    let token: RunToken = makeRun(action, site: site)
    post { submit(token, from: nil, isAwaited: false) }
    return ActionTask(token)
  }

  /// Submits a run from any thread, here or to a child, and waits for its outcome.
  @usableFromInline
  package nonisolated(nonsending) func postAndWait(_ token: RunToken, to address: ChildAddress?) async -> ActionOutcome
  {
    postAwaited(token, to: address, isolation: #isolation)
    return token.hasFinishedPlainly ? .finished : await token.outcomeForCaller()
  }

  /// Posts a run that the current task will wait for, and so hands its cancellation on to.
  func postAwaited(_ token: RunToken, to address: ChildAddress?, isolation: (any Actor)?) {
    token.run.signal.inheritCancellation()
    host.lendingThread(of: isolation) {
      if let address { post(token, to: address) } else { post { submit(token, from: nil, isAwaited: false) } }
    }
  }

  /// Ends a run whose handler has returned or thrown. A failure goes to the error handler unless it `isReported`.
  @usableFromInline
  package func finish(_ token: RunToken, outcome: ActionOutcome, isReported: Bool = false) {
    node.enter { token.run.finish(outcome, isReported: isReported, in: node) }
  }

  /// Calls off the actions, running or queued, that have this identifier.
  package func cancel(id: some Hashable & Sendable, by caller: RunToken?) {
    node.enter(readingMail: caller == nil) {
      guard let queue = node.keyedTasks?.actions?.queue(for: id) else { return }
      node.runtime.callOff(queue.runs, reason: .cancelled)
    }
  }

  /// Calls off every action of this store and its children, other than `caller`.
  package func cancelAll(by caller: RunToken?) {
    node.enter(readingMail: caller == nil) {
      _ = node.runtime.callOff(node.runsInSubtree, reason: .cancelled, sparing: caller?.run)
    }
  }

  /// Calls off the actions that events know by these ids, if they are still in flight.
  package func callOffActions(ids: Set<Int>) {
    guard !ids.isEmpty else { return }
    node.enter {
      _ = node.runtime.callOff(node.root.runsInSubtree.filter { ids.contains($0.serial) }, reason: .undone)
    }
  }

  package func callOff(_ tokens: [RunToken], reason: CallOffReason, sparing spared: RunToken? = nil) {
    node.enter { _ = node.runtime.callOff(tokens.map(\.run), reason: reason, sparing: spared?.run) }
  }

  /// The effects that have this identifier, the running one first.
  package func effects(id: some Hashable & Sendable) -> [RunToken] {
    node.keyedTasks?.effects?.queue(for: id)?.runs.map(RunToken.init) ?? []
  }

  /// The effect that holds this identifier, however many are queued behind it.
  package func runningEffect(id: some Hashable & Sendable) -> RunToken? {
    node.keyedTasks?.effects?.queue(for: id)?.holders.first.map(RunToken.init)
  }

  /// Frees a running run's identifier for the next.
  package func releaseIdentifier(of token: RunToken) {
    node.enter { token.run.leaveKeyQueue() }
  }

  // MARK: The fence

  /// Whether the run still has its rights. If not, the log hears that `request` was refused.
  package func allows(_ request: StaticString?, by token: RunToken) -> Bool {
    node.enter { Fence(node: node).allows(request.map { "\($0)" }, by: token.run) }
  }

  /// Has `cleanUp` change the state once, when the run ends or is called off.
  @inlinable
  package func addCleanUp<State>(to token: RunToken, isForCancelOnly: Bool, _ cleanUp: @escaping (inout State) -> Void)
  {
    addCleanUp(to: token, isForCancelOnly: isForCancelOnly, writing: { updateState(by: $0, cleanUp) })
  }

  @usableFromInline
  func addCleanUp(to token: RunToken, isForCancelOnly: Bool, writing write: @escaping (Accessor) -> Void) {
    let run: Run = token.run
    guard run.state.phase == .running, run.privateCopy == nil else {
      // Too late to reach the state, but it may have something else to undo.
      guard !allows(nil, by: token), run.signal.isRevoked else { return }
      return outsideWrites { write(.handle(token)) }
    }
    run.cleanUps.add(isForCancelOnly: isForCancelOnly, write)
  }

  /// Changes the state for a run, from any thread: in order, and by the time that the run ends.
  package func post<State>(change: @escaping @Sendable (inout State) -> Void, by token: RunToken) {
    let remote: RunSignal.Remote = token.run.signal.remote
    remote.posts.withLock { $0.append(Work { updateState(by: .handle(token), change) }) }
    post { remote.posts.withLock { $0.popFirst() }?.run() }
  }

  // MARK: Runs of hooks

  /// Makes a run that has its rights from now until it is called off. `subject` names it in logs and reports.
  package func beginHookRun(_ subject: any Sendable) -> RunToken {
    let token: RunToken = makeRun(subject, kind: .hook, site: CallSite("", 0))
    token.run.node = node
    token.run.serial = node.runtime.nextSerial()
    token.run.state.start()
    return token
  }

  /// Starts a hook's task as soon as the store is free to.
  package func scheduleTask(for token: RunToken, _ startTask: @escaping () -> Task<Void, Never>) {
    node.enter {
      node.runtime.scheduleStart {
        if token.isLive { Dispatcher(node: node).runFirstStretch(of: token.run, startTask) }
      }
    }
  }

  /// Runs the `finally` clean-ups above the first `kept`, and drops the `onCancel` ones among them.
  package func runCleanUps(of token: RunToken, keeping kept: Int) {
    guard token.cleanUpCount > kept else { return }
    node.enter { token.run.runCleanUps(includingCancelOnly: false, keeping: kept) }
  }

  /// How many times hooks have fed each other to get to the write that is being announced.
  package var feedbackRound: Int { node.runtime.pending.feedbackRound }
}
