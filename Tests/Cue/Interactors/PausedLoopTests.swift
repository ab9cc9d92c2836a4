import Cue
import CueTesting
import Testing

@Suite(.timeLimit(.standard))
@MainActor
struct PausedLoopTests {
  private let gate: ServiceGate<Void, String> = ServiceGate(ignoresCancellation: true)
  private let calls: Recorder<Bool> = Recorder()

  /// The event "load" starts the effect, and any other is its result.
  private func makeLoop(_ mode: FeedbackMode) -> TestStore<Model, String> {
    let feedback: Feedback<Model, String, Void> = Feedback("get", when: { $0.isLoading }) { [gate, calls] _, _ in
      calls.add(true)
      return try await gate.call(())
    }
    return TestStore(
      state: Model(),
      interactor: FeedbackLoop(
        context: (), mode: mode, reducer: { $1 == "load" ? Model(isLoading: true) : Model(text: $1) },
        feedbacks: [feedback]))
  }

  @Test(arguments: [FeedbackMode.concurrent, .sequential], [false, true])
  func noEventComesOfAnEffectWhoseConditionHasEnded(mode: FeedbackMode, stopsHook: Bool) async throws {
    let store = makeLoop(mode)
    store.start("load")
    await store.settle()
    let pause = StoreHold(.paused, for: store.store)
    if stopsHook { store.store.stopHooks() }
    store.isLoading = false
    try gate.answer(with: "stale")
    await store.settle()
    #expect(store.text == "")
    pause.end()
  }

  @Test(arguments: [FeedbackMode.concurrent, .sequential])
  func aPauseNeitherCallsAnEffectOffNorRepeatsIt(mode: FeedbackMode) async throws {
    let store = makeLoop(mode)
    store.isLoading = true
    await store.settle()
    StoreHold(.paused, for: store.store).end()
    await store.settle()
    try gate.answer(with: "sent")
    await store.settle()
    #expect(store.text == "sent" && calls.values.count == 1)
  }
}
