import Cue
import CueTesting
import Testing

private protocol Notice: Sendable {}

private struct Saved: Notice {}

@Suite(.timeLimit(.standard))
@MainActor
struct EventTests {
  private let store = makeStore()

  private func emit(_ texts: String...) {
    store.start(Job { store in for text in texts { store.emit(text) } })
  }

  private func takeWaiting() -> [String] {
    let heard = Recorder<String>()
    store.emittedEvents(of: String.self).sink(heard.add).cancel()
    return heard.values
  }

  @Test func aProtocolMatchesForListenersParentsAndTestsAlike() async throws {
    struct Parent: Interactor {
      var children: Children<Family, Job<Family>> {
        Child(\.left, Runner()).on((any Notice).self) { _, _ in Job { $0.log.append("heard") } }
      }

      func onAction(_ action: Job<Family>, store: isolated Job<Family>.Handle) async throws {
        try await action.body(store)
      }
    }
    let (store, heard) = (TestStore(state: Family(), interactor: Parent()), Recorder<Bool>())
    let left: Store<Leaf, Job<Leaf>> = store.store.childStore(\.left)
    let token = left.emittedEvents(of: (any Notice).self).sink { heard.add($0 is Saved) }
    left.start(Job { $0.emit(Saved()) })
    left.start(Job { $0.emit("no notice") })
    try await store.finish()
    #expect((heard.values, store.log, store.emitted((any Notice).self).count) == ([true], ["heard"], 1))
    token.cancel()
  }

  @Test func eventsOfSeveralTypesWaitInOrder() {
    store.start(Job { store in for event: any Sendable in [1, "a", 2] { store.emit(event) } })
    let heard = Recorder<String>()
    store.emittedEvents(of: (any Sendable).self).sink { heard.add("\($0)") }.cancel()
    #expect(heard.values == ["1", "a", "2"])
  }

  @Test func aListenerWhoseTaskIsCancelledLeavesThemWaiting() async {
    emit("a", "b")
    let gone = Task { for await _ in store.emittedEvents(of: String.self) {} }
    gone.cancel()
    await gone.value
    #expect(takeWaiting() == ["a", "b"])
  }

  @Test func aListenerThatStopsEarlyLeavesTheRest() async throws {
    emit("a", "b", "c", "d")
    for await _ in store.emittedEvents(of: String.self).map({ $0.uppercased() }) { break }
    #expect(try await store.emittedEvents(of: String.self).first(timeout: .seconds(3_600)) == "b")
    #expect(takeWaiting() == ["c", "d"])
  }

  @Test func anEventThatOneListenerHasReadDoesNotComeBackFromAnother() {
    let heard = Recorder<String>()
    let token = store.emittedEvents(of: String.self).sink(heard.add)
    withExtendedLifetime(store.emittedEvents(of: String.self).makeAsyncIterator()) { emit("a") }
    token.cancel()
    #expect((heard.values, takeWaiting()) == (["a"], []))
  }

  @Test func whatAListenerLeavesGoesToOneThatHasComeSince() {
    let heard = Recorder<String>()
    let token = withExtendedLifetime(store.emittedEvents(of: String.self).collect(count: 1).makeAsyncIterator()) {
      emit("a")
      return store.emittedEvents(of: String.self).sink(heard.add)
    }
    #expect(heard.values == ["a"])
    token.cancel()
  }

  @Test func nothingFromBeforeAResetComesBack() {
    withExtendedLifetime(store.emittedEvents(of: String.self).makeAsyncIterator()) {
      emit("old")
      store.reset(to: Model())
      emit("new")
    }
    #expect(takeWaiting() == ["new"])
  }

  @Test func onlyTheLatestOfATypeWait() {
    for number in 0..<100 { emit("\(number)") }
    #expect(takeWaiting() == (36..<100).map { "\($0)" })
  }
}
