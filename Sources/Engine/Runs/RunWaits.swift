import CueSupport

/// Who waits for a run, and whom it waits for. Confined to the store's executor, but for `refusedSender`.
final class RunWaits {
  /// The run whose handler awaits this one, and this one's key in its `awaited`. They hold each other until this one ends.
  @exclusivity(unchecked) var awaiter: Run?
  var keyInAwaiter: Int = 0
  @exclusivity(unchecked) var awaited: Roster<Run> = Roster()
  /// The tasks that await its outcome, as keys of ``PendingWork/awaitedOutcomes``.
  var waitingTasks: [Int] = []
  /// Whether standard error has been told that such a wait may never end.
  var hasWarnedOfWait: Bool = false
  /// The run that this one shares, under the policy `join`.
  var leader: Run?
  @exclusivity(unchecked) var followers: RunList = RunList()
  /// The called-off run that tried to dispatch this one. It is set before the outcome, and read only after that.
  var refusedSender: Run?
  /// Where its answer goes, until it ends.
  var slot: ReplySlot?
  /// Set if its caller awaits an answer, rather than its outcome.
  var question: Question?
  /// Whether it goes on when its awaiter is called off, as an ancestor's action does that a child asked for.
  var isIndependent: Bool = false
}

extension Run {
  final func beAwaited(by awaiter: Run) {
    if awaiter.state.outlivesStore { state.outlivesStore = true }
    madeWaits.awaiter = awaiter
    madeWaits.keyInAwaiter = awaiter.madeWaits.awaited.add(self)
    takeOverReply(of: passedOnBy)
  }

  final func leaveAwaiter() {
    guard let waits else { return }
    _ = waits.awaiter.take()?.waits?.awaited.remove(waits.keyInAwaiter)
  }

  /// Makes this run's outcome that of `leader`.
  final func follow(_ leader: Run) {
    membership?.queue?.leaveToFollow(self)
    state.join()
    madeWaits.leader = leader
    leader.madeWaits.followers.append(self)
    if state.outlivesStore && !leader.state.outlivesStore { leader.reviewOutliving() }
    catchUpWithAnswer(of: leader)
  }

  /// Works out anew whether this run and those that it waits for outlive their store, after a change in who waits for it.
  ///
  /// Those that no longer do are called off if the store has gone.
  final func reviewOutliving() {
    var unvisited: [Run] = [self]
    var orphans: [Run] = []
    while let run = unvisited.popLast() {
      guard run.state.phase != .ended else { continue }
      let waiters: [Run] = (run.waits?.awaiter.map { [$0] } ?? []) + (run.waits?.followers.runs ?? [])
      let outlives: Bool = run.state.runsUntilFinished || waiters.contains { $0.state.outlivesStore }
      guard exchange(&run.state.outlivesStore, with: outlives) != outlives else { continue }
      unvisited += (run.waits?.awaited.members ?? []) + (run.waits?.leader.map { [$0] } ?? [])
      if !outlives && run.node?.status.isClosed == true { orphans.append(run) }
    }
    runtime.callOff(orphans, reason: runtime.isReleased ? .released : .removed)
  }

  /// Drops a run whose sender has lost its rights.
  final func turnAway(sentBy sender: Run) {
    madeWaits.refusedSender = sender
    retire(.dropped)
  }

  final func releaseWaiters(with outcome: ActionOutcome) {
    closeReply(with: signal.outcome ?? outcome)
    leaveAwaiter()
    while let task = waits?.waitingTasks.popLast() { runtime.pending.awaitedOutcomes[task] = nil }
    while let follower = waits?.followers.first { follower.retire(outcome) }
  }

  /// Waits for the outcome, from any thread. Cancelling the waiting task does nothing.
  final nonisolated(nonsending) func outcome() async -> ActionOutcome {
    guard let outcome = signal.outcome else { return await signal.remote.outcome.value() }
    if case .dropped = outcome { await waits?.refusedSender?.slowDown() }
    return outcome
  }

  /// Waits for the outcome as the run's caller, whose cancellation reaches it unless `awaiter` was called off.
  final nonisolated(nonsending) func outcomeForCaller(awaiter: Run?) async -> ActionOutcome {
    guard signal.outcome == nil else { return await outcome() }
    return await withTaskCancellationHandler {
      if awaiter == nil { await runtime.host.drive(until: RunToken(self)) }
      return await outcome()
    } onCancel: {
      if awaiter?.signal.isRevoked != true { cancelForCaller() }
    }
  }
}
