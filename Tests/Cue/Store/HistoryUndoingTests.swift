import Cue
import CueTesting
import Testing

/// What an undo does to the actions, observers and children of its store.
@Suite(.timeLimit(.standard))
@MainActor
struct HistoryUndoingTests {
  @Test func anActionThatAnUndoCausesIsAStep() {
    let store: ModelStore = makeStore()
    let history: History<String> = History(of: \.text, in: store)
    for text in ["a", "ab"] { store.text = text }
    let token: SubscriptionToken = store.observe(\.text) { if $0 == "a" { store.start(Job { $0.text = "a." }) } }
    history.undo()
    #expect(history.entries.map(\.value) == ["", "a", "a."] && !history.canRedo)
    token.cancel()
  }

  @Test func anObserverThatKeepsADerivedFieldLeavesTheStepsAhead() {
    let store: ModelStore = makeStore()
    let history: History<Model> = History(of: \.self, in: store)
    let token: SubscriptionToken = store.observe(\.text) { store.count = $0.count }
    for text in ["a", "ab"] { store.text = text }
    for _ in 0..<4 { history.undo() }
    #expect(store.state == Model())
    for _ in 0..<4 { history.redo() }
    #expect(store.text == "ab" && store.count == 2)
    token.cancel()
  }

  @Test func anUndoLetsACleanUpLowerASpinnerThatIsLeftOut() async {
    let store: ModelTestStore = makeTestStore()
    let history: History<Model> = History(of: \.self, in: store.store)
    history.ignoreChanges(to: \.isLoading)
    store.start(
      Job { store in
        store.isLoading = true
        store.finally { ($0.isLoading, $0.count) = (false, 1) }
        store.text = "new"
        try await store.clock.sleep(for: .seconds(1))
      })
    history.undo()
    #expect(store.state == Model())
    history.redo()
    await store.settle()
    #expect(store.state == Model(text: "new"))
  }

  @Test func anObserverCanUndoTheWriteThatItHearsOf() {
    let store: ModelStore = makeStore()
    var history: History<Int>?
    let token: SubscriptionToken = store.observe(\.count) { if $0 > 9 { history?.undo() } }
    history = History(of: \.count, in: store)
    for count in [1, 2, 10] { store.count = count }
    #expect(store.count == 2 && history?.position == 2)
    token.cancel()
  }

  @Test func anUndoOverwritesTheCleanUpsOfTheActionThatItCallsOff() async {
    let store: ModelTestStore = makeTestStore()
    let history: History<String> = History(of: \.text, in: store.store)
    store.start(
      Job { store in
        store.text = "new"
        store.onCancel { ($0.text, $0.count) = ("cancelled", 1) }
        try await store.clock.sleep(for: .seconds(1))
      })
    history.undo()
    await store.settle()
    #expect(store.state == Model(count: 1) && history.entries.map(\.value) == ["", "new"])
  }

  @Test func undoingAnAssignmentReplacesTheChildAndUndoingAnEditKeepsIt() async throws {
    struct Sheet { var text: String }
    struct Screen { var sheet: Sheet? = Sheet(text: "first") }
    let test = TestStore(state: Screen(), interactor: Parent<Screen> { Child(\.sheet, Runner<Sheet>()) })
    let history = History(of: \.self, in: test.store)
    test.sheet = Sheet(text: "second")
    let second: JobStore<Sheet> = try #require(test.store.childStore(\.sheet))
    second.text = "edited"
    history.undo()
    #expect(test.store.childStore(\.sheet, action: Job<Sheet>.self) === second)
    second.start(
      Job { store in
        try await store.clock.sleep(for: .seconds(1))
        store.text = "loaded for the second"
      })
    history.undo()
    await test.advance(by: .seconds(1))
    #expect(test.sheet?.text == "first")
  }

  @Test func aRemovedChildsHistoryCannotMove() throws {
    let store: JobStore<Family> = Store(state: Family(rows: 1), interactor: FamilyInteractor())
    let row: JobStore<Leaf> = try #require(store.childStore(\.rows, id: 0))
    let history: History<Int> = History(of: \.count, in: row)
    row.count = 1
    let view: View = View { _ = history.canUndo }
    store.rows.removeAll()
    history.undo()
    #expect(!history.canUndo && history.position == 1 && view.redraws > 0)
  }

  @Test func aHistoryDoesNotKeepItsStoresState() async {
    let freed: Latch = Latch()
    var store: JobStore<Leaf>? = Store(state: Leaf(canary: Canary(freed)), interactor: Runner())
    let history: History<Int>? = store.map { History(of: \.count, in: $0) }
    store?.start(Job { $0.count = 1 })
    store = nil
    await freed.wait()
    history?.undo()
    #expect(history?.entries.map(\.value) == [0, 1])
  }
}
