import CueObservation
import CueSupport
import Synchronization

/// One store or child: its state's memory, its runs, its hooks and its observers, whatever their types.
///
/// The constants and `observers` may be used from any thread. All else is confined to the store's executor.
@usableFromInline
package class Node: @unchecked Sendable {
  struct Departed {
    weak var node: Node?
  }

  /// What a store with no hooks, children, events or log does without.
  final class Extras {
    @exclusivity(unchecked) var hooks: [HookRecord] = []
    @exclusivity(unchecked) var feeds: Roster<HookRecord> = Roster()
    @exclusivity(unchecked) var links: [Link] = []
    @exclusivity(unchecked) var attachment: Attachment?
    /// Removed children whose actions run until finished. Those actions keep them alive.
    @exclusivity(unchecked) var departed: [Departed] = []
    @exclusivity(unchecked) var errands: AnyObject?
    /// The state before the open write, and who is writing, while the store is recording.
    @exclusivity(unchecked) var recordedWrite: (old: any Sendable, author: StoreEvent.Author)?
  }

  @usableFromInline package final let runtime: Runtime
  /// The state, allocated and freed by the subclass that knows its type.
  @usableFromInline final let base: UnsafeMutableRawPointer
  final let size: Int
  /// The head of a list through the runs themselves, which costs an action less than an array does.
  @exclusivity(unchecked) private final var newestRun: Run?
  @exclusivity(unchecked) final var extras: Extras?
  private final let madeObservers: LazyReference<FieldObservers> = LazyReference()
  final let madeEvents: LazyReference<EventLines> = LazyReference()
  /// The ``ByteRange/mask`` of the bytes whose writes may concern anyone else: an observer, a parent, a child or a log.
  @usableFromInline final let concern: Atomic<UInt64> = Atomic(0)
  final let isAdmissionPosted: Atomic<Bool> = Atomic(false)
  /// Whether some child has changed since its state was last copied into this one.
  @usableFromInline @exclusivity(unchecked) final var hasStaleFields: Bool = false
  /// This and the next two are constant once the node is made.
  @usableFromInline @exclusivity(unchecked) final var hasMiddleware: Bool = false
  @exclusivity(unchecked) final var hasSlots: Bool = false
  /// Makes a run's handle and its task, and runs that to its first suspension.
  @exclusivity(unchecked) final var startTask: (Node, Run) -> Task<Void, Never> = { _, _ in Task {} }
  @exclusivity(unchecked) final var awaitsCommit: Bool = false
  @exclusivity(unchecked) package final var isClosed: Bool = false

  init(runtime: Runtime, base: UnsafeMutableRawPointer, size: Int) {
    self.runtime = runtime
    self.base = base
    self.size = size
  }

  /// A copy of the state as it is stored, without its children's latest changes.
  var storedState: any Sendable { () }
  func copyState() -> StateCopy { preconditionFailure("StateNode overrides this.") }
  /// Links the children and subscribes the hooks. Called once, before anything else uses the node.
  package func activate() {}
  /// Records the wishes of the run's action in the run.
  func enterSlot(_ run: Run) {}

  final var whole: ByteRange { ByteRange(start: 0, count: size) }
  package final var observers: FieldObservers? { madeObservers.load() }

  final var madeExtras: Extras {
    if let extras { return extras }
    let made: Extras = Extras()
    extras = made
    return made
  }

  final func makeObservers() -> FieldObservers { madeObservers.load { FieldObservers() } }

  /// Sends every write down the slow path until `updateConcern`. It may be called from any thread.
  final func concernEveryWrite() {
    concern.store(.max, ordering: .sequentiallyConsistent)
  }

  final func updateConcern() {
    var mask: UInt64 = runtime.isRecording || extras?.attachment != nil ? .max : observers?.mask ?? 0
    if let extras { for link in extras.links { mask |= link.range.mask } }
    guard mask != concern.load(ordering: .relaxed) else { return }
    concern.store(mask, ordering: .sequentiallyConsistent)
    // A subscriber on another thread posts its news and then widens the mask, so one of the two is seen.
    if observers?.hasNews == true { concernEveryWrite() }
  }

  @inline(__always)
  final func register(_ run: Run) {
    runtime.lastSerial &+= 1
    run.serial = runtime.lastSerial
    run.node = self
    if let older = exchange(&newestRun, with: run) {
      older.newer = .passUnretained(run)
      run.older = older
    }
  }

  @inline(__always)
  final func unregister(_ run: Run) {
    guard !run.isHook else { return }
    guard run.older != nil || run.newer != nil else { return newestRun = nil }
    let (older, newer): (Run?, Unmanaged<Run>?) = (run.older.take(), run.newer.take())
    older?.newer = newer
    if let newer { newer.takeUnretainedValue().older = older } else { newestRun = older }
  }

  final var hasRuns: Bool { newestRun != nil }
  /// The actions in flight, oldest first.
  package final var runs: [Run] { newestRun.map { sequence(first: $0) { $0.older }.reversed() } ?? [] }

  /// This node, its live descendants and the removed ones that are still at work, parents first.
  package final var subtree: [Node] {
    var nodes: [Node] = [self]
    var visited: Int = 0
    while visited < nodes.count {
      for link in nodes[visited].extras?.links ?? [] { nodes += link.liveChildren }
      nodes += nodes[visited].extras?.departed.compactMap(\.node) ?? []
      visited += 1
    }
    return nodes
  }
}

/// A state on the heap, such as the one that a run goes on against once it may no longer write.
final class StateCopy {
  /// Owned by this object.
  let base: UnsafeMutableRawPointer
  private let destroy: (UnsafeMutableRawPointer) -> Void

  convenience init<State>(of state: UnsafePointer<State>) {
    let copy: UnsafeMutablePointer<State> = .allocate(capacity: 1)
    copy.initialize(from: state, count: 1)
    self.init(owning: copy)
  }

  init<State>(owning copy: UnsafeMutablePointer<State>) {
    base = UnsafeMutableRawPointer(copy)
    destroy = { $0.assumingMemoryBound(to: State.self).deinitialize(count: 1).deallocate() }
  }

  deinit {
    destroy(base)
  }
}
