/// An action that was started. Discarding it cancels nothing.
public struct ActionTask: Sendable {
  package let run: Run

  @usableFromInline
  package init(_ run: Run) {
    self.run = run
  }

  /// How the action ended, once it has. For one that is called off that is at once, even if its handler hangs.
  ///
  /// Cancelling the task that waits here does not cancel the action.
  public nonisolated(nonsending) var outcome: ActionOutcome {
    get async {
      if !run.isResolved { await run.runtime.host.drive(until: run) }
      return await run.outcome()
    }
  }

  /// Calls the action off, from any thread. It can write nothing from here on.
  ///
  /// Its clean-ups have run on return if the caller is on the store's executor; otherwise they run there next.
  public func cancel(isolation: isolated (any Actor)? = #isolation) {
    guard run.revoke() else { return }
    let runtime: Runtime = run.runtime
    if runtime.isIsolated(by: isolation) {
      runtime.callOff([run], reason: .cancelled)
    } else {
      runtime.post { [run] in runtime.callOff([run], reason: .cancelled) }
    }
  }
}
