import CueEngine
import CueSupport

/// An interactor made of one asynchronous reducer. Events run strictly one at a time, in order.
///
/// ```swift
/// AsyncReducer<Page, PageEvent>(loading: .loading, recover: { _, error in .failed("\(error)") }) { state, event in
///   .loaded(try await service.product())
/// }
/// ```
public struct AsyncReducer<State: Sendable, Action: Sendable>: Interactor {
  private let loading: (@Sendable (State, Action) -> State?)?
  private let recover: (@Sendable (State, Action, any Error) -> State)?
  private let reducer: @Sendable (State, Action) async throws -> State

  /// Makes the interactor.
  /// - Parameters:
  ///   - loading: Shown while the reducer runs. The reducer starts from the last real state, and a save holds that
  ///     state instead of this one.
  ///   - recover: Turns the last real state and an error into a state. Without it, or on cancellation, the last real
  ///     state comes back and the error leaves the action.
  ///   - reducer: The state that follows an event. What it returns replaces the whole state, but for what others have
  ///     written meanwhile to a shared field, unless the reducer has changed the same value.
  public init(
    loading: State? = nil, recover: (@Sendable (State, any Error) -> State)? = nil,
    reducer: @escaping @Sendable (State, Action) async throws -> State
  ) {
    self.loading = { _, _ in loading }
    self.recover = recover.map { recover in { @Sendable state, _, error in recover(state, error) } }
    self.reducer = reducer
  }

  /// Makes an interactor whose loading state and recovery depend on the event.
  /// - Parameters:
  ///   - loading: Turns the last real state and the event into what is shown while the reducer runs, or `nil` for nothing.
  ///     A save holds the last real state instead.
  ///   - recover: Turns the last real state, the event and its error into a state.
  ///   - reducer: The state that follows an event. What it returns replaces the whole state, but for what others have
  ///     written meanwhile to a shared field, unless the reducer has changed the same value.
  @_disfavoredOverload
  public init(
    loading: (@Sendable (State, Action) -> State?)? = nil,
    recover: (@Sendable (State, Action, any Error) -> State)? = nil,
    reducer: @escaping @Sendable (State, Action) async throws -> State
  ) {
    self.loading = loading
    self.recover = recover
    self.reducer = reducer
  }

  /// Waits for earlier events, then reduces this one.
  public func onAction(_ action: Action, store: isolated MutatingStore<State, Action>) async throws {
    try await store.takeTurn("reduce \(Dump.line(action))", key: .reducersTurn) { try await reduce(action, store: $0) }
  }

  private func reduce(_ action: Action, store: isolated MutatingStore<State, Action>) async throws {
    var real: State = store.state
    let loading: State? = self.loading?(real, action).map { store.engine.fillingSharedFields(of: $0, from: real) }
    var shown: State = loading ?? real
    /// Keeps what others have written, but a write on top of a placeholder must not take the place of the real value.
    func withoutLoading(_ current: State) -> State { Rebase().value(from: shown, to: real, onto: current) }
    /// `new`, with what others have written to its shared fields since `shown` was.
    func successor(_ new: State, of current: State) -> State {
      func shared(_ state: State) -> State { store.engine.replacingSharedFields(of: real) { state } }
      return store.engine.replacingSharedFields(of: new) {
        let others: State = withoutLoading(current)
        if Rebase.changesClash(shared(current), shared(real), from: shared(shown))
          || Rebase.changesClash(shared(others), shared(new), from: real)
        {
          Self.warnOfClash()
        }
        return Rebase().value(from: real, to: new, onto: others)
      }
    }
    func show(_ new: State) {
      real = successor(new, of: store.state)
      shown = real
      store.state = real
    }
    var endStandIn: (() -> Void)?
    defer { endStandIn?() }
    if let loading {
      store.onCancel {
        endStandIn?()
        $0 = successor(real, of: $0)
      }
      if store.token.isLive { endStandIn = store.engine.beginStandIn(real: withoutLoading) }
      store.state = loading
    }
    do {
      show(try await reducer(real, action))
    } catch {
      guard let recover, !error.isCancellation else {
        if loading != nil { show(real) }
        throw error
      }
      show(recover(real, action, error))
    }
  }

  /// It is no issue, because a reducer may well mean to remove or replace what others were writing.
  private static func warnOfClash() {
    Platform.printError(
      "Cue: while an AsyncReducer of \(State.self) was waiting, a child or a shared field was written where its result or "
        + "its loading state differs too, so one of the two was dropped. Send that write as an event, and give `loading:` "
        + "a closure that keeps the data.")
  }
}
