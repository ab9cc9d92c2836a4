import CueSupport

/// One caller's wait for an answer. The first answer or error settles it, or else the end of the last run that was asked.
///
/// Confined to the store's executor, but for `result`.
final class Question: @unchecked Sendable {
  let slot: ReplySlot
  let result: Promise<Result<any Sendable, any Error>> = Promise()
  /// The runs that were asked and have not ended: an action, or one for each ancestor that took an event.
  private var runs: [Run] = []
  /// A handler's error that is on its way here, through middleware that may yet put something else in its place.
  private var withheld: WithheldError?
  private var wasCalledOff: Bool = false

  init(slot: ReplySlot) {
    self.slot = slot
  }

  var isOpen: Bool { result.current == nil }

  /// Called before the run is submitted.
  func ask(_ run: Run) {
    runs.append(run)
    run.madeWaits.question = self
    slot.add(run)
  }

  /// A run that is shared may have been asked for another type.
  func receive(_ answer: any Sendable, ofType type: Any.Type) {
    if type == slot.valueType { settle(.success(answer)) }
  }

  func withhold(_ error: WithheldError) {
    error.retain()
    exchange(&withheld, with: error)?.release(wasThrown: false)
  }

  func runDidEnd(_ run: Run, with outcome: ActionOutcome) {
    guard isOpen else { return }
    runs.removeAll { $0 === run }
    switch outcome {
    case .failed(let error):
      withheld.take()?.release(wasThrown: true)
      return settle(.failure(error))
    case .cancelled: wasCalledOff = true
    case .dropped: if run.waits?.refusedSender?.signal.isRevoked == true { wasCalledOff = true }
    case .finished: break
    }
    guard runs.isEmpty else { return }
    if wasCalledOff { return settle(.failure(CancellationError())) }
    settle(.failure(outcome == .dropped ? DroppedActionError() : StoreMisuse.noAnswer(from: run)))
  }

  /// Ends the wait. The runs go on as if they had been started, and their errors are issues again.
  func settle(_ result: Result<any Sendable, any Error>) {
    withheld.take()?.release(wasThrown: false)
    let asked: [Run] = exchange(&runs, with: [])
    for run in asked { run.leaveAwaiter() }
    self.result.resolve(result)
    for run in asked where run.state.outlivesStore { run.reviewOutliving() }
  }
}

/// An error that is reported only if none of the callers who were to be thrown it is. Confined to the store's executor.
final class WithheldError {
  private var report: (() -> Void)?
  private var questions: Int = 0

  init(report: @escaping () -> Void) {
    self.report = report
  }

  fileprivate func retain() {
    questions += 1
  }

  fileprivate func release(wasThrown: Bool) {
    questions -= 1
    if wasThrown { report = nil }
    if questions == 0 { report.take()?() }
  }
}
