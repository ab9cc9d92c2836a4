import Cue
import CueTesting
import Testing

@Suite(.timeLimit(.standard))
@MainActor
struct HandleControlTests {
  enum Cancellation: CaseIterable {
    case byErasedIdentifier, byAction, ofEverything
  }

  @Test(arguments: Cancellation.allCases)
  func anActionCancelsOthersAndGoesOn(cancellation: Cancellation) async throws {
    let store: ModelTestStore = makeTestStore()
    let jobs: [ModelJob] = ["named", "other"].map { id in
      Job(id: id) { store in
        try await store.clock.sleep(for: .seconds(1))
        store.log.append(id)
      }
    }
    for job in jobs { store.start(job) }
    await store.dispatch(
      Job { store in
        switch cancellation {
        case .byErasedIdentifier: store.cancel(erasing: "named")
        case .byAction: store.cancel(jobs[0])
        case .ofEverything: store.cancelAll()
        }
        store.log.append("canceller")
      })
    await store.advance(by: .seconds(1))
    #expect(store.log == (cancellation == .ofEverything ? ["canceller"] : ["canceller", "other"]))
    try await store.finish()
  }

  @Test func anActionStopsStartsAndWatchesAHook() async throws {
    let source: Broadcast<Int> = Broadcast()
    let store: ModelTestStore = makeTestStore(hook: { store in HookStream(source) { store.items.append($0) } })
    let statuses: Recorder<HookStatus> = Recorder()
    store.start(
      Job { store in
        for await status in store.hookStatuses(of: TestHook.first) { statuses.add(status) }
      })
    await store.dispatch(Job { $0.stopHook(TestHook.first) })
    source.send(1)
    await store.dispatch(Job { $0.startHook(TestHook.first) })
    source.send(2)
    await store.settle()
    #expect(store.items == [2])
    #expect(statuses.values == [.running, .stopped, .running])
    store.cancelAll()
    try await store.finish()
  }
}

extension MutatingStore {
  /// Generic code reaches the overload that takes an identifier of any type.
  fileprivate func cancel(erasing id: some Hashable & Sendable) {
    cancel(id: id)
  }
}
