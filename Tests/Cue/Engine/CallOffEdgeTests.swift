import Cue
import CueTesting
import Testing

/// Call-offs that come from a hook, an observer or the mailbox.
@Suite(.timeLimit(.standard))
@MainActor
struct CallOffEdgeTests {
  @Test("A hook that resets goes on to the end of its handler, and then exists once")
  func resetFromAHook() async throws {
    let events: Broadcast<String> = Broadcast()
    let store: ModelTestStore = makeTestStore { store in
      HookStream(events) { event in
        if event == "out" { store.reset(to: Model()) }
        try await store.clock.sleep(for: .seconds(1))
        store.text += event
      }
    }
    for event in ["out", "old"] { events.send(event) }
    await store.advance(by: .seconds(5))
    events.send("new")
    await store.advance(by: .seconds(5))
    #expect((store.text, events.subscriberCount) == ("outnew", 1))
    #expect(store.store.hookStatus(of: TestHook.first) == .running)
    events.send("out")
    await store.settle()
    store.reset(to: Model())
    await store.advance(by: .seconds(5))
    #expect((store.text, events.subscriberCount) == ("", 1))
    try await store.finish()
  }

  @Test("What observers of clean-ups dispatch is called off even if an observer made the reset")
  func resetFromAnObserver() {
    let store: ModelStore = makeStore()
    let tokens: [SubscriptionToken] = [
      store.observe(\.isLoading) { isExpired in
        guard isExpired else { return }
        store.reset(to: Model())
        store.start(Job { $0.count = 1 })
      },
      store.observe(\.text) { text in if !text.isEmpty { store.start(Job { $0.count = -1 }) } },
    ]
    store.start(
      Job { store in
        store.onCancel { $0.text = "old" }
        try await store.clock.sleep(for: .seconds(3_600))
      })
    store.isLoading = true
    #expect(store.state == Model(count: 1))
    SubscriptionToken(tokens).cancel()
  }

  @Test func anAwaitedActionInheritsNothingFromTheOneBefore() async {
    let (issues, handles, freed): (Recorder<String>, Recorder<ModelJob.Handle>, Latch) = (
      Recorder(), Recorder(), Latch()
    )
    let store: ModelStore = makeStore(issues: issues)
    await store.dispatch(Job("first") { [canary = Canary(freed)] _ in _ = canary })
    #expect(freed.isOpen)
    await store.dispatch(Job("second") { handles.add($0) })
    await store.dispatch(Job("third") { _ in await handles.values[0].update { $0.count = 1 } })
    #expect(store.count == 0)
    #expect(issues.values.count == 1 && issues.values[0].contains("second"))
  }

  @Test func anActionThatIsCancelledInTheMailboxLeavesNothing() async throws {
    let store: ModelTestStore = makeTestStore()
    store.store.post(Job(id: "x") { $0.count = 1 }).cancel()
    await store.settle()
    #expect((store.count, store.store.workInFlight.actions.count) == (0, 0))
  }

  @Test func anActionThatAnotherThreadCancelsAtOnceStillReplaces() async {
    let store: ModelTestStore = makeTestStore()
    let older: ActionTask = store.start(Job(id: "x") { try await $0.clock.sleep(for: .seconds(1)) })
    store.store.post(Job(id: "x") { _ in }).cancel(isolation: nil)
    #expect(await older.outcome == .cancelled)
  }

  @Test func aCleanUpDoesNotUndoAWriteThatWasFenced() async {
    let (store, latch): (ModelTestStore, Latch) = (makeTestStore(), Latch())
    let tasks: Recorder<ActionTask> = Recorder()
    tasks.add(
      store.start(
        Job { store in
          await latch.wait()
          tasks.values[0].cancel(isolation: nil)
          store.count += 1
          store.finally { $0.count -= 1 }
        }))
    latch.open()
    await store.settle()
    #expect(store.count == 0)
  }
}
