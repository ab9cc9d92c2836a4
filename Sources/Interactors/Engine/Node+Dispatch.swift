import CueSupport

extension Node {
  /// Takes in a dispatched run, and starts it now unless something must come first.
  ///
  /// - Parameter sender: The action or hook that dispatched it, if any.
  @usableFromInline
  package final func submit(_ run: Run, from sender: Run?, isAwaited: Bool) {
    if let sender, isFenced(sender) {
      if runtime.isRecording { recordFenced("dispatch of \(Dump.line(run.subject))", by: sender) }
      run.retire(.dropped)
      return runtime.catchUpIfNeeded()
    }
    accept(run, from: sender, isAwaited: isAwaited)
  }

  /// Takes in a run whose sender is known to have had the right to dispatch it.
  final func accept(_ run: Run, from sender: Run?, isAwaited: Bool) {
    // It may have been cancelled while it was in the mailbox.
    guard run.phase != .over else { return }
    register(run)
    if hasSlots || run.isErrand { enterSlot(run) }
    run.isSheltered = run.runsUntilFinished
    if let sender {
      run.hookRound = sender.hookRound
      if isAwaited {
        if sender.isSheltered { run.isSheltered = true }
        run.madeExtras.awaiter = sender
        run.madeExtras.awaiterKey = sender.madeExtras.awaited.add(run)
      }
    } else if runtime.isDelivering {
      run.hookRound = runtime.agenda.hookRound
    }
    if runtime.isRecording { introduce(run, sentBy: sender) }
    if isClosed && !(sender != nil && run.isSheltered) {
      run.retire(.dropped)
    } else if runtime.canStartNow || (sender?.passesOn(run) == true && runtime.canOvertake) {
      admit(run)
    } else {
      return runtime.scheduleStart { self.admit(run) }
    }
    runtime.catchUpIfNeeded()
  }

  /// Submits a run for a caller who waits for it.
  @usableFromInline
  package final nonisolated(nonsending) func submitAndWait(_ run: Run, from sender: Run?) async -> ActionOutcome {
    run.noteCallersCancellation()
    submit(run, from: sender, isAwaited: true)
    return await run.outcomeForCaller(awaiter: sender)
  }

  /// Takes in a run that its caller will run in its own task. Returns false if it has to be submitted instead.
  @usableFromInline
  final func beginInCallersTask(_ run: Run) -> Bool {
    guard runtime.canStartNow, !runtime.needsDriving, !isClosed, extras?.attachment == nil else { return false }
    register(run)
    run.borrowsTask = true
    run.phase = .running
    if runtime.isRecording {
      introduce(run, sentBy: nil)
      recordStart(of: run)
    }
    return true
  }

  /// Ends a run whose handler has returned. Returns false, with nothing done, if that takes `finish`.
  @usableFromInline
  final func finishPlainly(_ run: Run) -> Bool {
    guard run.hasNothingToWrapUp else { return false }
    run.retire(.finished)
    runtime.catchUpIfNeeded()
    return true
  }

  /// Ends a run whose handler has returned or thrown.
  @usableFromInline
  final func finish(_ run: Run, outcome: ActionOutcome) -> ActionOutcome {
    if case .finished = outcome, finishPlainly(run) { return outcome }
    // What an observer of a clean-up or the error handler dispatches must find the run's place free.
    runtime.holdingStarts { wrapUp(run, outcome: outcome) }
    return run.result
  }

  private final func wrapUp(_ run: Run, outcome: ActionOutcome) {
    if run.isLive { run.flushPosts() }
    if run.isLive {
      run.extras?.cleanUps.removeAll(where: \.isForCancelOnly)
      run.runCleanUps(includingCancelOnly: false)
    }
    if case .failed(let error) = outcome, run.extras?.hasPassedOnFailure != true {
      runtime.report(error, from: describe(run))
    }
    if run.isRevoked { runtime.callOff([run], reason: .cancelled) } else { run.retire(outcome) }
    run.extras?.privateCopy = nil
  }

