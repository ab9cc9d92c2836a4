/// Runs a store on the main actor.
package final class MainHost: LiveHost {
  package static let shared: MainHost = MainHost(usesImmediateTasks: true)

  let starter: InlineStarter = InlineStarter { $0.runSynchronously(on: MainActor.sharedUnownedExecutor) }
  package let usesImmediateTasks: Bool

  package init(usesImmediateTasks: Bool) {
    self.usesImmediateTasks = usesImmediateTasks
  }

  package var executor: UnownedSerialExecutor { MainActor.sharedUnownedExecutor }
  package var isMainActor: Bool { true }

  package func assertIsolated() {
    MainActor.assertIsolated()
  }

  package func start(_ run: RunToken, operation: @escaping IsolatedOperation) -> Task<Void, Never> {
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

extension Environment {
  @usableFromInline
  package static func onMainActor(clock: some Clock<Duration>, onError: (@MainActor (StoreIssue) -> Void)?)
    -> Environment
  {
    var report: (@Sendable (StoreIssue) -> Void)?
    if let onError { report = { issue in MainActor.assumeIsolated { onError(issue) } } }
    return Environment(host: MainHost.shared, clock: clock, onError: report)
  }
}
