/// Starts tasks synchronously without `Task.immediate`, which needs OS 26.
///
/// The task is made on this actor, whose executor hands each job straight to `run`. The task leaves at once for its
/// operation's actor and comes back only to end, so `run` is always called on the store's executor.
package actor InlineStarter {
  private let executor: ForwardingExecutor

  package init(run: @escaping @Sendable (UnownedJob) -> Void) {
    executor = ForwardingExecutor(run)
  }

  package nonisolated var unownedExecutor: UnownedSerialExecutor { executor.asUnownedSerialExecutor() }

  package nonisolated func start(name: String?, operation: @escaping IsolatedOperation) -> Task<Void, Never> {
    onExecutor { starter in
      Task(name: name) {
        _ = starter
        await operation()
      }
    }
  }
}

/// Sends a task to the back of the main queue without the trip through another thread that `Task.yield()` makes.
package actor MainQueueTurn {
  package static let shared: MainQueueTurn = MainQueueTurn()

  private let executor: ForwardingExecutor = ForwardingExecutor { MainActor.shared.enqueue($0) }
  private var turns: UInt = 0

  package nonisolated var unownedExecutor: UnownedSerialExecutor { executor.asUnownedSerialExecutor() }

  /// Returns after everything that was on the main queue has run.
  @inline(never)
  package func take() {
    // A side effect keeps the optimiser from leaving out the hop.
    turns &+= 1
  }
}

private final class ForwardingExecutor: SerialExecutor {
  private let forward: @Sendable (UnownedJob) -> Void

  init(_ forward: @escaping @Sendable (UnownedJob) -> Void) {
    self.forward = forward
  }

  func enqueue(_ job: consuming ExecutorJob) {
    forward(UnownedJob(job))
  }

  /// Its actors are entered only by this file's code.
  func checkIsolated() {}
}
