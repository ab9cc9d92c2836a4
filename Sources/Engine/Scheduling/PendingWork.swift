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
    /// Those of them that have been settled.
    var captures: Queue<Node> = Queue()
    /// The ends of removed children, and the starts of new ones' hooks.
    var afterCommit: [Work] = []
    /// Clean-ups and the like that were asked for during a write.
    var afterWrite: Queue<Work> = Queue()
    var deliveries: Queue<(delivery: Delivery, generation: Int)> = Queue()
    var starts: Queue<(work: Work, generation: Int)> = Queue()

    var hasCommitWork: Bool { !(commits.isEmpty && captures.isEmpty && afterCommit.isEmpty && afterWrite.isEmpty) }
    var isEmpty: Bool { !hasCommitWork && deliveries.isEmpty && starts.isEmpty }
  }

  @exclusivity(unchecked) var queues: Queues = Queues()
  /// Tells one commit from the next.
  @exclusivity(unchecked) var commitCount: Int = 0
  let feedback: FeedbackGuard = FeedbackGuard()
  /// How many times hooks have fed each other to get to the latest write.
  @exclusivity(unchecked) var feedbackRound: Int = 0
  /// How many `CommitListener`s the tree has.
  @exclusivity(unchecked) var listenerCount: Int = 0
  /// Who made the write that is being committed. It is noted only while there are listeners.
  @exclusivity(unchecked) var origin: WriteOrigin?
  /// The nodes with relatives that have been written inside a change, and not been settled since.
  @exclusivity(unchecked) var unsettledNodes: [ObjectIdentifier] = []
  /// Whether a sweep of the root's state is in the mail.
  var isSweepDue: Bool = false
  /// The runs whose ``ActionTask/outcome`` is awaited, by the hash of the waiting task. It is for finding deadlocks.
  var awaitedOutcomes: [Int: Run] = [:]
  /// The stand-ins that the tree is showing.
  var standIns: Roster<StandIn> = Roster()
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

  /// Runs `work` now or, inside a commit, when that has ended and before any observer is called.
  func afterCommit(_ work: @escaping () -> Void) {
    guard !drain.canCommit else { return work() }
    pending.queues.afterCommit.append(Work(run: work))
    drain.workWasAdded()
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
    case .binding, .store, .parent, .child: if !drain.isInsideObserver { pending.feedbackRound = 0 }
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
}
