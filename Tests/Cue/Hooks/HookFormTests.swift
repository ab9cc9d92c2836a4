import Cue
import CueTesting
import Testing

/// An `onHook` that just misses the requirement runs, or is reported.
@Suite(.timeLimit(.standard))
@MainActor
struct HookFormTests {
  private enum Listed: CaseIterable { case first, second }
  private enum Unlisted { case first, second }

  private struct NotIterable: Interactor {
    func onAction(_ action: Int, store: isolated MutatingStore<Int, Int>) async throws {}

    func onHook(_ hook: Unlisted, store: isolated MutatingStore<Int, Int>) -> HookStream {
      HookStream(Flow(elements: [hook == .first ? 1 : 10])) { store.state += $0 }
    }
  }

  private struct Throwing: Interactor {
    func onAction(_ action: Int, store: isolated MutatingStore<Int, Int>) async throws {}

    func onHook(_ hook: Listed, store: isolated MutatingStore<Int, Int>) throws -> HookStream {
      guard hook == .first else { throw Oops() }
      return store.assigning(CurrentValue(1), to: \.self)
    }
  }

  private struct Awaiting: Interactor {
    let source = Broadcast<Int>()

    func onAction(_ action: Int, store: isolated MutatingStore<Int, Int>) async throws {}

    func onHook(_ hook: Listed, store: isolated MutatingStore<Int, Int>) async throws -> HookStream {
      try await store.clock.sleep(for: .seconds(1))
      return hook == .first ? store.assigning(source, to: \.self) : .idle
    }
  }

  private struct WithPayload: Interactor {
    func onAction(_ action: Int, store: isolated MutatingStore<Int, Int>) async throws {}
    func onHook(_ hook: Int?, store: isolated MutatingStore<Int, Int>) -> HookStream { .idle }
  }

  private struct WithoutCases: Interactor {
    func onAction(_ action: Int, store: isolated MutatingStore<Int, Int>) async throws {}
    func onHook(_ hook: Never, store: isolated MutatingStore<Int, Int>) -> HookStream {}
  }

  @Test func hooksThatAreNotCaseIterableRun() async throws {
    let store = TestStore(state: 0, interactor: NotIterable())
    try await store.finish()
    #expect((store.state, store.store.hookStatus(of: Unlisted.second)) == (11, .ended))
  }

  @Test func theyRunInAChildAndBehindMiddleware() async throws {
    struct Parent: Interactor {
      var children: Children<Model, Never> { Child(\.count, NotIterable().intercepted()) }
    }
    let store = TestStore(state: Model(), interactor: Parent())
    try await store.finish()
    #expect(store.count == 11)
  }

  @Test func anOnHookThatThrowsRunsAndItsErrorIsReported() async {
    let store = TestStore(state: 0, interactor: Throwing())
    await store.settle()
    #expect((store.state, store.store.hookStatus(of: Listed.second)) == (1, .failed))
    #expect(store.takeIssues().map { $0.error is Oops } == [true])
  }

  @Test func anAsynchronousOnHookSubscribesWhenItReturnsUnlessItWasStopped() async throws {
    let logic = Awaiting()
    let store = TestStore(state: 0, interactor: logic)
    store.store.stopHook(Listed.first)
    await store.advance(by: .seconds(1))
    #expect((logic.source.subscriberCount, store.store.hookStatus(of: Listed.second)) == (0, .idle))
    store.store.startHook(Listed.first)
    await store.advance(by: .seconds(1))
    logic.source.send(7)
    try await store.finish()
    #expect(store.state == 7)
  }

  @Test func aHookThatRetriesGoesOnWhenConnectingAgainThrows() async {
    struct Reconnecting: Interactor {
      let tries = Recorder<Int>()

      func onAction(_ action: Int, store: isolated MutatingStore<Int, Int>) async throws {}

      func onHook(_ hook: TestHook, store: isolated MutatingStore<Int, Int>) async throws -> HookStream {
        guard hook == .first else { return .idle }
        tries.add(0)
        if tries.values.count == 2 { throw Oops() }
        let source = FailableBroadcast<Int, Oops>()
        source.finish(throwing: tries.values.count == 1 ? Oops() : nil)
        return HookStream(source) { _ in }.retrying()
      }
    }
    let store = TestStore(state: 0, interactor: Reconnecting())
    await store.advance(by: .seconds(60))
    #expect((store.store.hookStatus(of: TestHook.first), store.takeIssues().count) == (.ended, 2))
  }

  @Test func hooksThatCannotBeListedAreReported() {
    let issues = TestStore(state: 0, interactor: WithPayload()).takeIssues().map(\.description)
    #expect(issues.count == 1 && issues[0].contains("WithPayload") && issues[0].contains("to CaseIterable"))
    #expect(TestStore(state: 0, interactor: WithoutCases()).takeIssues().isEmpty)
  }

  @Test func aHookControlComesAfterWhatWasPostedBeforeIt() async {
    let source = Broadcast<Int>()
    let store = Store(state: Model(), interactor: HookedRunner<Model> { $0.assigning(source, to: \.count) })
    for stop in [{ store.stopHook(TestHook.first) }, { store.stopHooks() }] {
      let posted = store.post(Job { $0.startHook(TestHook.first) })
      stop()
      _ = await posted.outcome
      #expect(store.hookStatus(of: TestHook.first) == .stopped)
    }
  }
}
