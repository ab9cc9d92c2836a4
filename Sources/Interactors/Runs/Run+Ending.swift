import CueSupport

extension Run {
  /// Runs each clean-up above the first `kept` once, newest first.
  final func runCleanUps(includingCancelOnly: Bool, keeping kept: Int = 0) {
    guard let extras else { return }
    while extras.cleanUps.count > kept, let cleanUp = extras.cleanUps.popLast() {
      if includingCancelOnly || !cleanUp.isForCancelOnly { cleanUp.run() }
    }
  }

  /// Applies what was posted to the run and has not come out of the mailbox yet.
  final func flushPosts() {
    guard let remote = existingRemote else { return }
    var posts: Queue<Agenda.Work> = remote.posts.withLock { exchange(&$0, with: Queue()) }
    while let post = posts.popFirst() { post.run() }
  }

  /// Gives up the run's places and makes its outcome known.
  @inline(__always)
  final func retire(_ outcome: ActionOutcome) {
    guard phase != .over else { return }
    if place != nil { leaveSlot() }
    phase = .over
    if task != nil { task = nil }
    if runtime.isRecording { node?.recordEnd(of: self, outcome) }
    node.take()?.unregister(self)
    if !isResolved { resolve(outcome) }
    if let extras { releaseWaiters(in: extras, with: outcome) }
  }

  @inline(never)
  private final func releaseWaiters(in extras: Extras, with outcome: ActionOutcome) {
    _ = extras.awaiter.take()?.extras?.awaited.remove(extras.awaiterKey)
    while let follower = extras.followers.first { follower.retire(outcome) }
  }

  /// Makes the handler start cancelled if the calling task is.
  package final func noteCallersCancellation() {
    if Task.isCancelled { flags.bitwiseOr(Flag.callerCancelled, ordering: .relaxed) }
  }

  /// Passes a waiting caller's cancellation on, from any thread. It fences nothing.
  ///
  /// It goes through the mailbox so that a long chain of awaited actions is not cancelled by recursion.
  package final func cancelForCaller() {
    flags.bitwiseOr(Flag.callerCancelled, ordering: .acquiringAndReleasing)
    runtime.post { [self] in
      guard !runsUntilFinished else { return }
      switch phase {
      case .running: task?.cancel()
      case .queued, .admitted, .joined: runtime.callOff([self], reason: .cancelled)
      case .arriving, .over: break
      }
    }
  }

  /// Waits for the outcome as the run's caller, whose cancellation reaches it unless `awaiter` was called off.
  package final func outcomeForCaller(
    awaiter: Run? = nil, isolation: isolated (any Actor)? = #isolation
  ) async -> ActionOutcome {
    guard !isResolved else { return result }
    return await withTaskCancellationHandler {
      if runtime.needsDriving && awaiter == nil { await runtime.host.drive(until: self) }
      return await outcome(isolation: isolation)
    } onCancel: {
      if awaiter?.isRevoked != true { cancelForCaller() }
    }
  }

  /// Calls the run off with a failure as its outcome, for a test that cannot wait for it any longer.
  package final func giveUp(with error: any Error) {
    guard revoke() else { return }
    resolve(.failed(error))
    runtime.callOff([self], reason: .cancelled)
  }

  /// The action or hook, in words.
  package final var name: String { node?.author(of: self).name ?? Dump.line(subject) }
  /// What debuggers show. Describing an action costs more than running it, so this waits until someone listens.
  package final var taskName: String? { runtime.isRecording ? name : nil }
  /// The name, with the line that dispatched it.
  package final var summary: String { node?.describe(self) ?? name }
}
