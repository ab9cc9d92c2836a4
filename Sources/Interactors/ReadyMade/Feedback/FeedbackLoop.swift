import CueEngine
import CueHooks
import CueObservation
import CueSupport

/// An interactor made of a pure reducer and feedbacks.
///
/// After each event, every feedback whose condition holds runs, unless it is running already. An event's action ends
/// when it has settled: when the effects that it started, and the events that they returned, have ended. A first
/// state, a binding or a parent that makes a condition true starts its effect too.
///
/// An interactor may forward to several loops, and each keeps to its own effects. A loop that is made after its store,
/// such as in a computed property, is known by the line that made it, so two such loops need a line each.
public struct FeedbackLoop<State: Sendable, Action: Sendable, Context: Sendable>: Interactor {
  /// The loop's one hook.
  public enum Hook: CaseIterable, Sendable {
    /// Follows the changes that no event made.
    case conditions
  }

  typealias Handle = MutatingStore<State, Action>

  let roundLimit: Int
  let feedbacks: [Feedback<State, Action, Context>]
  let onSettled: @Sendable (Action, State) -> Void
  private let context: Context
  private let mode: FeedbackMode
  private let reducer: @Sendable (State, Action) -> State
  private let site: CallSite
  private let number: Int = LoopRegistry.nextNumber()

  /// Makes a loop in the mode ``FeedbackMode/concurrent``, for programs that name the initialiser by these labels.
  @_disfavoredOverload
  public init(
    context: Context, roundLimit: Int = 5, reducer: @escaping @Sendable (State, Action) -> State,
    feedbacks: [Feedback<State, Action, Context>], onSettled: @escaping @Sendable (Action, State) -> Void = { _, _ in }
  ) {
    self.init(
      context: context, mode: .concurrent, roundLimit: roundLimit, reducer: reducer, feedbacks: feedbacks,
      onSettled: onSettled)
  }

  /// Makes a loop.
  /// - Parameters:
  ///   - context: The services that effects are given.
  ///   - mode: Whether events and effects overlap.
  ///   - roundLimit: How many rounds may follow an event before the loop is reported as misuse and left. A round is
  ///     the effects that one event starts or, in a sequential loop, one pass through the list.
  ///   - fileID: Where it is made.
  ///   - line: Where it is made.
  ///   - reducer: The state that follows an event.
  ///   - feedbacks: The effects and their conditions.
  ///   - onSettled: Called with each event from outside, and the state, when that event has settled.
  public init(
    context: Context, mode: FeedbackMode = .concurrent, roundLimit: Int = 5, fileID: StaticString = #fileID,
    line: UInt = #line, reducer: @escaping @Sendable (State, Action) -> State,
    feedbacks: [Feedback<State, Action, Context>], onSettled: @escaping @Sendable (Action, State) -> Void = { _, _ in }
  ) {
    self.context = context
    self.mode = mode
    site = CallSite(fileID, line)
    self.roundLimit = roundLimit
    self.reducer = reducer
    self.feedbacks = feedbacks
    self.onSettled = onSettled
  }

  /// Reduces the event, and waits for the effects that follow.
  public func onAction(_ action: Action, store: isolated MutatingStore<State, Action>) async throws {
    guard mode == .concurrent else { return try await handleInTurn(action, store: store) }
    let holding: [Int] = reduce(action, store: store)
    let record: LoopRecord = record(in: store)
    let round: Int = store.awaiters.count { record.owns($0.effectKey) }
    // An effect whose caller has cancelled it will bring no event, so it makes way for a new one.
    for key in holding.map(record.key) where store.engine.effects(id: key).first?.isCancelledByCaller == true {
      store.cancelEffect(key)
    }
    let due: [Int] = holding.filter { store.engine.effects(id: record.key(ofFeedback: $0)).isEmpty }
    guard due.isEmpty || round < roundLimit else { throw unsettled(stillDue: due) }
    for effect in due.map({ startEffect($0, store: store) }) { _ = await effect.outcomeForCaller(awaiter: store.token) }
    if round == 0 && store.token.isLive { onSettled(action, store.state) }
  }

  /// Starts the effects of the first state, and of changes that no event made.
  public func onHook(_ hook: Hook, store: isolated MutatingStore<State, Action>) -> HookStream {
    guard let lifetime = store.hook?.lifetime(of: store.token) else { return .idle }
    // Its effects are actions' work, which a pause leaves alone.
    store.hook?.isPausable = false
    let record: LoopRecord = record(in: store)
    var held: [Int] = []
    store.engine.observe(
      \State.self, startingWithCurrent: true, during: lifetime, origin: ObserverOrigin { "a feedback loop" }
    ) { state in
      guard !record.isReducing else { return held = feedbacks.indices.filter { feedbacks[$0].condition(state) } }
      let before: [Int] = exchange(&held, with: cancelStaleEffects(store))
      let due: [Int] = held.filter { !before.contains($0) }
      guard mode == .concurrent else { return runInTurn(due, store: store) }
      for index in due { _ = startEffect(index, store: store) }
    }
    return .idle
  }

  func record(in store: isolated Handle) -> LoopRecord {
    store.engine.interactorFeature.loops.record(ofLoop: number, madeAt: site)
  }

  /// Returns the feedbacks whose conditions hold afterwards.
  @discardableResult
  func reduce(_ action: Action, store: isolated Handle) -> [Int] {
    let record: LoopRecord = record(in: store)
    let wasReducing: Bool = exchange(&record.isReducing, with: true)
    store.update { $0 = reducer($0, action) }
    record.isReducing = wasReducing
    record.eventsReduced += 1
    return cancelStaleEffects(store)
  }

  func startEffect(_ index: Int, store: isolated Handle) -> RunToken {
    store.begin(
      KeyedEffect(feedbacks[index].name, key: record(in: store).key(ofFeedback: index)) { store in
        guard let event = try await feedbacks[index].effect(store.state, context) else { return }
        // If the hook is not running, no one has seen the condition end.
        guard feedbacks[index].condition(store.state) else { return }
        // The effect is over, so its event may end its condition, or start it again.
        store.engine.releaseIdentifier(of: store.token)
        await store.dispatch(event)
      })
  }

  func unsettled(stillDue due: [Int]) -> StoreMisuse {
    StoreMisuse(
      "The feedback loop has not settled after \(roundLimit) rounds; still due: "
        + due.map { feedbacks[$0].name }.joined(separator: ", ")
        + ". Have the reducer end the condition when the effect's event arrives, or raise `roundLimit`.")
  }

  /// Returns the feedbacks whose conditions hold.
  private func cancelStaleEffects(_ store: isolated Handle) -> [Int] {
    let state: State = store.state
    let record: LoopRecord = record(in: store)
    return feedbacks.indices.filter { index in
      guard !feedbacks[index].condition(state) else { return true }
      store.cancelEffect(record.key(ofFeedback: index))
      return false
    }
  }
}