  /// Starts a run that has waited for its place.
  final func launchFromQueue(_ run: Run) {
    guard run.phase == .admitted else { return }
    if run.isCallerCancelled && !run.runsUntilFinished { run.revoke() }
    launch(run)
  }

  final func launch(_ run: Run) {
    if runtime.isRecording && run.isLive { recordStart(of: run) }
    guard run.isLive else { return runtime.callOff([run], reason: .cancelled) }
    run.phase = .running
    runtime.nesting += 1
    let task: Task<Void, Never> = startTask(self, run)
    runtime.nesting -= 1
    if run.phase == .running {
      run.task = task
      noteAge(of: run)
    } else if run.isRevoked {
      task.cancel()
    }
  }

  /// Applies the run's policy to whatever holds its identifier.
  private final func admit(_ run: Run) {
    guard run.phase == .arriving else { return }
    guard !run.isGate, let place = run.place, let slot = place.slot else { return launch(run) }
    // One that another thread has cancelled since dispatching it still replaces those before it.
    if run.isRevoked && place.rule != .latest { return launch(run) }
    let isHeld: Bool = slot.holders.count + slot.queue.count > 0
    switch place.rule {
    case .latest where isHeld || slot.arriving.first?.isGate == true:
      let others: [Run] = slot.holders.runs + slot.queue.runs + slot.gates(olderThan: run)
      hold(slot, for: run)
      // Starts that the clean-ups cause come after this one, which was dispatched before them.
      runtime.holdingStarts(thenFirst: { if run.phase == .admitted { self.launch(run) } }) {
        runtime.callOff(others, reason: .superseded, sparing: run)
      }
    case .drop where isHeld:
      run.retire(.dropped)
    case .join:
      join(run, in: slot)
    case .limit(let count) where count < 1:
      refuse(run, StoreMisuse.emptyLimit(count))
    case .limit(let count) where slot.holders.count >= count || slot.queue.count > 0:
      slot.arriving.remove(run)
      slot.queue.append(run)
      run.phase = .queued
      noteWaiting(run)
    default:
      hold(slot, for: run)
      launch(run)
    }
  }

  private final func hold(_ slot: Slot, for run: Run) {
    slot.arriving.remove(run)
    slot.holders.append(run)
    run.phase = .admitted
  }

  /// Every caller, the first included, follows a run that belongs to none of them.
  private final func join(_ run: Run, in slot: Slot) {
    let existing: Run? = slot.holders.runs.last { !$0.isRevoked }
    let leader: Run = existing ?? run.makeTwin()
    if existing == nil {
      register(leader)
      enterSlot(leader)
      leader.isSheltered = run.isSheltered
      leader.hookRound = run.hookRound
      if runtime.isRecording { introduce(leader, sentBy: run.extras?.awaiter) }
      hold(slot, for: leader)
    }
    if run.isSheltered { leader.isSheltered = true }
    slot.arriving.remove(run)
    run.place?.slot = nil
    run.phase = .joined
    run.madeExtras.leader = leader
    leader.madeExtras.followers.append(run)
    if existing == nil { launch(leader) } else { noteWaiting(run) }
  }

  private final func noteWaiting(_ run: Run) {
    noteAge(of: run)
    if run.holdsOthersUp && run.canNeverEnd { refuse(run, StoreMisuse.awaitsOwnIdentifier) }
  }

  private final func refuse(_ run: Run, _ misuse: StoreMisuse) {
    run.retire(.failed(misuse))
    runtime.report(misuse, from: describe(run))
  }

  /// The clock is read only for runs that outlast their first stretch, as it costs as much as a short action.
  private final func noteAge(of run: Run) {
    if run.extras?.dispatchedAt == nil { run.madeExtras.dispatchedAt = runtime.timekeeper.elapsed }
  }
}
