/// Which kind of pending work is in hand, and so which kinds a nested drain may do.
///
/// The outermost caller does the rest, which keeps the stack flat however long observers and actions keep each other busy.
@usableFromInline
struct DrainState {
  /// Each phase holds back its own kind of work and that of the phases before it.
  enum Phase: UInt8, Comparable {
    case idle
    /// Actions that had to wait are being started. One of them may still start another at once, if none is waiting.
    case starting
    /// The engine is in the middle of something that no action may see half done.
    case deferringStarts
    /// Observers are being called.
    case delivering
    /// Children are being brought in line with a write, and values captured for observers.
    case committing

    static func < (lhs: Phase, rhs: Phase) -> Bool { lhs.rawValue < rhs.rawValue }
  }

  /// How deep synchronous starts may nest before further ones wait their turn, which keeps the stack bounded.
  private static let launchLimit: UInt8 = 8

  private(set) var phase: Phase = .idle
  /// How many handlers are in their first stretch, one inside another.
  @usableFromInline private(set) var launchDepth: UInt8 = 0
  /// False only if nothing is pending.
  @usableFromInline private(set) var hasWork: Bool = false

  var canCommit: Bool { phase < .committing }
  var canDeliver: Bool { phase < .delivering }
  var canStartWaiting: Bool { phase == .idle && launchDepth < Self.launchLimit }
  /// Whether a new action may start, provided that none is waiting before it.
  var canStartNew: Bool { canStartOutOfTurn && launchDepth < Self.launchLimit }
  /// Whether all that a start could be waiting for is other starts.
  var canStartOutOfTurn: Bool { phase <= .starting }
  var isInsideObserver: Bool { phase >= .delivering }
  @inlinable var isInsideFirstStretch: Bool { launchDepth > 0 }

  /// Returns the phase to give to `end`.
  mutating func begin(_ new: Phase) -> Phase { exchange(&phase, with: max(phase, new)) }

  mutating func end(returningTo previous: Phase) {
    assert(previous <= phase, "Phases end in the reverse order of their beginning.")
    phase = previous
  }

  mutating func willLaunch() {
    assert(canStartOutOfTurn, "No task starts in phase \(phase).")
    launchDepth += 1
  }

  mutating func didLaunch() {
    launchDepth -= 1
  }

  mutating func workWasAdded() {
    hasWork = true
  }

  mutating func allWorkIsDone() {
    assert(phase == .idle, "Only the outermost drain can tell that nothing is left.")
    hasWork = false
  }
}
