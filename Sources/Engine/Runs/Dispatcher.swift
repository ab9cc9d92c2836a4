import CueSupport

/// Takes a node's runs from their dispatch to the end of their first stretch.
struct Dispatcher {
  let node: Node

  private var runtime: Runtime { node.runtime }

  /// - Parameter sender: The action or hook that dispatched the run, if any.
  @inline(__always)
  func submit(_ run: Run, from sender: Run?, isAwaited: Bool) {
    if let sender, !Fence(node: node).allows("dispatch of \(Dump.line(run.subject))", by: sender) {
      return run.turnAway(sentBy: sender)
    }
    accept(run, from: sender, isAwaited: isAwaited)
  }

  /// Takes in a run whose sender is known to have had the right to dispatch it.
  @inline(__always)
  func accept(_ run: Run, from sender: Run?, isAwaited: Bool) {
    // It may have been cancelled while it was in the mailbox.
    guard run.state.phase != .ended else { return }
    register(run)
    if let sender {
      run.noteSender(sender)
      run.feedbackRound = sender.feedbackRound
      if isAwaited { run.beAwaited(by: sender) }
    } else if runtime.drain.isInsideObserver {
      run.feedbackRound = runtime.pending.feedbackRound
    }
    if runtime.isRecording { Recorder(node: node).introduce(run, sentBy: sender) }
    if node.status.isClosed && !(sender != nil && run.state.outlivesStore) {
      run.retire(.dropped)
    } else if runtime.canStartNow || isPassedOnByMiddleware(run, sender: sender) {
      applyPolicy(to: run)
    } else {
      runtime.scheduleStart { applyPolicy(to: run) }
    }
  }

  /// Starts a run that has waited for its identifier.
  func launchFromQueue(_ run: Run) {
    guard run.state.phase == .admitted else { return }
    if run.signal.isCancelledByCaller && !run.state.runsUntilFinished { run.signal.revoke() }
    launch(run)
  }

  /// Calls `startTask`, which runs the handler up to its first suspension.
  @inline(__always)
  func runFirstStretch(of run: Run, _ startTask: () -> Task<Void, Never>) {
    runtime.drain.willLaunch()
    let task: Task<Void, Never> =
      runtime.replySenders.hasOpenReplies ? runtime.replySenders.identifying(run, startTask) : startTask()
    runtime.drain.didLaunch()
    // No write was open before, so any that is now has suspended.
    if runtime.writes.hasOpenChanges { runtime.setAsideOpenChanges() }
    if run.state.phase == .running {
      run.task = task
      if run.kind != .hook { noteAge(of: run) }
    } else if run.signal.isRevoked {
      task.cancel()
    }
  }

  @inline(__always)
  private func register(_ run: Run) {
    run.serial = runtime.nextSerial()
    run.node = node
    node.runs.add(run)
    guard node.keyedTasks != nil || run.kind == .effect else { return }
    if node.keyedTasks == nil { node.keyedTasks = KeyedTasks(readingActionsWith: nil) }
    node.keyedTasks?.add(run)
    run.state.outlivesStore = run.state.runsUntilFinished
  }

  /// The middleware has waited its turn, so its action need not wait again.
  private func isPassedOnByMiddleware(_ run: Run, sender: Run?) -> Bool {
    sender?.kind == .middlewareChain && run.kind != .middlewareChain && sender?.node === node
      && !runtime.writes.isOpen && runtime.drain.canStartOutOfTurn
  }

  @inline(__always)
  private func applyPolicy(to run: Run) {
    guard run.state.phase == .arriving else { return }
    guard run.kind != .middlewareChain, let queue = run.membership?.queue else { return launch(run) }
    applyPolicy(to: run, in: queue)
  }

  private func applyPolicy(to run: Run, in queue: KeyQueue) {
    switch queue.admission(of: run) {
    case .start:
      queue.hold(for: run)
      launch(run)
    case .supersede(let others):
      queue.hold(for: run)
      // Starts that the clean-ups cause come after this one, which was dispatched before them.
      runtime.withActionStartsDeferred { runtime.callOff(others, reason: .superseded, sparing: run) }
      if run.state.phase == .admitted { launch(run) }
    case .wait:
      queue.enqueue(run)
      noteWaiting(run)
    case .join(let leader?):
      run.follow(leader)
      noteWaiting(run)
    case .join(nil):
      startSharedRun(for: run, in: queue)
    case .drop:
      run.retire(.dropped)
    case .callOff:
      runtime.callOff([run], reason: .cancelled)
    case .refuse(let misuse):
      refuse(run, misuse)
    }
  }

  /// Every caller, the first included, follows a run that belongs to none of them.
  private func startSharedRun(for caller: Run, in queue: KeyQueue) {
    let leader: Run = caller.makeTwin()
    register(leader)
    leader.feedbackRound = caller.feedbackRound
    if let sender = caller.waits?.awaiter { leader.noteSender(sender) }
    if runtime.isRecording { Recorder(node: node).introduce(leader, sentBy: caller.waits?.awaiter) }
    queue.hold(for: leader)
    leader.takeOverReply(of: caller)
    caller.follow(leader)
    launch(leader)
  }

  @inline(__always)
  private func launch(_ run: Run) {
    if runtime.isRecording && run.signal.isLive { Recorder(node: node).recordStart(of: run) }
    guard run.signal.isLive else {
      runtime.callOff([run], reason: .cancelled)
      return
    }
    run.state.start()
    runFirstStretch(of: run) { node.startTask(Engine(node), RunToken(run)) }
  }

  private func noteWaiting(_ run: Run) {
    noteAge(of: run)
    if runtime.replySenders.hasOpenReplies { runtime.announceAnswers() }
    if run.isDeadlocked { refuse(run, StoreMisuse.awaitsOwnIdentifier) }
  }

  func refuse(_ run: Run, _ misuse: StoreMisuse) {
    run.retire(.failed(misuse))
    runtime.report(misuse, from: Recorder(node: node).describe(run))
  }

  /// The clock is read only for runs that outlast their first stretch, as it costs as much as a short action.
  private func noteAge(of run: Run) {
    if run.trace?.dispatchedAt == nil { run.madeTrace.dispatchedAt = runtime.timekeeper.elapsed }
  }
}
