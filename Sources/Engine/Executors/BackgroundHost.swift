import CueSupport

/// Runs a store on an executor of its own.
package final class BackgroundHost: LiveHost {
  let starter: InlineStarter
  package let usesImmediateTasks: Bool = true
  private let queue: SerialQueue = SerialQueue()
  private let anchor: Anchor

  /// An actor on the queue, for tasks that belong to no action.
  private actor Anchor {
    let queue: SerialQueue

    init(_ queue: SerialQueue) {
      self.queue = queue
    }

    nonisolated var unownedExecutor: UnownedSerialExecutor { queue.asUnownedSerialExecutor() }
  }

  package init() {
    starter = InlineStarter { [queue] in $0.runSynchronously(on: queue.asUnownedSerialExecutor()) }
    anchor = Anchor(queue)
  }

  package var executor: UnownedSerialExecutor { queue.asUnownedSerialExecutor() }
  package var isMainActor: Bool { false }

  package func assertIsolated() {
    queue.assertIsolated()
  }

  package func start(_ run: RunToken, operation: @escaping IsolatedOperation) -> Task<Void, Never> {
    startSynchronously(name: run.taskName, operation: operation)
  }

  /// Runs `work` on the calling thread as the queue's first job, so that hooks are subscribed when `init` returns.
  package func runFirst(_ work: @escaping @Sendable () -> Void) {
    _ = starter.start(name: nil, operation: anchor.operation { _ in work() })
    queue.open()
  }

  package func enqueue(_ work: @escaping @Sendable () -> Void) {
    Task.detached(operation: anchor.operation { _ in work() })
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
