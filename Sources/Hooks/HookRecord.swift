import CueEngine
import CueObservation
import CueSupport

/// One hook of one store, across its runs. Confined to the store's executor, apart from `status`.
@usableFromInline
package final class HookRecord: @unchecked Sendable {
  /// Makes a handle for a run, and asks the interactor what the hook does.
  package typealias Describe = (HookRecord, Engine, RunToken) -> (stream: HookStream, handle: any Actor)

  package let subject: any Hashable & Sendable
  package let status: CurrentValue<HookStatus> = CurrentValue(.stopped)
  /// False for a feed, which could not be subscribed to again, and for a feedback loop, which must see every change.
  package var isPausable: Bool = true
  /// The failures since a source was last healthy. The wait grows with them.
  var failures: Int = 0
  /// How many of those came before the latest element, and so do not count towards giving up.
  var forgivenFailures: Int = 0
  /// That of the latest stream. It outlasts a run, because the next `onHook` may throw before it has given one.
  var retry: HookStream.Retry?
  /// How many times hooks have fed each other to produce this hook's next element.
  @exclusivity(unchecked) var nextRound: Int = 0
  @exclusivity(unchecked) private(set) var life: HookLife<HookRun> = HookLife()

  /// An engine holds its hooks until it closes, and a closed one starts none.
  private let owner: WeakEngine
  private let describe: Describe
  /// One for all its runs, so that a loop of restarts is seen as one observer's doing.
  private lazy var watchOrigin: ObserverOrigin = ObserverOrigin { [subject] in "hook \(Dump.line(subject))" }
  private var beacon: Beacon?

  package init(_ subject: any Hashable & Sendable, in engine: Engine, describe: @escaping Describe) {
    self.subject = subject
    owner = WeakEngine(engine)
    self.describe = describe
  }

  package var currentRun: RunToken? { life.current?.token }
  package var isHandlingElement: Bool { life.current?.isHandlingElement == true }

  /// The status, for a view that should be told when it changes.
  package var trackedStatus: HookStatus {
    Beacon.access(&beacon)
    return status.value
  }

  /// Ends when the run is called off.
  package func lifetime(of token: RunToken) -> Lifetime? { life.runs.first { $0.token == token }?.lifetime }

  /// Starts the hook, unless it is running or idle.
  package func resume() {
    if status.value != .running && status.value != .idle { restart() }
  }

  package func stop(reason: CallOffReason = .stopped, as status: HookStatus = .stopped) {
    guard let engine = owner.engine else { return }
    engine.transaction {
      callOff(life.stop(), reason: reason, in: engine)
      setStatus(status)
    }
  }

  /// Starts the hook again when a field gets another value, for as long as a run has its rights.
  package func restart<State, Value: Sendable>(
    _ token: RunToken, whenever keyPath: KeyPath<State, Value>, differsFrom value: Value
  ) {
    guard let lifetime = lifetime(of: token) else { return }
    owner.engine?.observe(keyPath, startingWithCurrent: false, during: lifetime.makeChild(), origin: watchOrigin) {
      if !Sameness()($0, value) && token.isLive { self.restart() }
    }
  }

  /// Notes what the current run was told, so that the hook starts again when its store comes on screen or leaves it.
  package func note(_ token: RunToken, assumesOnScreen isOnScreen: Bool) {
    if let run = life.current, run.token == token { run.assumesOnScreen = isOnScreen }
  }

  /// Brings the hook in line with the holds on its store and that store's ancestors.
  func followHolds() {
    guard let engine = owner.engine else { return }
    // First, because a pause leaves a hook that has ended alone. During one, a restart waits for its end.
    if let assumed = life.current?.assumesOnScreen, assumed != engine.isOnScreen {
      restart()
    } else if engine.isPausing(self) {
      if life.isStarted { pause(in: engine) }
    } else if life.isPaused {
      restart()
    }
  }

  /// Wraps the delivery of a state change to one of this hook's publishers, to see whether it feeds the hook.
  package var feedbackCounter: @Sendable (() -> Void) -> Void {
    { [weak self] deliver in self?.countFeedback(deliver) ?? deliver() }
  }

  /// Subscribes now, or when the last pause ends, and handles elements as soon as the store is free to.
  func start() {
    guard let engine = owner.engine, !engine.isClosed else { return }
    engine.transaction {
      callOff(life.willStart(), reason: .stopped, in: engine)
      // An observer of the old run's clean-ups may have started it already.
      guard life.current == nil else { return }
      guard !engine.isPausing(self) else { return pause(in: engine) }
      let run: HookRun = HookRun(hook: self, engine: engine)
      life.start(run)
      run.start { describe(self, engine, run.token) }
    }
  }

  func suspendForReset(sparing spared: RunToken?) {
    guard let engine = owner.engine, status.value != .stopped else { return }
    let resetter: HookRun? = life.runs.first { $0.token == spared }
    resetter?.unsubscribe()
    failures = 0
    callOff(life.suspend(sparing: resetter), reason: .reset, in: engine, sparing: spared)
  }

  func setStatus(_ new: HookStatus) {
    if new == .ended || new == .failed { life.finish() }
    guard let engine = owner.engine, new != status.value else { return }
    engine.transaction {
      status.send(new)
      if let beacon { engine.notify(beacon) }
      if engine.isRecording {
        engine.record(.hookStatus(new, summary: new.summary), by: engine.author(ofHook: subject))
      }
    }
  }

  private func pause(in engine: Engine) {
    callOff(life.pause(), reason: .paused, in: engine)
    // An observer of the run's clean-ups may have stopped or resumed it.
    if life.isPaused { setStatus(.idle) }
  }

  private func restart() {
    failures = 0
    owner.engine?.outsideWrites { self.start() }
  }

  private func callOff(_ runs: [HookRun], reason: CallOffReason, in engine: Engine, sparing spared: RunToken? = nil) {
    nextRound = 0
    if !runs.isEmpty { engine.callOff(runs.map(\.token), reason: reason, sparing: spared) }
  }

  private func countFeedback(_ deliver: () -> Void) {
    guard let run = life.current, let subscription = run.subscription else { return deliver() }
    let arrivals: Int = subscription.arrivals
    let round: Int = run.engine.feedbackRound
    deliver()
    if subscription.arrivals != arrivals { nextRound = round + 1 }
  }
}
