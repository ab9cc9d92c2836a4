import Cue
import CueTesting
import Foundation
import Testing

@Suite(.timeLimit(.standard))
@MainActor
struct DrivingTests {
  private func nap<State>() -> Job<State> { Job { try await $0.clock.sleep(for: .seconds(60)) } }

  @Test func anAwaitedDispatchOnTheStoreUnderneathSkipsTime() async throws {
    let store: TestStore<Family, Job<Family>> = TestStore(state: Family(), interactor: FamilyInteractor())
    let child: Store<Leaf, Job<Leaf>> = store.store.childStore(\.left)
    #expect(await store.store.dispatch(nap()) == .finished)
    #expect(await child.dispatch(nap()) == .finished)
    #expect(store.clock.now.offset == .seconds(120))
    try await store.finish()
  }

  @Test func aHeartbeatDoesNotRunAwayWhileAnActionIsOutside() async throws {
    let store: ModelTestStore = makeTestStore { store in
      HookStream(Flow.timer(every: .seconds(5), clock: store.clock)) { store.count = $0 }
    }
    let answer: Latch = Latch()
    // The answer comes from outside the queue, once the test has given up skipping.
    let token: SubscriptionToken = store.store.observe(\.count) {
      if $0 == 100 { Thread.detachNewThread { answer.open() } }
    }
    #expect(await store.dispatch(Job { _ in await answer.wait() }) == .finished)
    #expect(store.count == 100)
    token.cancel()
  }

  @Test func anEndlessTimeLimitIsAllowed() async {
    let store: ModelTestStore = makeTestStore()
    store.timeLimit = .seconds(Int64.max)
    #expect(await store.dispatch(Job { _ in try await Task.sleep(for: .milliseconds(20)) }) == .finished)
  }

  @Test func testHookDoesNotRunAHeartbeatForAHookThatHasFired() async {
    let interactor: HookedRunner<Model> = HookedRunner { store in
      HookStream(CurrentValue(1)) { _ in }
    } second: { store in
      HookStream(Flow.timer(every: .seconds(5), clock: store.clock)) { store.count = $0 }
    }
    let store: ModelTestStore = await TestStore.testHook(.first, trigger: {}, state: Model(), interactor: interactor)
    #expect(store.count == 0)
  }
}
