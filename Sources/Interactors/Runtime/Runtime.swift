import CueObservation
import CueSupport
import Synchronization

/// What a store and all its children share: the executor, the open accesses, and the work that waits for them.
///
/// Apart from the mailbox and the constants, it is confined to the executor, as are the nodes and runs that use it.
@usableFromInline
package final class Runtime: @unchecked Sendable {
  /// How deep synchronous starts may nest before further ones wait their turn, which keeps the stack bounded.
  static let nestingLimit: Int = 8

  @usableFromInline let executor: UnownedSerialExecutor
  package let host: any Host
  /// `nil` for real time.
  private let givenTimekeeper: (any Timekeeper)?
  private let madeTimekeeper: LazyReference<SystemTimekeeper> = LazyReference()
  let onError: (@Sendable (StoreIssue) -> Void)?

  private let madeMailbox: LazyReference<Mailbox> = LazyReference()
  @usableFromInline let hasMail: Atomic<Bool> = Atomic(false)
  /// Set, from any thread, when the root store is released; the nodes close once the mailbox gets there.
  let isReleased: Atomic<Bool> = Atomic(false)

  let usesImmediateTasks: Bool
  let needsDriving: Bool
  /// Whether the agenda has anything for `catchUp`.
  @usableFromInline @exclusivity(unchecked) var hasWork: Bool = false
  @exclusivity(unchecked) var isReadingMail: Bool = false
  /// Whether anyone wants ``StoreEvent``s.
  @exclusivity(unchecked) package var isRecording: Bool = false
  @usableFromInline @exclusivity(unchecked) var openWrites: Int = 0
  /// The addresses of the outermost open write. Those inside it are on the agenda.
  @usableFromInline @exclusivity(unchecked) var outermostWrite: ByteRange = ByteRange(start: 0, count: 0)
  @exclusivity(unchecked) var nesting: Int = 0
  /// The pauses in force plus the starts that are waiting. While it is above zero, a new start waits too.
  @exclusivity(unchecked) var obstacles: Int = 0
  @exclusivity(unchecked) var lastSerial: Int = 0
  @exclusivity(unchecked) private var madeAgenda: Agenda?

  package init(host: any Host, clock: some Clock<Duration>, onError: (@Sendable (StoreIssue) -> Void)?) {
    executor = host.executor
    self.host = host
    usesImmediateTasks = host.usesImmediateTasks
    needsDriving = host.needsDriving
    givenTimekeeper = type(of: clock) == ContinuousClock.self ? nil : StoreClock(clock).timekeeper
    self.onError = onError
  }

  // These three are made on first use, so that an idle store stays small.

  package var timekeeper: any Timekeeper { givenTimekeeper ?? madeTimekeeper.load { SystemTimekeeper() } }
  var mailbox: Mailbox { madeMailbox.load { Mailbox() } }

  var agenda: Agenda {
    if let madeAgenda { return madeAgenda }
    let agenda: Agenda = Agenda()
    madeAgenda = agenda
    return agenda
  }

  var canStartNow: Bool { openWrites == 0 && obstacles == 0 && nesting < Self.nestingLimit }

  /// Whether all that a start would wait for is other starts.
  var canOvertake: Bool { openWrites == 0 && agenda.pauses == 0 }

  /// Whether the caller is inside an observer.
  var isDelivering: Bool { madeAgenda?.isDelivering ?? false }

  /// Whether code isolated to `actor` is known to be on this runtime's executor.
  func isIsolated(by actor: (any Actor)?) -> Bool {
    (actor === MainActor.shared && host.isMainActor) || (actor as? any RuntimeBound)?.runtime === self
  }
}

protocol RuntimeBound {
  var runtime: Runtime { get }
}
