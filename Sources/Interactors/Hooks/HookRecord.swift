import CueHooks
import CueObservation
import CueSupport

/// One hook of one store, across its runs. Confined to the store's executor, apart from `status`.
package final class HookRecord: @unchecked Sendable {
  let subject: any Hashable & Sendable
  let status: CurrentValue<HookStatus> = CurrentValue(.stopped)
  /// The failures since the source last delivered an element.
  var failures: Int = 0
  /// True between the two halves of a reset.
  private(set) var isSuspended: Bool = false
  private(set) var run: HookRun?
  /// The run before, if its handler called `reset`. It takes no more elements, and keeps its rights until that returns.
  private var resetter: HookRun?
  /// How many times hooks have fed each other to produce this hook's next element.
  @exclusivity(unchecked) var nextRound: Int = 0

  /// A node holds its hooks until it closes, and a closed node starts none.
  private weak var node: Node?
  private let describe: (HookRun) -> HookStream
  /// One for all its runs, so that a loop of restarts is seen as one observer's doing.
  private(set) lazy var watcher: ObserverOrigin = ObserverOrigin { [subject] in "hook \(Dump.line(subject))" }
  private var beacon: Beacon?

  init(_ subject: any Hashable & Sendable, node: Node, describe: @escaping (HookRun) -> HookStream) {
    self.subject = subject
    self.node = node
    self.describe = describe
  }

  package var currentRun: Run? { run }

  /// The status, for a view that should be told when it changes.
  package var trackedStatus: HookStatus {
    Beacon.access(&beacon)
    return status.value
  }

  /// Subscribes now, and handles elements as soon as the store is free to.
  func start() {
    guard let node, !node.isClosed else { return }
    let runtime: Runtime = node.runtime
    runtime.holdingStarts {
      if !isSuspended { suspend(reason: .stopped) }
      isSuspended = false
      let run: HookRun = HookRun(hook: self, node: node)
      self.run = run
      runtime.host.subscribe(for: run) { run.connect(describe(run)) }
      node.admitObservers()
      guard run.isLive else { return run.interrupt() }
      setStatus(run.connection == nil ? .idle : .running)
      if run.connection != nil { runtime.scheduleStart { if run.isLive { node.launch(run) } } }
    }
  }

  func restart() {
    failures = 0
    node?.runtime.outsideWrites { self.start() }
  }

  package func resume() {
    if status.value != .running && status.value != .idle { restart() }
  }

  package func stop(reason: CallOffReason) {
    node?.runtime.holdingStarts {
      suspend(reason: reason)
      isSuspended = false
      setStatus(.stopped)
    }
  }

  /// Calls the current run off, and leaves the status as it is.
  func suspend(reason: CallOffReason, sparing spared: Run? = nil) {
    isSuspended = true
    if reason == .reset { failures = 0 }
    nextRound = 0
    for run in [run.take(), resetter.take()] {
      guard let run else { continue }
      if run === spared {
        resetter = run
        run.subscription?.cancel()
      } else {
        run.runtime.callOff([run], reason: reason, sparing: spared)
      }
    }
  }

  /// The caller sees to it that `catchUp` follows.
  func setStatus(_ new: HookStatus) {
    guard let node, new != status.value else { return }
    status.send(new)
    if let beacon { node.runtime.schedule(beacon.delivery) }
    if node.runtime.isRecording { node.record(.hookStatus(new), by: node.author(ofHook: subject, serial: 0)) }
  }

  /// Wraps the delivery of a state change to one of this hook's publishers, to see whether it feeds the hook.
  var feedbackCounter: @Sendable (() -> Void) -> Void {
    { [weak self] deliver in self?.countFeedback(deliver) ?? deliver() }
  }

  private func countFeedback(_ deliver: () -> Void) {
    guard let run, let subscription = run.subscription else { return deliver() }
    let (arrivals, round): (Int, Int) = (subscription.arrivals, run.runtime.agenda.hookRound)
    deliver()
    if subscription.arrivals != arrivals { nextRound = round + 1 }
  }
}
