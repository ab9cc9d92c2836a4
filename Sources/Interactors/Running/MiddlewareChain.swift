import CueEngine

/// The middleware of one ``Intercepted``, and of those directly inside it. Its identity tells whether a store has run it.
final class MiddlewareChain<State: Sendable, Action: Sendable>: Sendable {
  let own: [any Middleware<State, Action>]
  let inner: MiddlewareChain?
  /// The first sees an action first.
  let all: [any Middleware<State, Action>]

  init(_ own: [any Middleware<State, Action>], before inner: MiddlewareChain?) {
    self.own = own
    self.inner = inner
    all = own + (inner?.all ?? [])
  }
}

extension MutatingStore {
  /// Whether the store has passed this run's action through `chain` already.
  func hasRun(_ chain: MiddlewareChain<State, Action>) -> Bool {
    guard let outermost = engine.interactorFeature.middleware as? MiddlewareChain<State, Action> else { return false }
    return sequence(first: outermost, next: \.inner).contains { $0 === chain }
  }

  /// Runs a dispatch through the store's middleware, and then dispatches it in earnest.
  func runMiddleware(_ chain: MiddlewareChain<State, Action>?) async {
    var hasActionFailed: Bool = false
    let outcome: ActionOutcome = await pass(token.payload(as: Action.self), through: chain?.all[...] ?? []) {
      action, store in
      let run: RunToken = store.engine.makeRun(action, kind: .action, site: store.token.site)
      let outcome: ActionOutcome = await store.engine.submitAndWait(run, from: store.token)
      if case .failed = outcome { hasActionFailed = true }
      return outcome
    }
    engine.finish(token, outcome: outcome, isReported: hasActionFailed)
  }

  func pass(
    _ action: Action, through middleware: ArraySlice<any Middleware<State, Action>>,
    to last: (Action, isolated MutatingStore) async -> ActionOutcome
  ) async -> ActionOutcome {
    guard let first = middleware.first else { return await last(action, self) }
    return await first.handle(action, store: self) { await pass($0, through: middleware.dropFirst(), to: last) }
  }
}
