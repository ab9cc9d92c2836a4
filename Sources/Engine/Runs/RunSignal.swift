import CueSupport
import Synchronization

/// The part of a run that any thread may use: its right to write, and its outcome.
///
/// The flags hold the outcome too, but for a failure, whose error is in the remote part before `resolved` is set.
@usableFromInline
struct RunSignal: ~Copyable, Sendable {
  @usableFromInline
  enum Flag {
    @inlinable static var revoked: UInt8 { 1 }
    @inlinable static var resolved: UInt8 { 2 }
    static var hasRemote: UInt8 { 4 }
    static var cancelledByCaller: UInt8 { 8 }
    static var wasCancelled: UInt8 { 16 }
    static var wasDropped: UInt8 { 32 }
  }

  /// What other threads and tasks need, made when the first of them does.
  final class Remote: Sendable {
    let outcome: Promise<ActionOutcome> = Promise()
    let posts: Locked<Queue<Work>> = Locked(Queue())
    /// How many waits have failed at once since the run was called off.
    let failedWaits: Atomic<Int> = Atomic(0)
  }

  @usableFromInline let flags: Atomic<UInt8> = Atomic(0)
  private let madeRemote: LazyReference<Remote> = LazyReference()

  /// Whether the run may still write.
  @inlinable @inline(__always)
  var isLive: Bool { flags.load(ordering: .relaxed) & (Flag.revoked | Flag.resolved) == 0 }
  @inlinable var hasFinishedPlainly: Bool { flags.load(ordering: .acquiring) == Flag.resolved }
  var isRevoked: Bool { has(Flag.revoked) }
  var isCancelledByCaller: Bool { has(Flag.cancelledByCaller) }
  /// Whether nothing has happened to the run, and no other thread has dealings with it.
  var isUntouched: Bool { flags.load(ordering: .acquiring) == 0 }

  /// `nil` until the run has ended.
  var outcome: ActionOutcome? {
    let flags: UInt8 = flags.load(ordering: .acquiring)
    return flags & Flag.resolved == 0 ? nil : outcome(from: flags)
  }

  /// Whichever of this and `resolve` comes second sees the other's flag, and passes the outcome on.
  var remote: Remote {
    let remote: Remote = madeRemote.load { Remote() }
    let old: UInt8 = flags.bitwiseOr(Flag.hasRemote, ordering: .acquiringAndReleasing).oldValue
    if old & Flag.resolved != 0 { remote.outcome.resolve(outcome(from: old)) }
    return remote
  }

  var existingRemote: Remote? { has(Flag.hasRemote) ? madeRemote.load() : nil }

  /// Takes away the right to write. Returns false if the run had none.
  @discardableResult
  func revoke() -> Bool {
    var current: UInt8 = flags.load(ordering: .relaxed)
    while current & (Flag.revoked | Flag.resolved) == 0 {
      let (didRevoke, seen): (Bool, UInt8) = flags.compareExchange(
        expected: current, desired: current | Flag.revoked, ordering: .acquiringAndReleasing)
      if didRevoke { return true }
      current = seen
    }
    return false
  }

  /// Makes the outcome known, unless it is already. Called on the executor.
  @inline(__always)
  func resolve(_ outcome: ActionOutcome) {
    guard !has(Flag.resolved) else { return }
    var new: UInt8 = Flag.resolved
    switch outcome {
    case .finished: break
    case .cancelled: new |= Flag.wasCancelled
    case .dropped: new |= Flag.wasDropped
    case .failed: remote.outcome.resolve(outcome)
    }
    let old: UInt8 = flags.bitwiseOr(new, ordering: .acquiringAndReleasing).oldValue
    if old & Flag.hasRemote != 0 { madeRemote.load()?.outcome.resolve(outcome) }
  }

  func markAsCancelledByCaller() {
    flags.bitwiseOr(Flag.cancelledByCaller, ordering: .acquiringAndReleasing)
  }

  /// Has the handler start cancelled if the current task is.
  func inheritCancellation() {
    if Task.isCancelled { markAsCancelledByCaller() }
  }

  private func has(_ flag: UInt8) -> Bool { flags.load(ordering: .acquiring) & flag != 0 }

  private func outcome(from flags: UInt8) -> ActionOutcome {
    if flags & Flag.wasCancelled != 0 { return .cancelled }
    if flags & Flag.wasDropped != 0 { return .dropped }
    return flags & Flag.hasRemote == 0 ? .finished : madeRemote.load()?.outcome.current ?? .finished
  }
}
