import CueObservation
import CueSupport

struct Work {
  let run: () -> Void
}

/// What waits for a write, a notification or a change of hands to end. Confined to the store's executor.
final class PendingWork {
  /// In the order in which they are drained.
  struct Queues {
    /// Nodes whose observers and children have yet to hear of a write.
    var commits: Queue<Node> = Queue()
    /// Clean-ups and the like that were asked for during a write.
    var afterWrite: Queue<Work> = Queue()
    var deliveries: Queue<(delivery: Delivery, generation: Int)> = Queue()
    var starts: Queue<(work: Work, generation: Int)> = Queue()

    var isEmpty: Bool { commits.isEmpty && afterWrite.isEmpty && deliveries.isEmpty && starts.isEmpty }
  }

  @exclusivity(unchecked) var queues: Queues = Queues()
  /// Shared fields that have yet to be handed down.
  var sharing: [Work] = []
  let feedback: FeedbackGuard = FeedbackGuard()
  /// How many times hooks have fed each other to get to the latest write.
  @exclusivity(unchecked) var feedbackRound: Int = 0
}

// Adding work. The drain at the end of `enter` does it.
extension Runtime {
  @inline(__always)
  var canStartNow: Bool { drain.canStartNew && !writes.isOpen && existingPending?.queues.starts.isEmpty ?? true }

  /// Runs `body` with starts held back. They are not started here, so the caller may start one ahead of them.
  func withActionStartsDeferred(_ body: () -> Void) {
    with(.deferringStarts, body)
  }

  /// Runs `body`, whose writes are announced together.
  func withCommitsDeferred(_ body: () -> Void) {
    enter(for: nil) { with(.committing, body) }
  }

  @inline(__always)
  func with(_ phase: DrainState.Phase, _ body: () -> Void) {
    let previous: DrainState.Phase = drain.begin(phase)
    body()
    drain.end(returningTo: previous)
  }

  /// Runs `work` now, or as soon as no write is open.
  func outsideWrites(_ work: @escaping () -> Void) {
    guard writes.isOpen else { return work() }
    pending.queues.afterWrite.append(Work(run: work))
    drain.workWasAdded()
  }

  @inline(__always)
  func scheduleCommit(of node: Node, by accessor: Accessor) {
    let pending: PendingWork = pending
    pending.feedback.noteWork()
    switch accessor {
    case .handle(let token), .cleanUp(let token): pending.feedbackRound = token.run.feedbackRound
    case .binding, .store, .parent: if !drain.isInsideObserver { pending.feedbackRound = 0 }
    }
    if !exchange(&node.status.awaitsCommit, with: true) { pending.queues.commits.append(node) }
    drain.workWasAdded()
  }

  func schedule(_ delivery: consuming Delivery) {
    let pending: PendingWork = pending
    pending.queues.deliveries.append((delivery, pending.feedback.generation))
    drain.workWasAdded()
  }

  func scheduleStart(_ work: @escaping () -> Void) {
    let pending: PendingWork = pending
    pending.feedback.noteWork()
    pending.queues.starts.append((Work(run: work), pending.feedback.generation))
    drain.workWasAdded()
  }

  /// Hands a shared field down together with all the others that are due. One by one, each row of an observed list
  /// would cost a notification and a copy of the list.
  func scheduleSharing(_ work: @escaping () -> Void) {
    pending.sharing.append(Work(run: work))
    guard pending.sharing.count == 1 else { return }
    schedule(
      Delivery { [self] _ in withCommitsDeferred { for work in exchange(&pending.sharing, with: []) { work.run() } } })
  }
}
