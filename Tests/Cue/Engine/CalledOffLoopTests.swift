import Cue
import CueTesting
import Testing

/// Every wait of a called-off action fails at once, and its private copy never changes.
@Suite(.timeLimit(.standard))
@MainActor
struct CalledOffLoopTests {
  enum Wait: CaseIterable {
    case sleep, dispatch, outcomeOfStart, dispatchToChild

    func run(on store: isolated Job<Family>.Handle) async {
      switch self {
      case .sleep: try? await store.clock.sleep(for: .milliseconds(50))
      case .dispatch: await store.dispatch(Job { try await $0.clock.sleep(for: .seconds(1)) })
      case .outcomeOfStart: _ = await store.start(Job { try await $0.clock.sleep(for: .seconds(1)) }).outcome
      case .dispatchToChild: await store.dispatch(Job<Leaf> { try await $0.clock.sleep(for: .seconds(1)) }, to: \.left)
      }
    }
  }

  @Test(arguments: Wait.allCases)
  func aLoopThatSwallowsFailuresSlowsDownToAboutATurnASecond(wait: Wait) async throws {
    let (store, turns) = (TestStore(state: Family(), interactor: FamilyInteractor()), Recorder<Int>())
    store.start(
      Job { store in
        while store.log.isEmpty && turns.values.count < 1_000 {
          turns.add(0)
          await wait.run(on: store)
        }
      })
    store.cancelAll()
    await store.advance(by: .seconds(60))
    #expect((150..<200).contains(turns.values.count))
    try await store.finish()
  }

  @Test func aHandlerOnItsWayOutIsNotHeldUp() async {
    let (store, end) = (makeTestStore(), Latch())
    store.start(
      Job { store in
        for _ in 0..<20 { try? await store.clock.sleep(for: .seconds(1)) }
        end.open()
      })
    store.cancelAll()
    await store.settle()
    #expect(end.isOpen)
  }

  enum CancelledWait: CaseIterable {
    case storeClock, virtualClock, flow, sendWhenReady, serviceGate
  }

  @Test(arguments: CancelledWait.allCases)
  func aWaitInACancelledTaskLetsOthersRun(wait: CancelledWait) async {
    let (clock, source, turns) = (VirtualClock(), Broadcast<Int>(), Recorder<Int>())
    let store = makeTestStore(clock: clock)
    store.start(
      Job { store in
        withUnsafeCurrentTask { $0?.cancel() }
        while !store.isLoading && turns.values.count < 1_000 {
          turns.add(0)
          switch wait {
          case .storeClock: try? await store.clock.sleep(for: .seconds(1))
          case .virtualClock: try? await clock.sleep(for: .seconds(1))
          case .flow: for await _ in source {}
          case .sendWhenReady: try? await source.sendWhenReady(1)
          case .serviceGate: try? await ServiceGate<Int, Void>().call(1)
          }
        }
      })
    store.isLoading = true
    await store.settle()
    #expect(turns.values.count == 1)
  }

  @Test func anAwaitedActionsTaskIsCancelledByAReset() async {
    let (store, isPolling, polls) = (makeStore(), Latch(), Recorder<Int>())
    let screen = Task {
      await store.dispatch(
        Job { store in
          while !Task.isCancelled && polls.values.count < 50 {
            polls.add(0)
            isPolling.open()
            try? await store.clock.sleep(for: .seconds(3_600))
          }
          store.finally { _ in polls.add(1) }
        })
    }
    await isPolling.wait()
    store.reset(to: Model())
    #expect(await screen.value == .cancelled)
    #expect(polls.values.count { $0 == 0 } == 1)
  }

  @Test func aFailedActionKeepsNothingAlive() async {
    struct Failure: Error { let canary: Canary }
    let (store, freed) = (makeStore(), Latch())
    await store.dispatch(Job { _ in throw Failure(canary: Canary(freed)) })
    await freed.wait()
    #expect(store.workInFlight.actions.isEmpty)
  }
}
