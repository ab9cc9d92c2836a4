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
  private let loading: State?
  private let recover: (@Sendable (State, any Error) -> State)?
  private let reducer: @Sendable (State, Action) async throws -> State

  /// Makes the interactor.
  /// - Parameters:
  ///   - loading: Shown while the reducer runs. The reducer still starts from the last real state.
  ///   - recover: Turns the last real state and an error into a state. Without it, or on cancellation, the last real
  ///     state comes back and the error leaves the action.
  ///   - reducer: The state that follows an event. What it returns replaces the whole state.
  public init(
    loading: State? = nil, recover: (@Sendable (State, any Error) -> State)? = nil,
    reducer: @escaping @Sendable (State, Action) async throws -> State
  ) {
    self.loading = loading
    self.recover = recover
    self.reducer = reducer
  }

  /// Waits for earlier events, then reduces this one.
  public func onAction(_ action: Action, store: isolated MutatingStore<State, Action>) async throws {
    let failure: Promise<any Error> = Promise()
    let turn: RunToken = store.begin(
      KeyedEffect(name: "reduce \(Dump.line(action))", cancelIdentifier: 0, concurrencyPolicy: .queue) { store in
        do { try await reduce(action, store: store) } catch { failure.resolve(error) }
      })
    let outcome: ActionOutcome = await turn.outcomeForCaller(awaiter: store.token)
    if let error = failure.current { throw error }
    if outcome != .finished { throw CancellationError() }
  }

  private func reduce(_ action: Action, store: isolated MutatingStore<State, Action>) async throws {
    var real: State = store.state
    if let loading {
      store.onCancel { $0 = real }
      store.state = loading
    }
    do {
      real = try await reducer(real, action)
    } catch {
      guard let recover, !error.isCancellation else {
        if loading != nil { store.state = real }
        throw error
      }
      real = recover(real, error)
    }
    store.state = real
  }
}
