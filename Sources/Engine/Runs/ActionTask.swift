/// An action that was started. Discarding it cancels nothing.
public struct ActionTask: Sendable {
  package let token: RunToken
  /// The action or hook that started it, which might wait for it while holding it up.
  private let starter: RunToken?

  @usableFromInline
  package init(_ token: RunToken, startedBy starter: RunToken? = nil) {
    self.token = token
    self.starter = starter
  }

  /// How the action ended, once it has. For one that is called off that is at once, even if its handler hangs.
  ///
  /// Cancelling the task that waits here does not cancel the action.
  public nonisolated(nonsending) var outcome: ActionOutcome {
    get async {
      if !hasEnded {
        if let starter { token.run.noteWaitOfCurrentTask(startedBy: starter.run) }
        await token.run.runtime.host.drive(until: token)
      }
      return await token.run.outcome()
    }
  }

  package var hasEnded: Bool { token.hasEnded }

  /// Calls the action off, from any thread. It can write nothing from here on.
  ///
  /// Its clean-ups have run on return if the caller is on the store's executor; otherwise they run there next.
  public func cancel(isolation: isolated (any Actor)? = #isolation) {
    let run: Run = token.run
    guard run.signal.revoke() else { return }
    let callOff: @Sendable () -> Void = {
      run.runtime.enter(for: run.node) { _ = run.runtime.callOff([run], reason: .cancelled) }
    }
    if run.runtime.isIsolated(by: isolation) { callOff() } else { run.runtime.post(callOff) }
  }
}
