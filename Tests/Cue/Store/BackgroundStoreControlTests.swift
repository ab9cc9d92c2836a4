import Cue
import CueTesting
import Testing

/// A background store takes requests in order, so a read comes after all that was asked before it.
@Suite(.timeLimit(.standard))
struct BackgroundStoreControlTests {
  private typealias Background = BackgroundStore<Model, ModelJob>

  enum Cancellation: CaseIterable {
    case byIdentifier, byErasedIdentifier, byAction, ofEverything
  }

  @Test(arguments: Cancellation.allCases)
  func cancellingFencesOnlyWhatItNames(cancellation: Cancellation) async {
    func erased(_ id: some Hashable & Sendable) { store.cancel(id: id) }
    let store: Background = BackgroundStore(state: Model(), interactor: Runner())
    let latch: Latch = Latch()
    let jobs: [ModelJob] = ["named", "other"].map { id in
      Job(id: id) { store in
        await latch.wait()
        store.log.append(id)
      }
    }
    let tasks: [ActionTask] = jobs.map { store.start($0) }
    switch cancellation {
    case .byIdentifier: store.cancel(id: "named")
    case .byErasedIdentifier: erased("named")
    case .byAction: store.cancel(jobs[0])
    case .ofEverything: store.cancelAll()
    }
    #expect(await store.log == [])
    latch.open()
    #expect(await tasks[0].outcome == .cancelled)
    #expect(await tasks[1].outcome == (cancellation == .ofEverything ? .cancelled : .finished))
    #expect(await store.log == (cancellation == .ofEverything ? [] : ["other"]))
  }

  @Test func hooksStopAndStartSinglyAndTogether() async {
    let sources: [Broadcast<Int>] = [Broadcast(), Broadcast()]
    let store: Background = BackgroundStore(
      state: Model(),
      interactor: HookedRunner {
        $0.assigning(sources[0], to: \.count)
      } second: {
        $0.assigning(sources[1], to: \.count)
      })
    func subscribers() async -> [Int] {
      _ = await store.count
      return sources.map(\.subscriberCount)
    }
    let statuses: Recorder<HookStatus> = Recorder()
    let token: SubscriptionToken = await store.hookStatuses(of: TestHook.first).sink(statuses.add)
    store.stopHook(TestHook.first)
    #expect(await subscribers() == [0, 1])
    store.stopHooks()
    #expect(await subscribers() == [0, 0])
    store.startHook(TestHook.second)
    #expect(await subscribers() == [0, 1])
    store.startHooks()
    #expect(await subscribers() == [1, 1])
    #expect(statuses.values == [.running, .stopped, .running])
    token.cancel()
  }

  @Test func aSubscriberGetsTheEventsOfItsType() async {
    let store: Background = BackgroundStore(state: Model(), interactor: Runner())
    let events: Recorder<String> = Recorder()
    let token: SubscriptionToken = store.emittedEvents(of: String.self).sink(events.add)
    await store.dispatch(
      Job { store in
        store.emit("saved")
        store.emit(7)
        store.emit("sent")
      })
    _ = await store.count
    #expect(events.values == ["saved", "sent"])
    token.cancel()
  }

  @Test func loggingLastsAsLongAsItsToken() async {
    let store: Background = BackgroundStore(state: Model(), interactor: Runner())
    let log: Recorder<String> = Recorder()
    let token: SubscriptionToken = store.enableLogging(to: log.add)
    await store.dispatch(Job("before") { $0.count = 1 })
    _ = await store.count
    token.cancel()
    await store.dispatch(Job("after") { $0.count = 2 })
    _ = await store.count
    #expect(log.values.contains { $0.contains(#"action Job("before")"#) })
    #expect(!log.values.contains { $0.contains(#"Job("after")"#) })
  }

  @Test func aStoreWithoutAnInteractorHoldsItsState() async {
    let store: BackgroundStore<Int, Never> = BackgroundStore(state: 1)
    #expect(await store.state == 1)
    store.reset(to: 2)
    #expect(await store.state == 2)
  }
}
