extension Runtime {
  /// Does whatever pending work nothing stands in the way of: commits, then notifications, then starts.
  @usableFromInline
  func drainPendingWork() {
    if writes.hasOpenChanges { setAsideChangesOfOtherTasks() }
    guard !writes.isOpen else { return watchForSuspension() }
    guard drain.canCommit else { return }
    let pending: PendingWork = pending
    withActionStartsDeferred {
      commit(pending)
      if drain.canDeliver { deliver(pending) }
    }
    guard drain.canStartWaiting else { return }
    with(.starting) {
      while let (work, generation) = pending.queues.starts.popFirst() {
        pending.feedback.generation = generation
        enter(for: nil, work.run)
      }
    }
    // An observer may have started a task that has suspended inside a change.
    guard pending.queues.isEmpty else { return drainPendingWork() }
    drain.allWorkIsDone()
    guard let culprits = pending.feedback.reset() else { return }
    enter(for: nil) { report(StoreMisuse.runawayObservers(culprits), from: "observers") }
  }

  /// Delivers the notifications that are due, and starts nothing.
  func deliverNow() {
    withActionStartsDeferred(drainPendingWork)
  }

  @inline(__always)
  private func commit(_ pending: PendingWork) {
    while !pending.queues.commits.isEmpty || !pending.queues.afterWrite.isEmpty {
      with(.committing) { while let node = pending.queues.commits.popFirst() { WriteAnnouncer(node: node).commit() } }
      if !pending.queues.afterWrite.isEmpty { pending.queues.afterWrite.popFirst()?.run() }
    }
  }

  @inline(__always)
  private func deliver(_ pending: PendingWork) {
    let outerGeneration: Int = pending.feedback.generation
    with(.delivering) {
      while let (delivery, generation) = pending.queues.deliveries.popFirst() {
        pending.feedback.begin(deliveryOf: generation)
        delivery.run(pending.feedback)
      }
    }
    pending.feedback.generation = outerGeneration
  }
}
