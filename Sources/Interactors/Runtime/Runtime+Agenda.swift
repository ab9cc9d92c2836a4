import CueObservation
import CueSupport

/// The work that waits for a write, a notification or a change of hands to end, in the order it is done.
final class Agenda {
  struct Work {
    let run: () -> Void
  }

  @exclusivity(unchecked) var innerWrites: [ByteRange] = []
  /// Nodes whose observers and children have yet to hear of a write.
  @exclusivity(unchecked) var written: Queue<Node> = Queue()
  /// Clean-ups and the like that were asked for during a write.
  @exclusivity(unchecked) var afterWrite: Queue<Work> = Queue()
  /// Shared fields that have yet to be handed down.
  @exclusivity(unchecked) var sharing: [Work] = []
  @exclusivity(unchecked) var deliveries: Queue<(delivery: Delivery, generation: Int)> = Queue()
  @exclusivity(unchecked) var starts: Queue<(work: Work, generation: Int)> = Queue()

  @exclusivity(unchecked) var pauses: Int = 0
  @exclusivity(unchecked) var isCommitting: Bool = false
  @exclusivity(unchecked) var isDelivering: Bool = false
  @exclusivity(unchecked) var isStarting: Bool = false
  let feedback: FeedbackGuard = FeedbackGuard()
  /// How many times hooks have fed each other to get to the latest write.
  @exclusivity(unchecked) var hookRound: Int = 0
  @exclusivity(unchecked) var listeners: Roster<Listener> = Roster()
}

extension Runtime {
  @inlinable @inline(__always)
  func catchUpIfNeeded() {
    if hasWork { catchUp() }
  }

  /// Does whatever on the agenda nothing stands in the way of. The outermost caller does the rest, so the stack stays
  /// flat however long observers and actions keep each other busy.
  @usableFromInline
  func catchUp() {
    let agenda: Agenda = agenda
    guard openWrites == 0, !agenda.isCommitting else { return }
    pause(agenda, by: 1)
    commit(agenda)
    deliver(agenda)
    pause(agenda, by: -1)
    guard agenda.pauses == 0, !agenda.isStarting else { return }
    agenda.isStarting = true
    while let (work, generation) = agenda.starts.popFirst() {
      obstacles -= 1
      agenda.feedback.generation = generation
      work.run()
    }
    agenda.isStarting = false
    hasWork = false
    if let culprits = agenda.feedback.reset() { report(StoreMisuse.runawayObservers(culprits), from: "observers") }
  }

  /// Runs `body` with starts held back until it has returned.
  package func holdingStarts(_ body: () -> Void) {
    holdingStarts(thenFirst: catchUpIfNeeded, body)
  }

  /// Runs `body` with starts held back, and `first` ahead of them.
  func holdingStarts(thenFirst first: () -> Void, _ body: () -> Void) {
    let agenda: Agenda = agenda
    pause(agenda, by: 1)
    body()
    pause(agenda, by: -1)
    first()
  }

  /// Runs `body`, whose writes are announced together when it has returned.
  func committingOnce(_ body: () -> Void) {
    holdingStarts {
      let wasCommitting: Bool = exchange(&agenda.isCommitting, with: true)
      body()
      agenda.isCommitting = wasCommitting
    }
  }

  /// Hands a shared field down together with all the others that are due. One by one, each row of an observed list
  /// would cost a notification and a copy of the list. The caller is an observer.
  func scheduleSharing(_ work: @escaping () -> Void) {
    agenda.sharing.append(Agenda.Work(run: work))
    guard agenda.sharing.count == 1 else { return }
    schedule(Delivery { [self] _ in committingOnce { for work in exchange(&agenda.sharing, with: []) { work.run() } } })
  }

  /// Delivers the notifications that are due, and starts nothing.
  func deliverNow() {
    holdingStarts(thenFirst: {}, catchUp)
  }

  /// Runs `work` now, or as soon as no write is open.
  package func outsideWrites(_ work: @escaping () -> Void) {
    guard openWrites > 0 else { return work() }
    agenda.afterWrite.append(Agenda.Work(run: work))
    hasWork = true
  }

  /// Puts a start behind those that are waiting. The caller sees to it that `catchUp` follows.
  func scheduleStart(_ work: @escaping () -> Void) {
    let agenda: Agenda = agenda
    agenda.feedback.noteWork()
    agenda.starts.append((Agenda.Work(run: work), agenda.feedback.generation))
    obstacles += 1
    hasWork = true
  }

  /// Puts a notification behind those that are waiting. The caller sees to it that `catchUp` follows.
  func schedule(_ delivery: Delivery) {
    let agenda: Agenda = agenda
    agenda.deliveries.append((delivery, agenda.feedback.generation))
    hasWork = true
  }

  private func pause(_ agenda: Agenda, by amount: Int) {
    agenda.pauses += amount
    obstacles += amount
  }

  private func commit(_ agenda: Agenda) {
    while !agenda.written.isEmpty || !agenda.afterWrite.isEmpty {
      agenda.isCommitting = true
      while let node = agenda.written.popFirst() { node.commit() }
      agenda.isCommitting = false
      if !agenda.afterWrite.isEmpty { agenda.afterWrite.popFirst()?.run() }
    }
  }

  private func deliver(_ agenda: Agenda) {
    guard !agenda.isDelivering else { return }
    let current: Int = agenda.feedback.generation
    agenda.isDelivering = true
    while let (delivery, generation) = agenda.deliveries.popFirst() {
      agenda.feedback.begin(deliveryOf: generation)
      delivery.run(agenda.feedback)
    }
    agenda.isDelivering = false
    agenda.feedback.generation = current
  }
}
