import CueHooks

/// Wraps every dispatch to a store: it can see, change, delay or drop an action, and see its outcome.
///
/// ```swift
/// struct SignedInOnly: Middleware {
///   func handle(
///     _ action: AppAction, store: isolated MutatingStore<AppState, AppAction>,
///     next: (AppAction) async -> ActionOutcome
///   ) async -> ActionOutcome {
///     store.user == nil ? .dropped : await next(action)
///   }
/// }
/// ```
public protocol Middleware<State, Action>: Sendable {
  /// The state of the store it wraps.
  associatedtype State: Sendable
  /// The actions of the store it wraps.
  associatedtype Action: Sendable

  /// Calls `next` to pass an action on, and returns the outcome that the sender sees.
  ///
  /// An action's policy applies when the last middleware passes it on. Cancelling its identifier, or a later action that
  /// replaces it, calls off the middleware with it, so that a delay or a retry cannot bring it back.
  func handle(
    _ action: Action, store: isolated MutatingStore<State, Action>, next: (Action) async -> ActionOutcome
  ) async -> ActionOutcome
}

/// An interactor whose actions pass through middleware. ``Interactor/intercepted(by:)`` makes one.
public struct Intercepted<Base: Interactor>: Interactor {
  let base: Base
  let middleware: [any Middleware<Base.State, Base.Action>]

  /// Calls the wrapped interactor.
  public func onAction(_ action: Base.Action, store: isolated MutatingStore<Base.State, Base.Action>) async throws {
    try await base.onAction(action, store: store)
  }

  /// Calls the wrapped interactor.
  public func onHook(_ hook: Base.Hook, store: isolated MutatingStore<Base.State, Base.Action>) -> HookStream {
    base.onHook(hook, store: store)
  }

  /// The wrapped interactor's children.
  public var children: Children<Base.State, Base.Action> { return base.children }
}

extension Interactor {
  /// This interactor behind `middleware`, of which the first sees an action first. Children have their own.
  public func intercepted(by middleware: any Middleware<State, Action>...) -> Intercepted<Self> {
    Intercepted(base: self, middleware: middleware + middlewareChain)
  }

  var middlewareChain: [any Middleware<State, Action>] {
    (self as? any HasMiddleware)?.erasedMiddleware as? [any Middleware<State, Action>] ?? []
  }
}

private protocol HasMiddleware {
  var erasedMiddleware: Any { get }
}

extension Intercepted: HasMiddleware {
  fileprivate var erasedMiddleware: Any { middleware }
}

extension MutatingStore {
  /// Runs a dispatch through the middleware from `index` on, and then dispatches it in earnest.
  func intercept(_ action: Action, from index: Int) async -> ActionOutcome {
    guard index < engine.middleware.count else {
      let inner: Run = ActionRun(action, runtime: runtime, site: run.site)
      let outcome: ActionOutcome = await engine.submitAndWait(inner, from: run)
      if case .failed = outcome { run.madeExtras.hasPassedOnFailure = true }
      return outcome
    }
    return await engine.middleware[index].handle(action, store: self) { await intercept($0, from: index + 1) }
  }
}

extension Run {
  /// Whether this is a gate and `run` its action. The gate has waited its turn, so the action need not wait again.
  final func passesOn(_ run: Run) -> Bool { isGate && !run.isGate && node === run.node }
}
