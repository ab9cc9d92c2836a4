import CueSupport

// Finding runs that wait for each other.
extension Run {
  /// The runs that must make progress for this one to end.
  final var blockers: [Run] {
    switch state.phase {
    case .running: (waits?.awaited.members ?? []) + (awaitedOutcome.map { [$0] } ?? [])
    case .queued: membership?.queue?.holders.runs ?? []
    case .joined: waits?.leader.map { [$0] } ?? []
    case .arriving, .admitted, .ended: []
    }
  }

  /// The started run that this one's own task is waiting for.
  private final var awaitedOutcome: Run? { task.flatMap { runtime.existingPending?.awaitedOutcomes[$0.hashValue] } }

  /// This run and all that it is waiting for.
  final var withBlockers: [Run] {
    var runs: [Run] = [self]
    var seen: Set<ObjectIdentifier> = [ObjectIdentifier(self)]
    var visited: Int = 0
    while visited < runs.count {
      runs += runs[visited].blockers.filter { seen.insert(ObjectIdentifier($0)).inserted }
      visited += 1
    }
    return runs
  }

  /// Whether all that could let this run go on is itself waiting for it.
  final var isDeadlocked: Bool {
    guard holdsOthersUp else { return false }
    var stuck: [Run] = withBlockers
    // A run that is waiting for few enough of the stuck ones will end, which may in turn free others.
    while true {
      let members: Set<ObjectIdentifier> = Set(stuck.map(ObjectIdentifier.init))
      stuck.removeAll { run in !run.isStopped(byBlockers: run.blockers.count { members.contains(ObjectIdentifier($0)) })
      }
      if stuck.first !== self { return false }
      if stuck.count == members.count { return true }
    }
  }

  /// Called from any thread, by whoever awaits the outcome of this run, which `starter` started.
  ///
  /// A wait in a task that is no run's own is only warned of, as nothing says whether a run is waiting for that task.
  final func noteWaitOfCurrentTask(startedBy starter: Run) {
    guard let caller: Int = withUnsafeCurrentTask(body: { $0?.hashValue }) else { return }
    runtime.post { [self] in
      guard state.phase != .ended else { return }
      runtime.pending.awaitedOutcomes[caller] = self
      madeWaits.waitingTasks.append(caller)
      if !withBlockers.contains(where: { $0.awaitedOutcome === self }) { starter.warnIfHoldingUp(self) }
      runtime.enter(for: node) { refuseDeadlockedBlockers() }
    }
  }

  private final func warnIfHoldingUp(_ started: Run) {
    guard let node, waits?.hasWarnedOfWait != true, started.withBlockers.contains(where: { $0 === self }) else {
      return
    }
    madeWaits.hasWarnedOfWait = true
    let warning: String =
      "Cue: \(Recorder(node: node).describe(self)) holds up an action that it started, whose outcome another task awaits. If it "
      + "waits for that task, as with `async let` or a task group, it may be that neither will ever end. Give the two "
      + "different identifiers."
    Platform.printError(warning.escapedForDisplay)
  }

  private final func refuseDeadlockedBlockers() {
    if runtime.replySenders.hasOpenReplies { runtime.announceAnswers() }
    for run in withBlockers where run.state.phase != .running && run.isDeadlocked {
      if let node = run.node { Dispatcher(node: node).refuse(run, StoreMisuse.awaitsOwnIdentifier) }
    }
  }

  /// Whether this run cannot go on if `count` of its blockers never end.
  private final func isStopped(byBlockers count: Int) -> Bool {
    guard count > 0, state.phase == .queued, let membership, let queue = membership.queue else { return count > 0 }
    // It starts after those ahead of it, so their limits hold for it too.
    return count >= membership.limit
      || queue.waiting.prefix { $0 !== self }.contains { count >= $0.membership?.limit ?? 1 }
  }

  /// Whether a task awaits the outcome of this run or of one that awaits it, or anything is queued behind or shares such
  /// an awaiter. A deadlock needs that, and it is quick to tell.
  private final var holdsOthersUp: Bool {
    sequence(first: self) { $0.waits?.awaiter }.contains { run in
      if run.waits?.waitingTasks.isEmpty == false { return true }
      guard run !== self else { return false }
      return (run.kind != .middlewareChain && run.membership?.queue?.waiting.first != nil)
        || run.waits?.followers.first != nil
    }
  }
}
