import CueObservation

/// Brings parents and children into agreement while an open change holds the commit back.
///
/// Otherwise a node would be read, or written, on top of a copy that the commit is going to replace. The use may come from
/// a mutating method's closure, where a snapshot of the loan is not always safe (see `Backup`). So nothing is settled
/// without need, no value is captured for observers, and only the loans that a ``Settlement`` reads are set aside.
struct EarlySettlement {
  let node: Node

  private var runtime: Runtime { node.runtime }

  /// Notes that the node has been written, or has had a loan set aside, and that its relatives have yet to hear of it.
  func markUnsettled() {
    guard let pending = waitingCommits, pending.unsettledNodes.last != ObjectIdentifier(node) else { return }
    pending.unsettledNodes.append(ObjectIdentifier(node))
  }

  /// Settles if a write inside the open change may affect these bytes. A change that has only begun does not count.
  @inline(__always)
  func settleBeforeRead(of range: ByteRange) {
    if runtime.existingPending?.unsettledNodes.isEmpty == false && canSettle && isAffected(range) { settle() }
  }

  func settleBeforeWrite(to range: ByteRange) {
    guard node.family != nil, canSettle else { return }
    let others: [Loan] = runtime.writes.loans.filter { $0.node !== node }
    // An ancestor's copy must take in what a child's change has done so far, before it is written and handed down.
    for loan in others where loan.node.attachment != nil { loan.announceProgress() }
    if waitingCommits != nil && (!others.isEmpty || isAffected(range)) { settle() }
  }

  private var canSettle: Bool { runtime.writes.exclusiveCount == 0 && runtime.drain.canCommit }

  private var waitingCommits: PendingWork? {
    guard node.family != nil, let pending = runtime.existingPending, !pending.queues.commits.isEmpty else { return nil }
    return pending
  }

  /// A node's own writes come back to it only through its children and its shared fields.
  private func isAffected(_ range: ByteRange) -> Bool {
    runtime.pending.unsettledNodes.contains { $0 != ObjectIdentifier(node) }
      || node.family?.hasChildOrSharedField(in: range) == true
  }

  private func settle() {
    runtime.with(.committing) { runtime.settle(runtime.pending) }
  }
}
