import Cue
import CueSupport
import CueTesting
import Synchronization
import Testing

@Suite(.timeLimit(.standard))
struct PressureTests {
  private final class Flood: Sendable {
    let sent: Atomic<Int> = Atomic(0)
    let isOver: Atomic<Bool> = Atomic(false)
    let bystander: Atomic<UInt> = Atomic(0)
  }

  @Test func aSenderIsNotKeptByAnotherThreadsFlood() async {
    let (source, flood, seen): (Broadcast<Int>, Flood, Recorder<Int>) = (Broadcast(), Flood(), Recorder())
    let token: SubscriptionToken = source.sink { number in
      seen.add(number)
      if number == 0 { flood.bystander.store(Platform.threadIdentifier, ordering: .relaxed) }
      guard flood.bystander.load(ordering: .relaxed) == Platform.threadIdentifier else { return }
      // For as long as the bystander delivers, the flood is ahead of it.
      while flood.sent.load(ordering: .relaxed) < number + 2 {}
    }
    await onThreads(2) { thread in
      guard thread == 1 else {
        source.send(0)
        return flood.isOver.store(true, ordering: .relaxed)
      }
      while flood.bystander.load(ordering: .relaxed) == 0 {}
      while !flood.isOver.load(ordering: .relaxed) {
        source.send(flood.sent.load(ordering: .relaxed) + 1)
        flood.sent.add(1, ordering: .relaxed)
      }
    }
    #expect(seen.values == Array(0...flood.sent.load(ordering: .relaxed)))
    token.cancel()
  }

  @Test func collectedElementsKeepTheirSourcesBound() async throws {
    let dropped: Recorder<Int> = Recorder()
    let source: Broadcast<Int> = Broadcast(buffering: .newest(2), onDrop: dropped.add)
    var batches: Flow<[Int], Never>.Iterator = source.collect(count: 2).makeAsyncIterator()
    for number in 1...8 { source.send(number) }
    source.finish()
    #expect(try await batches.rest() == [[5, 6], [7, 8]])
    #expect(dropped.values == [1, 2, 3, 4])
  }

  @Test @MainActor func aSourceThatWaitsForItsConsumerDoesNotTimeOut() async {
    let store: ModelTestStore = makeTestStore()
    let outcome: ActionOutcome = await store.dispatch(
      Job { store in
        let numbers: AsyncStream<Int> = AsyncStream { continuation in
          for number in 1...600 { continuation.yield(number) }
          continuation.finish()
        }
        for try await number in Flow(numbers).timeout(after: .seconds(1), clock: store.clock) {
          try await store.clock.sleep(for: .milliseconds(10))
          store.count = number
        }
      })
    #expect((outcome, store.count) == (.finished, 600))
  }

  @Test @MainActor func elementsWaitForAStoresCurrentValue() async throws {
    let (store, taps): (Store<Int, Never>, Broadcast<String>) = (Store(state: 7), Broadcast())
    let current: Flow<Int, Never> = store.publisher.withCurrent.state
    var paired: Flow<String, Never>.Iterator = taps.withLatestFrom(current.map { $0 + 1 }).map { "\($0)\($1)" }
      .makeAsyncIterator()
    var unpaired: Flow<(String, Int), Never>.Iterator = taps.withLatestFrom(current.dropFirst()).makeAsyncIterator()
    taps.send("a")
    taps.send("b")
    taps.finish()
    #expect(try await paired.rest() == ["a8", "b8"])
    #expect(try await unpaired.rest().isEmpty)
    withExtendedLifetime(store) {}
  }

  @Test @MainActor func elementsThatWaitGoWithTheirSubscription() {
    let (store, freed): (Store<Int, Never>, Latch) = (Store(state: 7), Latch())
    CurrentValue(Canary(freed)).withLatestFrom(store.publisher.withCurrent.state).sink { _ in }.cancel()
    #expect(freed.isOpen)
  }

  @Test @MainActor func assigningABacklogLetsOtherWorkIn() async {
    final class Label { var number: Int = 0 }
    let label: Label = Label()
    let token: SubscriptionToken = Flow(elements: Array(1...10_000)).assign(to: \.number, on: label)
    #expect(await Task { label.number }.value < 10_000)
    token.cancel()
  }
}
