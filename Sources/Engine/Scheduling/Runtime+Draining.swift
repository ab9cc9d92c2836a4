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

  /// Settles the writes that have ended, unless another is open, and neither delivers nor starts anything.
  func commitNow() {
    if !writes.isOpen && drain.canCommit { withActionStartsDeferred { commit(pending) } }
  }

  @inline(__always)
  private func commit(_ pending: PendingWork) {
    while pending.queues.hasCommitWork {
      with(.committing) { settleAndCapture(pending) }
      if !pending.queues.afterCommit.isEmpty {
        with(.delivering) { for work in exchange(&pending.queues.afterCommit, with: []) { work.run() } }
      } else if !pending.queues.afterWrite.isEmpty {
        pending.queues.afterWrite.popFirst()?.run()
      }
    }
  }

  /// No value is captured until every node agrees with its relatives.
  @inline(__always)
  private func settleAndCapture(_ pending: PendingWork) {
    settle(pending)
    while let node = pending.queues.captures.popFirst() {
      node.status.awaitsCapture = false
      WriteAnnouncer(node: node).captureValues()
    }
    if pending.origin != nil { pending.origin = nil }
  }

  @inline(__always)
  func settle(_ pending: PendingWork) {
    pending.commitCount &+= 1
    while let node = pending.queues.commits.popFirst() {
      node.status.awaitsCommit = false
      // A node with no family is a lone root, so no other can be waiting, and this is no early settlement.
      guard node.family != nil else { return WriteAnnouncer(node: node).captureValues() }
      Settlement(node: node).run()
      if !exchange(&node.status.awaitsCapture, with: true) { pending.queues.captures.append(node) }
    }
    if !pending.unsettledNodes.isEmpty { pending.unsettledNodes = [] }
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
