import CueHooks
import CueObservation
import CueSupport

/// One subscription of a hook. Its handle lives until the hook is stopped or started again.
final class HookRun: Run, HookDriver, @unchecked Sendable {
  let hook: HookRecord
  /// Ends when the run is called off.
  let lifetime: Lifetime = Lifetime()
  private(set) var connection: (any HookConnection)?
  private(set) var subscription: Inbox?
  private var retryPolicy: RetryPolicy?
  /// The clean-ups that `onHook` registered, as opposed to the handler of one element.
  @exclusivity(unchecked) private var ownCleanUps: Int = 0
  private var halfwayToRunaway: Duration?

  init(hook: HookRecord, node: Node) {
    self.hook = hook
    super.init(runtime: node.runtime, site: CallSite("", 0))
    self.node = node
    runtime.lastSerial &+= 1
    serial = runtime.lastSerial
    phase = .running
    isHook = true
  }

  override var subject: any Sendable { hook.subject }

  override func interrupt() {
    super.interrupt()
    connection = nil
    subscription.take()?.cancel()
    lifetime.end()
  }

  func connect(_ stream: HookStream) {
    connection = stream.connect?()
    subscription = connection?.subscription
    retryPolicy = stream.retryPolicy
    ownCleanUps = extras?.cleanUps.count ?? 0
  }

  func consume(on actor: isolated any Actor) async {
    guard let node, let connection = connection.take() else { return }
    var failure: (any Error)?
    do { try await connection.run(self, isolation: actor) } catch { failure = error }
    subscription.take()?.cancel()
    if let failure, !failure.isCancellation { runtime.report(failure, from: node.describe(self)) }
    if isLive { runCleanUps(includingCancelOnly: false) }
    guard isLive, hook.run === self else { return runtime.callOff([self], reason: .reset) }
    guard let failure, !failure.isCancellation else { return conclude(.ended) }
    hook.failures += 1
    guard let delay = retryPolicy?.delay(beforeAttempt: hook.failures, random: runtime.host.random()) else {
      return conclude(.failed)
    }
    conclude(.retrying(attempt: hook.failures, delay: delay))
    try? await StoreClock(timekeeper: runtime.timekeeper).sleep(for: delay)
    if isLive { hook.start() }
  }

  func willHandle<Element: Sendable>(_ element: Element) -> Bool {
    guard let node, !node.isFenced(self), hook.run === self else { return false }
    hook.failures = 0
    hookRound = exchange(&hook.nextRound, with: 0)
    if hookRound >= FeedbackGuard.roundLimit / 2 && isRunaway() {
      runtime.report(StoreMisuse.runawayHook(node.namesOfFedHooks(including: hook)), from: node.describe(self))
      hook.suspend(reason: .stopped)
      conclude(.failed)
      return false
    }
    if runtime.isRecording { node.recordFiring(of: self, element: element) }
    return isLive
  }

  func didHandle(throwing error: (any Error)?) -> Bool {
    if let error, !error.isCancellation { runtime.report(error, from: "hook \(Dump.line(subject))") }
    if isLive && extras != nil { runCleanUps(includingCancelOnly: false, keeping: ownCleanUps) }
    return hook.run === self
  }

  func yield(isolation: isolated any Actor) async {
    await runtime.host.yield(isolation: isolation)
  }

  private func conclude(_ status: HookStatus) {
    hook.setStatus(status)
    runtime.catchUpIfNeeded()
  }

  /// A loop that takes a millisecond or more a round is paced by something, as a poll is, and may go on.
  private func isRunaway() -> Bool {
    let now: Duration = runtime.timekeeper.elapsed
    let since: Duration = halfwayToRunaway ?? now
    halfwayToRunaway = since
    guard hookRound > FeedbackGuard.roundLimit else { return false }
    halfwayToRunaway = nil
    if now - since < .milliseconds(FeedbackGuard.roundLimit / 2) { return true }
    hookRound = 0
    return false
  }
}
