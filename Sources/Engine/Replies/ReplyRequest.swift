/// The caller's side of a ``Reply``: it is put to one action or event, and then awaited. It may be used from any thread.
package struct ReplyRequest<Value: Sendable>: Sendable {
  let question: Question
  package let site: CallSite

  package init(in engine: Engine, site: CallSite) {
    question = Question(slot: ReplySlot(of: Value.self, runtime: engine.node.runtime, site: site))
    self.site = site
  }

  package var reply: Reply<Value> { Reply(slot: question.slot) }

  /// Has the run, which must not have been submitted yet, answer this request.
  package func put(to token: RunToken) -> RunToken {
    question.ask(token.run)
    return token
  }

  /// Waits as the run's caller, whose cancellation reaches it unless `awaiter` was called off.
  package nonisolated(nonsending) func answer(of token: RunToken, awaiter: RunToken? = nil) async throws -> Value {
    try await answer(awaiter: awaiter?.run) {
      if awaiter == nil { await token.run.runtime.host.drive(until: token) }
    } onCancel: {
      if awaiter?.run.signal.isRevoked != true { token.cancelForCaller() }
    }
  }

  nonisolated(nonsending) func answer(
    awaiter: Run?, driving drive: nonisolated(nonsending) () async -> Void = {}, onCancel: @Sendable () -> Void
  ) async throws -> Value {
    let result: Result<any Sendable, any Error> = await withTaskCancellationHandler {
      await drive()
      return await question.result.value()
    } onCancel: {
      if question.isOpen && !question.slot.hasAnswer { onCancel() }
    }
    if let awaiter, awaiter.isEngaged { await awaiter.slowDown() }
    guard let value = try result.get() as? Value else { preconditionFailure("A question takes only its own type.") }
    return value
  }
}
