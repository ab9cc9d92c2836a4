import CueSupport

/// Where the answer to a ``Reply`` lands, and the fence in front of it. It may be filled from any thread.
///
/// It takes an answer while any of its holders has its rights: the runs that were dispatched with the reply, those that
/// middleware passed it on to, and one that they share. So it can outlast the ``Question`` that it was made for.
final class ReplySlot: Sendable {
  private struct State {
    var holders: [Run] = []
    /// Says in the log whose answer was fenced. The run's action holds this slot.
    weak var lastHolder: Run?
    /// How many there have been.
    var holderCount: Int = 0
    /// With the serial number of the run that sent it, if that is known.
    var answer: (value: any Sendable, sender: Int?)?
    var isAnnounced: Bool = false
    /// Whether a holder has finished by itself, after which an answer is late rather than fenced.
    var hasFinishedHolder: Bool = false
  }

  private enum Verdict {
    case taken
    case fenced(Run?)
    case misuse(StoreMisuse)
    /// Another ancestor, or an earlier try of the middleware's, answered first.
    case outrun
  }

  let valueType: Any.Type
  private let runtime: Runtime
  private let site: CallSite
  private let number: Int
  private let state: Locked<State> = Locked(State())

  init(of valueType: Any.Type, runtime: Runtime, site: CallSite) {
    self.valueType = valueType
    self.runtime = runtime
    self.site = site
    number = runtime.replySenders.numberNewReply()
  }

  var hasAnswer: Bool { state.withLock { $0.answer != nil } }

  /// The answer, once the callers have been given it.
  var announcedAnswer: (any Sendable)? { state.withLock { $0.isAnnounced ? $0.answer?.value : nil } }

  /// Called on the executor, or before the run has been submitted.
  func add(_ holder: Run) {
    holder.madeWaits.slot = self
    state.withLock { state in
      if state.holders.isEmpty { runtime.replySenders.replyDidOpen() }
      state.holders.append(holder)
      state.lastHolder = holder
      state.holderCount += 1
    }
  }

  /// Called on the executor, once the holder's outcome is known. An answer that got in just before goes out first.
  func remove(_ holder: Run, endedWith outcome: ActionOutcome) {
    announce()
    state.withLock { state in
      state.holders.removeAll { $0 === holder }
      if case .finished = outcome { state.hasFinishedHolder = true }
      if state.holders.isEmpty { runtime.replySenders.replyDidClose() }
    }
  }

  func fill(with value: any Sendable) {
    let sender: Run? = ReplySenders.sender(ofReply: number, in: runtime)
    switch state.withLock({ take(value, from: sender, &$0) }) {
    case .taken:
      runtime.post(answerIn: self)
    case .fenced(let run):
      runtime.post { if let run { run.record(Recorder.fenced("its answer", by: run)) } }
    case .misuse(let misuse):
      runtime.post { self.runtime.report(misuse, from: "the reply that was asked for at \(self.site)") }
    case .outrun:
      break
    }
  }

  /// Gives the answer, if there is a new one, to all who wait on a holder. Called on the executor.
  func announce() {
    let news: (answer: any Sendable, holders: [Run])? = state.withLock { state in
      guard let answer = state.answer, !exchange(&state.isAnnounced, with: true) else { return nil }
      return (answer.value, state.holders)
    }
    guard let (answer, holders) = news else { return }
    holders.last?.record(.answered(answer))
    for question in holders.flatMap(\.openQuestions) { question.receive(answer, ofType: valueType) }
  }

  private func take(_ value: any Sendable, from sender: Run?, _ state: inout State) -> Verdict {
    if let sender, sender.signal.isRevoked { return .fenced(sender) }
    guard state.holders.contains(where: { $0.signal.isLive }) else {
      return state.hasFinishedHolder ? .misuse(.lateAnswer) : .fenced(state.lastHolder)
    }
    if let first = state.answer {
      let isFromOneRun: Bool = state.holderCount == 1 || (sender != nil && first.sender == sender?.serial)
      return isFromOneRun ? .misuse(.secondAnswer) : .outrun
    }
    state.answer = (value, sender?.serial)
    return .taken
  }
}

extension Run {
  /// The log knows a run that has ended only if it was listening before.
  fileprivate func record(_ detail: @autoclosure () -> StoreEvent.Detail) {
    guard runtime.isRecording, let author = node.map({ Recorder(node: $0).author(of: self) }) ?? trace?.author else {
      return
    }
    runtime.record(detail(), by: author)
  }
}
