import Cue
import CueSupport
import Foundation
import Testing

/// An idle background store runs an awaited action on its caller's thread, and is otherwise as if it had not.
@Suite(.timeLimit(.standard))
struct BackgroundStoreThreadTests {
  @TaskLocal private static var request: Int?

  private struct Nest {
    var thread: UInt = 0
  }

  private struct Threads {
    var own: UInt = 0
    var nest = Nest()
  }

  private struct Ask: Sendable {
    let reply: Reply<UInt>
  }

  private struct Answerer: Interactor {
    func onAction(_ action: Ask, store: isolated MutatingStore<Int, Ask>) {
      action.reply.send(Platform.threadIdentifier)
    }
  }

  @Test func anIdleStoreUsesTheCallersThread() async {
    let store = BackgroundStore(state: Threads(), interactor: Parent { Child(\.nest, Runner<Nest>()) })
    let caller = Platform.threadIdentifier
    await store.dispatch(Job { $0.own = Platform.threadIdentifier })
    await store.dispatch(Job<Nest> { $0.thread = Platform.threadIdentifier }, to: \.nest)
    let state = await store.state
    #expect(state.own == caller && state.nest.thread == caller)
  }

  @Test func anActionThatAnswersUsesTheCallersThread() async throws {
    // The pool may well pick the caller's thread once.
    for _ in 0..<500 {
      let store = BackgroundStore(state: 0, interactor: Answerer())
      let caller = Platform.threadIdentifier
      try #require(await store.dispatch(awaiting: Ask.init) == caller)
    }
  }

  @MainActor
  @Test func theMainActorNeverLendsItsThread() async {
    let store = BackgroundStore(state: true, interactor: Runner())
    let key = DispatchSpecificKey<Bool>()
    DispatchQueue.main.setSpecific(key: key, value: true)
    await store.dispatch(Job { $0.state = DispatchQueue.getSpecific(key: key) ?? false })
    #expect(await store.state == false)
  }

  @Test func theCallersTaskLocalValuesStayWithIt() async {
    let store = BackgroundStore(state: Int?.some(0), interactor: Runner())
    await Self.$request.withValue(1) { _ = await store.dispatch(Job { $0.state = Self.request }) }
    #expect(await store.state == nil)
  }

  @Test func aCallerThatIsCancelledAlreadyCancelsTheHandler() async {
    let store = BackgroundStore(state: false, interactor: Runner())
    await Task.detached {
      withUnsafeCurrentTask { $0?.cancel() }
      await store.dispatch(Job { $0.state = Task.isCancelled })
    }.value
    #expect(await store.state)
  }

  @Test func callersTakeTurnsAndEachKeepsItsOrder() async {
    let store = BackgroundStore(state: [[Int]](repeating: [], count: 4), interactor: Runner())
    await withDiscardingTaskGroup { group in
      for caller in 0..<4 {
        group.addTask {
          for number in 0..<2_000 {
            let job = Job<[[Int]]> { store in
              store.assertIsolated()
              store.state[caller].append(number)
            }
            if number.isMultiple(of: 5) { store.start(job) } else { await store.dispatch(job) }
          }
        }
      }
    }
    #expect(await store.state == Array(repeating: Array(0..<2_000), count: 4))
  }

  /// If the loops never suspended, they would hold every thread of the pool, and the last task would never run.
  @Test func loopsOfAwaitedActionsLetOtherTasksRun() async {
    let turns = await withTaskGroup(of: Int.self) { group in
      for _ in 0..<ProcessInfo.processInfo.activeProcessorCount * 2 {
        group.addTask {
          let store = BackgroundStore(state: 0, interactor: Runner())
          repeat { await store.dispatch(Job { $0.state += 1 }) } while !Task.isCancelled
          return await store.state
        }
      }
      group.addTask { 1 }
      let first = await group.next()
      group.cancelAll()
      return await group.reduce(into: [first ?? 0]) { $0.append($1) }
    }
    #expect(turns.allSatisfy { $0 > 0 })
  }
}
