@usableFromInline
package enum RunKind: Sendable {
  /// An action's handler.
  case action
  /// The middleware around one dispatch. If that passes the action on, it awaits a run of the first kind.
  case middlewareChain
  /// One subscription of a hook.
  case hook
  /// Keyed work that a ready-made interactor does for an action.
  case effect
}

/// Why an action or a hook lost the right to write.
package enum CallOffReason: String, Sendable {
  case superseded = "a newer action replaced it"
  case cancelled = "it was cancelled"
  case reset = "the store was reset"
  case released = "its store was released"
  case removed = "its child was removed"
  case conditionEnded = "its condition stopped holding"
  case undone = "its step was undone"
  case stopped = "its hook was stopped or restarted"
  case paused = "its hook was paused"
}

/// How far a run has got. Each transition is named for its event, and calls no one.
///
/// ```text
/// arriving ──▶ queued ──▶ admitted ──▶ running ──▶ ended       any phase ──▶ ended
///    ├───────────────────────▲            ▲
///    ├────────────────────────────────────┘
///    └──▶ joined
/// ```
struct RunState {
  enum Phase {
    /// Dispatched, with its policy not yet applied.
    case arriving
    /// Waiting for its identifier.
    case queued
    /// Given its identifier, and about to start.
    case admitted
    /// Sharing another run.
    case joined
    case running
    case ended
  }

  /// What a caller's cancellation means for the run.
  enum CancellationResponse {
    case cancelTask, callOff, nothing
  }

  private(set) var phase: Phase = .arriving
  /// Set when it is called off. It ends at once, unless a write is open.
  private(set) var callOffReason: CallOffReason?
  /// Whether its action asks to go on when its caller, its child or its store goes.
  var runsUntilFinished: Bool = false
  /// Whether it, or a run that awaits or shares it, runs until finished.
  var outlivesStore: Bool = false
  /// Whether middleware inside its handler has turned the action away.
  var isMarkedAsDropped: Bool = false
  private var hasReportedLateUse: Bool = false

  var responseToCallersCancellation: CancellationResponse {
    guard !runsUntilFinished else { return .nothing }
    switch phase {
    case .running: return .cancelTask
    case .queued, .admitted, .joined: return .callOff
    case .arriving, .ended: return .nothing
    }
  }

  mutating func queue() {
    move(to: .queued, isAllowed: phase == .arriving)
  }

  mutating func admit() {
    move(to: .admitted, isAllowed: phase == .arriving || phase == .queued)
  }

  mutating func join() {
    move(to: .joined, isAllowed: phase == .arriving)
  }

  mutating func start() {
    move(to: .running, isAllowed: (phase == .arriving || phase == .admitted) && callOffReason == nil)
  }

  /// Returns false if it has been called off before, or has ended.
  mutating func callOff(_ reason: CallOffReason) -> Bool {
    guard phase != .ended, callOffReason == nil else { return false }
    callOffReason = reason
    return true
  }

  /// Returns false if it has ended before.
  mutating func end() -> Bool { exchange(&phase, with: .ended) != .ended }

  /// Its handle was used after its handler. Returns whether to report that, which is done once.
  mutating func wasUsedLate() -> Bool { !exchange(&hasReportedLateUse, with: true) }

  private mutating func move(to next: Phase, isAllowed: Bool) {
    assert(isAllowed, "A run cannot go from \(phase) to \(next).")
    phase = next
  }
}
