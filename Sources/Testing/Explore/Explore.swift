import Cue
import CueSupport

/// Runs `body` under many interleavings of its stores' tasks, and throws at the first that fails.
///
/// Schedules are tried by rising number of pre-emptions. If half of `schedules` does not exhaust them, the rest are
/// random. A failure is confirmed, shrunk, and told as a story. The body fails by throwing.
///
/// ```swift
/// try await explore { schedule in
///   let store = TestStore(state: Account(), interactor: Bank(schedule), schedule: schedule)
///   store.start(.deposit(1))
///   store.start(.deposit(2))
///   try await store.expectSettled { $0.balance = 3 }
/// }
/// ```
///
/// - Parameters:
///   - schedules: The most schedules to try.
///   - seed: Fixes the random ones.
///   - stepLimit: How many steps one `settle`, `advance` or `dispatch` may take before it counts as a livelock.
///   - body: The test. It must make all its state anew each time.
/// - Returns: What was covered. A body with no choice in it, or one that cannot be replayed, is also noted on standard
///   error.
/// - Throws: ``ExplorationFailure``, or `CancellationError` if the task is cancelled.
@MainActor @discardableResult
public func explore<Seed: BinaryInteger>(
  schedules: Int = 2_000, seed: Seed = UInt64(0), stepLimit: Int = 10_000,
  _ body: @MainActor (Schedule) async throws -> Void
) async throws -> ExplorationReport {
  var exploration: Exploration = Exploration(
    budget: max(1, schedules), seed: UInt64(truncatingIfNeeded: seed), stepLimit: stepLimit)
  let report: ExplorationReport = try await exploration.run(body)
  if !report.hadChoices || !report.isReplayable { Platform.printError("Cue: explore: \(report)") }
  return report
}

/// Runs `body` once, under the schedule that an ``ExplorationFailure``'s token names.
/// - Throws: ``ExplorationFailure`` if the body fails, or if the token is malformed or no longer fits the body.
@MainActor
public func explore(
  replaying token: String, stepLimit: Int = 10_000, _ body: @MainActor (Schedule) async throws -> Void
) async throws {
  let script: Decisions = Decisions(.scripted(try ReplayToken.decode(token)))
  let trial: Trial = await Trial(
    script, limits: Trial.Limits(steps: stepLimit), tellingStory: true, body: body)
  guard trial.decisions.followedScript else {
    throw ExplorationFailure(
      kind: .badToken, token: token, schedulesRun: 1,
      description: "The replay token is outdated: the body no longer offers the choices that it names. "
        + "The code or the test has changed; run `explore` for a new one.")
  }
  if let kind = trial.kind { throw ExplorationFailure(trial, kind: kind, schedulesRun: 1, remark: nil) }
}

@MainActor
private struct Exploration {
  /// How many runs may go into shrinking a failure.
  private static let shrinkBudget: Int = 4_000

  private let budget: Int
  private var limits: Trial.Limits
  private var systematic: SystematicSearch = SystematicSearch()
  private var random: RandomSearch
  private var schedulesRun: Int = 0
  private var isReplayable: Bool = true

  init(budget: Int, seed: UInt64, stepLimit: Int) {
    self.budget = budget
    limits = Trial.Limits(steps: stepLimit)
    random = RandomSearch(seed: seed)
  }

  mutating func run(_ body: Trial.Body) async throws -> ExplorationReport {
    var (hadChoices, forcedStep): (Bool, Bool) = (false, false)
    while schedulesRun < budget && !systematic.isExhausted {
      try Task.checkCancellation()
      let mayFinish: Bool = systematic.tried + systematic.pending <= budget
      let script: [Departure]? = schedulesRun < budget / 2 || mayFinish ? systematic.next() : nil
      let trial: Trial = await Trial(
        script.map { Decisions(.scripted($0)) } ?? random.next(), limits: limits, body: body)
      schedulesRun += 1
      if trial.error != nil { throw await confirm(trial, isMinimal: script != nil, body: body) }
      if script != nil && trial.decisions.followedScript { systematic.learn(from: trial.decisions) }
      random.learn(from: trial.decisions)
      if !trial.decisions.counts.isEmpty { hadChoices = true }
      if trial.forcedStep { forcedStep = true }
      if trial.leftQueue || !trial.decisions.followedScript { isReplayable = false }
    }
    return ExplorationReport(
      schedulesRun: schedulesRun, isExhaustive: systematic.isExhausted && isReplayable && !forcedStep,
      hadChoices: hadChoices,
      isReplayable: isReplayable)
  }

  private mutating func confirm(_ found: Trial, isMinimal: Bool, body: Trial.Body) async -> ExplorationFailure {
    // Nothing came from outside in the whole time limit, so the runs that follow need not wait for it.
    if !found.leftQueue && found.kind == .deadlock { limits.waitsForOutside = false }
    let script: Decisions = Decisions(.scripted(found.decisions.departures))
    var told: Trial = await Trial(script, limits: limits, tellingStory: true, body: body)
    guard let kind = told.kind, kind == found.kind, told.decisions.followedScript else {
      return ExplorationFailure(
        found, kind: .unreplayable, schedulesRun: schedulesRun,
        remark: "It did not fail again under the same schedule. \(ExplorationReport.replayAdvice)")
    }
    if !isMinimal && !found.leftQueue {
      let shrunk: [Departure] = await shrink(found.decisions.departures, kind: kind, body: body)
      let retold: Trial = await Trial(Decisions(.scripted(shrunk)), limits: limits, tellingStory: true, body: body)
      if retold.kind == kind { told = retold }
    }
    return ExplorationFailure(
      told, kind: kind, schedulesRun: schedulesRun,
      remark: found.leftQueue ? "Work left the queue, so a replay may differ. \(ExplorationReport.replayAdvice)" : nil)
  }

  /// Drops departures for as long as the failure stays, then goes on with the systematic search for a shorter one.
  private mutating func shrink(
    _ departures: [Departure], kind: ExplorationFailure.Kind, body: Trial.Body
  ) async -> [Departure] {
    var best: [Departure] = departures
    var runs: Int = 0
    var width: Int = best.count
    while width > 0 && runs < Self.shrinkBudget / 2 {
      var hasShrunk: Bool = false
      var end: Int = best.count
      while end >= width && runs < Self.shrinkBudget / 2 {
        let script: [Departure] = Array(best[..<(end - width)] + best[end...])
        let trial: Trial = await Trial(Decisions(.scripted(script)), limits: limits, body: body)
        runs += 1
        if trial.kind == kind { (best, hasShrunk) = (trial.decisions.departures, true) }
        end = min(end - width, best.count)
      }
      if !hasShrunk { width /= 2 }
    }
    while runs < Self.shrinkBudget, let script = systematic.next(), script.count < best.count {
      let trial: Trial = await Trial(Decisions(.scripted(script)), limits: limits, body: body)
      runs += 1
      if trial.kind == kind { return trial.decisions.departures }
      systematic.learn(from: trial.decisions)
    }
    return best
  }
}
