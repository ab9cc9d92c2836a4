// What must hold whenever the engine is at rest. A debug build checks it each time that `enter` returns.
//
// Apps run debug builds too, so each check takes constant time: it looks at the node that was entered, and at its newest
// runs, which are the ones that have just changed.
extension Runtime {
  private static let runsToCheck: Int = 4

  /// Traps with the invariant that is broken, and otherwise returns true.
  @usableFromInline
  func invariantsHold(in node: Node?) -> Bool {
    assert(writes.isOpen || writes.claims.isEmpty, "Memory is claimed, but no write is open.")
    assert(drain.hasWork || existingPending?.queues.isEmpty ?? true, "There is work that the drain does not know of.")
    guard drain.canStartWaiting, !writes.isOpen else { return true }
    assert(existingPending?.queues.isEmpty ?? true, "The drain has left work that nothing stands in the way of.")
    guard let node else { return true }
    checkWrites(of: node)
    checkFamily(of: node)
    var run: Run? = node.runs.newest
    for _ in 0..<Self.runsToCheck {
      guard let current = run else { break }
      check(current, of: node)
      run = current.neighbours.older
    }
    return true
  }

  private func checkWrites(of node: Node) {
    assert(!node.status.awaitsCommit && node.pendingRecord == nil, "A write has not been committed.")
    let watched: UInt64 = node.observers.existing?.mask ?? 0
    assert(
      node.observers.observedBytesMask.load(ordering: .relaxed) & watched == watched, "A write could skip an observer.")
  }

  private func checkFamily(of node: Node) {
    for link in node.links {
      assert(link.isReconciled, "A parent's write has not reached its children.")
      assert(!link.hasStaleChildren || node.status.hasStaleFields, "A read could miss a child's write.")
      assert(!link.hasWritesToAnnounce, "A child's write has not reached a setter or another child.")
      assert(node.observers.covers(link.range), "A write could skip a child.")
    }
    guard let attachment = node.attachment else { return }
    assert(attachment.shares.allSatisfy { $0.due == .nothing }, "A shared field has not been settled.")
    assert((attachment.link == nil) == node.status.isClosed, "A child is closed exactly when it has been removed.")
    assert(!attachment.isStale || attachment.link?.hasStaleChildren ?? true, "A parent does not know of a stale child.")
  }

  private func check(_ run: Run, of node: Node) {
    let phase: RunState.Phase = run.state.phase
    assert(run.node === node && run.kind != .hook, "A run is in the wrong list.")
    assert(phase == .running || phase == .queued || phase == .joined, "A run has been left \(phase).")
    assert(run.state.callOffReason == nil && run.signal.outcome == nil, "A run that is over is still in flight.")
    assert(!node.status.isClosed || run.state.outlivesStore, "A run has outlived its store without asking to.")
    assert(run.neighbours.older?.serial ?? 0 < run.serial, "Runs are out of the order of their dispatch.")
    assert((phase == .joined) == (run.waits?.leader != nil), "A run has a leader exactly when it has joined one.")
    guard let membership = run.membership else { return assert(phase == .running, "A run waits for no identifier.") }
    let position: KeyMembership.Position =
      phase == .joined ? .following : phase == .queued ? .waiting : run.kind == .middlewareChain ? .arriving : .holding
    assert(membership.position == position, "A run that is \(phase) is \(membership.position) in its queue.")
    assert(membership.queue?.hasRoom != true, "A run is waiting for an identifier that is free.")
  }
}
