import Cue
import CueSupport
import Foundation
import Testing

@Suite(.timeLimit(.longForm("CUE_SOAK_SECONDS", perMinute: 30)))
struct SoakTests {
  /// One round unless `CUE_SOAK_SECONDS` asks for more, in which case resident memory is printed as it goes.
  @Test func storesAndChildrenComeAndGoOnRealThreads() async {
    let start: ContinuousClock.Instant = .now
    var rounds: Int = 0
    repeat {
      await withDiscardingTaskGroup { group in
        for index in 0..<4 { group.addTask { await round(isOnMain: index == 0) } }
      }
      rounds += 1
      if rounds.isMultiple(of: 500), let memory = try? String(contentsOfFile: "/proc/self/statm", encoding: .utf8) {
        Platform.printError("\(rounds) rounds, \(.now - start): \(memory.split(separator: " ")[1]) pages resident")
      }
    } while .now - start < .seconds(setting("CUE_SOAK_SECONDS", default: 0))
  }

  private func round(isOnMain: Bool) async {
    let (interactor, freed): (FamilyInteractor, Latch) = (FamilyInteractor(), Latch())
    let counts: Recorder<Int> = Recorder()
    do {
      var state: Family = Family()
      state.left.canary = Canary(freed)
      if isOnMain {
        let store: Store<Family, Job<Family>> = await Store(state: state, interactor: interactor)
        await work(interactor, counts, publisher: store.publisher) { store.post($0) }
      } else {
        let store: BackgroundStore<Family, Job<Family>> = BackgroundStore(state: state, interactor: interactor)
        await work(interactor, counts, publisher: store.publisher) { store.start($0) }
      }
    }
    await freed.wait()
    #expect(counts.values == Array(1...60))
    #expect(interactor.ticks.subscriberCount == 0)
  }

  private func work(
    _ interactor: FamilyInteractor, _ counts: Recorder<Int>, publisher: StatePublisher<Family>,
    start: @escaping @Sendable (Job<Family>) -> ActionTask
  ) async {
    let token: SubscriptionToken = publisher[\.left.count].sink(counts.add)
    let tasks: Recorder<ActionTask> = Recorder()
    await onThreads(3) { thread in
      for number in 0..<20 {
        let churn: ActionTask = start(
          Job(id: "churn") { store in
            store.sheet = number.isMultiple(of: 3) ? nil : Sheet()
            store.rows[id: thread] = Leaf(id: thread)
            store.finally { $0.rows.remove(id: thread) }
            // It ends without throwing, because Swift Testing keeps a backtrace of every error thrown.
            store.start(
              Job<Leaf> { store in for await _ in interactor.ticks { store.count += 1 } }, to: \.rows, id: thread)
            await Task.yield()
          })
        if number.isMultiple(of: 2) { churn.cancel() }
        interactor.ticks.send(1)
        publisher.withCurrent.rows.sink { _ in }.cancel()
        tasks.add(
          start(
            Job(id: "count", policy: .limit(3)) { store in
              await Task.yield()
              await store.dispatch(Job<Leaf> { $0.count += 1 }, to: \.left)
            }))
      }
    }
    for task in tasks.values { #expect(await task.outcome == .finished) }
    token.cancel()
  }
}
