import CueSupport
import Synchronization

/// One execution of an action or a hook, from its dispatch to its outcome.
///
/// `flags`, `remote` and the constants may be used from any thread; `result` may be read once `resolved` is set. All
/// else is confined to the store's executor.
@usableFromInline
package class Run: @unchecked Sendable {
  package enum Phase {
    /// Dispatched, with its policy not yet applied.
    case arriving
    case queued
    /// Given its place, and about to start.
    case admitted
    /// Sharing another run.
    case joined
    case running
    case over
  }

  @usableFromInline
  enum Flag {
    @inlinable static var revoked: UInt8 { 1 }
    @inlinable static var resolved: UInt8 { 2 }
    static var hasRemote: UInt8 { 4 }
    static var callerCancelled: UInt8 { 8 }
  }

  /// What other threads need, made when the first of them does.
  final class Remote: Sendable {
    let outcome: Promise<ActionOutcome> = Promise()
    /// Ends when the run is called off.
    let interruption: Lifetime = Lifetime()
    let posts: Locked<Queue<Agenda.Work>> = Locked(Queue())
  }

  /// What most runs do without.
  package final class Extras {
    @exclusivity(unchecked) var cleanUps: [CleanUp] = []
    @exclusivity(unchecked) var privateCopy: StateCopy?
    /// The run whose handler awaits this one, and this one's key in its `awaited`.
    @exclusivity(unchecked) weak var awaiter: Run?
    @exclusivity(unchecked) var awaiterKey: Int = 0
    @exclusivity(unchecked) var awaited: Roster<Run> = Roster()
    @exclusivity(unchecked) var leader: Run?
    @exclusivity(unchecked) var followers: RunList = RunList()
    @exclusivity(unchecked) var hasReportedMisuse: Bool = false
    /// For a gate, whether its action has failed, and so been reported already.
    @exclusivity(unchecked) var hasPassedOnFailure: Bool = false
    @exclusivity(unchecked) var author: StoreEvent.Author?
    @exclusivity(unchecked) package var dispatchedAt: Duration?
    @exclusivity(unchecked) package var activity: Activity?
  }

  struct CleanUp {
    let isForCancelOnly: Bool
    let run: () -> Void
  }

  package final let runtime: Runtime
  @usableFromInline @exclusivity(unchecked) package final var site: CallSite
  @usableFromInline final let flags: Atomic<UInt8> = Atomic(0)
  @exclusivity(unchecked) package final var phase: Phase = .arriving
  @exclusivity(unchecked) final var calledOffBecause: CallOffReason?
  @exclusivity(unchecked) final var runsUntilFinished: Bool = false
  /// Whether it, or a run that awaits it, runs until finished.
  @exclusivity(unchecked) final var isSheltered: Bool = false
  /// Whether it runs the middleware for an action, not the action.
  @usableFromInline @exclusivity(unchecked) package final var isGate: Bool = false
  @exclusivity(unchecked) final var isHook: Bool = false
  @exclusivity(unchecked) final var isErrand: Bool = false
  /// Whether it runs in its caller's task. Set before its handle exists, and constant from then on.
  @exclusivity(unchecked) final var borrowsTask: Bool = false
  /// Cleared when the run is over, so that a kept ``ActionTask`` keeps no state alive.
  @exclusivity(unchecked) final var node: Node?
  @exclusivity(unchecked) final var serial: Int = 0
  /// Its neighbours among its node's runs. The newer one holds this one.
  @exclusivity(unchecked) final var older: Run?
  @exclusivity(unchecked) final var newer: Unmanaged<Run>?
  @exclusivity(unchecked) final var hookRound: Int = 0
  @exclusivity(unchecked) final var task: Task<Void, Never>?
  @exclusivity(unchecked) final var place: Place?
  @exclusivity(unchecked) final var extras: Extras?
  @exclusivity(unchecked) final var result: ActionOutcome = .finished
  private final let madeRemote: LazyReference<Remote> = LazyReference()

  @usableFromInline
  init(runtime: Runtime, site: CallSite) {
    self.runtime = runtime
    self.site = site
  }

  /// The action or the hook.
  package var subject: any Sendable { () }
  /// A second run of the same action, for callers to share.
  func makeTwin() -> Run { self }

  package final var madeExtras: Extras {
    if let extras { return extras }
    let made: Extras = Extras()
    extras = made
    return made
  }

  /// Whether it is an ordinary action that needs only a plain `Task.immediate`.
  @usableFromInline final var startsDirectly: Bool {
    runtime.usesImmediateTasks && !runtime.isRecording && !isHook && !isGate && !isErrand && !isCallerCancelled
  }
  /// Whether it may still write.
  @inlinable final var isLive: Bool { flags.load(ordering: .relaxed) & (Flag.revoked | Flag.resolved) == 0 }
  final var hasNothingToWrapUp: Bool { extras == nil && flags.load(ordering: .acquiring) == 0 }
  final var isRevoked: Bool { flags.load(ordering: .acquiring) & Flag.revoked != 0 }
  package final var isResolved: Bool { flags.load(ordering: .acquiring) & Flag.resolved != 0 }
  final var isCallerCancelled: Bool { flags.load(ordering: .acquiring) & Flag.callerCancelled != 0 }

  /// Whichever of this and `resolve` or `interrupt` comes second sees the other's flag, and passes the news on.
  final var remote: Remote {
    let remote: Remote = madeRemote.load { Remote() }
    let old: UInt8 = flags.bitwiseOr(Flag.hasRemote, ordering: .acquiringAndReleasing).oldValue
    if old & Flag.revoked != 0 { remote.interruption.end() }
    if old & Flag.resolved != 0 { remote.outcome.resolve(result) }
    return remote
  }

  final var existingRemote: Remote? { flags.load(ordering: .acquiring) & Flag.hasRemote == 0 ? nil : madeRemote.load() }

  /// Takes away the right to write, from any thread. Returns false if it had none.
  @discardableResult
  final func revoke() -> Bool {
    var current: UInt8 = flags.load(ordering: .relaxed)
    while current & (Flag.revoked | Flag.resolved) == 0 {
      let (didRevoke, seen): (Bool, UInt8) = flags.compareExchange(
        expected: current, desired: current | Flag.revoked, ordering: .acquiringAndReleasing)
      if didRevoke { return true }
      current = seen
    }
    return false
  }

  /// Asks a revoked run's handler to stop.
  func interrupt() {
    task?.cancel()
    existingRemote?.interruption.end()
  }

  @inline(__always)
  final func resolve(_ outcome: ActionOutcome) {
    result = outcome
    let old: UInt8 = flags.bitwiseOr(Flag.resolved, ordering: .acquiringAndReleasing).oldValue
    if old & Flag.hasRemote != 0 { madeRemote.load()?.outcome.resolve(outcome) }
  }

  /// Makes a run that has ended plainly, and that no one else holds, as good as new. Returns false for any other.
  @usableFromInline
  final func renew() -> Bool {
    guard extras == nil, flags.load(ordering: .acquiring) == Flag.resolved else { return false }
    flags.store(0, ordering: .relaxed)
    return true
  }

  package final func outcome(isolation: isolated (any Actor)? = #isolation) async -> ActionOutcome {
    isResolved ? result : await remote.outcome.value()
  }
}

@usableFromInline
final class ActionRun<Action: Sendable>: Run, @unchecked Sendable {
  /// `nil` only while the run waits to be used again.
  @usableFromInline @exclusivity(unchecked) var storedAction: Action?

  @inlinable
  init(_ action: Action, runtime: Runtime, site: CallSite) {
    storedAction = action
    super.init(runtime: runtime, site: site)
  }

  @inlinable var action: Action { storedAction.unsafelyUnwrapped }
  override var subject: any Sendable { action }
  override func makeTwin() -> Run { ActionRun(action, runtime: runtime, site: site) }
}
