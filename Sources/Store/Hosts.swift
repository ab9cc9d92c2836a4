import CueInteractors
import CueSupport

/// A host whose tasks run for real.
protocol LiveHost: Host {
  /// Starts tasks where `Task.immediate` is missing, or is turned off to test that path.
  var starter: InlineStarter { get }
}

extension LiveHost {
  @inline(__always)
  func startSynchronously(name: String?, operation: @escaping IsolatedOperation) -> Task<Void, Never> {
    if usesImmediateTasks, #available(iOS 26, macOS 26, tvOS 26, watchOS 26, visionOS 26, *) {
      return Task.immediate(name: name, operation: operation)
    }
    return starter.start(name: name, operation: operation)
  }
}

package final class MainHost: LiveHost {
  package static let shared: MainHost = MainHost(usesImmediateTasks: true)

  let starter: InlineStarter = InlineStarter { $0.runSynchronously(on: MainActor.sharedUnownedExecutor) }
  package let usesImmediateTasks: Bool

  package init(usesImmediateTasks: Bool) {
    self.usesImmediateTasks = usesImmediateTasks
  }

  package var executor: UnownedSerialExecutor { MainActor.sharedUnownedExecutor }
  package var isMainActor: Bool { true }

  package func start(_ run: Run, operation: @escaping IsolatedOperation) -> Task<Void, Never> {
    startSynchronously(name: run.taskName, operation: operation)
  }

  package func enqueue(_ work: @escaping @Sendable () -> Void) {
    // Detached, or one sender's task-local values would reach the actions of all whose mail it reads.
    Task.detached { @MainActor in work() }
  }

  package func yield(isolation: isolated any Actor) async {
    await MainQueueTurn.shared.take()
  }
}

final class BackgroundHost: LiveHost {
  let starter: InlineStarter
  let usesImmediateTasks: Bool = true
  private let queue: SerialQueue = SerialQueue()
  private let anchor: Anchor

  /// An actor on the queue, for tasks that belong to no action.
  private actor Anchor {
    let queue: SerialQueue

    init(_ queue: SerialQueue) {
      self.queue = queue
    }

    nonisolated var unownedExecutor: UnownedSerialExecutor { queue.asUnownedSerialExecutor() }

    /// An operation that is isolated to this actor, so that its task lands straight on the queue.
    nonisolated func operation(_ work: @escaping @Sendable () -> Void) -> IsolatedOperation {
      onExecutor { $0.isolate(work) }
    }

    private func isolate(_ work: @escaping @Sendable () -> Void) -> IsolatedOperation {
      inheritingIsolation {
        _ = self
        work()
      }
    }
  }

  init() {
    starter = InlineStarter { [queue] in $0.runSynchronously(on: queue.asUnownedSerialExecutor()) }
    anchor = Anchor(queue)
  }

  var executor: UnownedSerialExecutor { queue.asUnownedSerialExecutor() }
  var isMainActor: Bool { false }

  func start(_ run: Run, operation: @escaping IsolatedOperation) -> Task<Void, Never> {
    startSynchronously(name: run.taskName, operation: operation)
  }

  /// Runs `work` on the calling thread as the queue's first job, so that hooks are subscribed when `init` returns.
  func runFirst(_ work: @escaping @Sendable () -> Void) {
    _ = starter.start(name: nil, operation: anchor.operation(work))
    queue.open()
  }

  func enqueue(_ work: @escaping @Sendable () -> Void) {
    Task.detached(operation: anchor.operation(work))
  }
}

/// A first-in, first-out executor on the shared thread pool. A default actor would reorder jobs by priority.
private final class SerialQueue: SerialExecutor {
  /// It starts out as if draining, so that its maker has it to itself until `open`.
  private let state: Locked<(jobs: [UnownedJob], isDraining: Bool)> = Locked(([], true))

  func open() {
    let hasJobs: Bool = state.withLock { state in
      state.isDraining = !state.jobs.isEmpty
      return state.isDraining
    }
    if hasJobs { Task.detached { await self.drain() } }
  }

  func enqueue(_ job: consuming ExecutorJob) {
    let job: UnownedJob = UnownedJob(job)
    let wasDraining: Bool = state.withLock { state in
      state.jobs.append(job)
      return exchange(&state.isDraining, with: true)
    }
    if !wasDraining { Task.detached { await self.drain() } }
  }

  private func drain() async {
    var sinceYield: Int = 0
    while true {
      let jobs: [UnownedJob] = state.withLock { state in
        state.isDraining = !state.jobs.isEmpty
        return exchange(&state.jobs, with: [])
      }
      guard !jobs.isEmpty else { return }
      for job in jobs { job.runSynchronously(on: asUnownedSerialExecutor()) }
      sinceYield += jobs.count
      if sinceYield >= 64 {
        sinceYield = 0
        await Task.yield()
      }
    }
  }
}

extension Runtime {
  @usableFromInline
  static func onMainActor(clock: some Clock<Duration>, onError: (@MainActor (StoreIssue) -> Void)?) -> Runtime {
    var report: (@Sendable (StoreIssue) -> Void)?
    if let onError { report = { issue in MainActor.assumeIsolated { onError(issue) } } }
    return Runtime(host: MainHost.shared, clock: clock, onError: report)
  }
}
