import Cue
import CueTesting
import Dispatch
import Testing

@Suite(.timeLimit(.standard))
struct BackgroundStoreTests {
  @Test func itsReleaseComesAfterWhatWasSentBefore() async throws {
    let isReleased: DispatchSemaphore = DispatchSemaphore(value: 0)
    var store: BackgroundStore<Model, ModelJob>? = BackgroundStore(state: Model(), interactor: Runner())
    var counts = store?.publisher.count.makeAsyncIterator()
    store?.start(Job { _ in { _ = isReleased.wait(timeout: .distantFuture) }() })
    store?.start(Job { $0.count = 1 })
    store = nil
    isReleased.signal()
    #expect(try await counts?.rest() == [1])
  }

  @Test func itRunsTheSameEngine() async {
    let latch: Latch = Latch()
    let store: BackgroundStore<Model, ModelJob> = BackgroundStore(state: Model(), interactor: Runner())
    let load: (String) -> ModelJob = { text in
      Job(id: "load") { store in
        store.preconditionIsolated()
        store.log.append(text)
        await latch.wait()
        store.text = text
      }
    }
    let tasks: [ActionTask] = [store.start(load("A")), store.start(load("B"))]
    #expect(await store.log == ["A", "B"])
    latch.open()
    #expect(await tasks[0].outcome == .cancelled)
    #expect(await tasks[1].outcome == .finished)
    #expect(await store.text == "B")
    store.reset(to: Model(count: 1))
    #expect(await store.dispatch(Job { $0.count += 1 }) == .finished)
    #expect(await store.state == Model(count: 2))
  }

  @Test("Hooks of a background store are subscribed when init returns")
  func hooksAreSubscribed() async {
    struct Listener: Interactor {
      let source: Broadcast<Int>

      func onHook(_ hook: TestHook, store: isolated MutatingStore<Int, Never>) -> HookStream {
        hook == .first ? HookStream(source) { store.state += $0 } : .idle
      }
    }
    let source: Broadcast<Int> = Broadcast()
    let store: BackgroundStore<Int, Never> = BackgroundStore(state: 0, interactor: Listener(source: source))
    #expect(source.subscriberCount == 1)
    source.send(5)
    #expect(await store.publisher.withCurrent.state.first { $0 > 0 } == 5)
  }

  @Test func stretchesAreAtomicUnderContention() async {
    let store: BackgroundStore<Model, ModelJob> = BackgroundStore(state: Model(), interactor: Runner())
    await withDiscardingTaskGroup { group in
      for _ in 0..<2_000 {
        group.addTask {
          await store.dispatch(
            Job { store in
              await Task.yield()
              store.count = store.count + 1
            })
        }
      }
    }
    #expect(await store.count == 2_000)
  }

  @Test("A save dispatched just before the release still runs")
  func saveOutlives() async {
    let (latch, freed): (Latch, Latch) = (Latch(), Latch())
    let task: ActionTask = BackgroundStore(state: Canary(freed), interactor: Runner())
      .start(Job(untilFinished: true) { _ in await latch.wait() })
    latch.open()
    #expect(await task.outcome == .finished)
    await freed.wait()
  }
}
