import Cue
import CueTesting
import Testing

@Suite(.timeLimit(.standard))
@MainActor
struct LoadingUndoTests {
  private let gate: ServiceGate<Int, Int> = ServiceGate(ignoresCancellation: true)
  private let store: TestStore<Shelf, ShelfJob> = TestStore(
    state: Shelf(), interactor: Parent { Child(\.sheet, Runner<Shelf.Sheet>()) })

  private func start(_ job: ShelfJob) async {
    store.start(job)
    await store.settle()
  }

  private func answer(_ value: Int) async throws {
    try gate.answer(with: value)
    await store.settle()
  }

  @Test func aSpinnerIsNoStepAndItsLoadOutlastsAnUndo() async throws {
    let history: History<Shelf> = History(of: \.self, in: store.store)
    store.title = "a"
    await start(.load(from: gate))
    history.undo()
    #expect(store.state == Shelf(items: .loading) && !history.canUndo)
    try await answer(1)
    #expect(store.items == .loaded(1))
  }

  @Test func theSpinnerOfANewEntryIsNoStepEither() async throws {
    let history: History<Shelf> = History(of: \.self, in: store.store)
    store.title = "a"
    history.undo()
    await start(Job { [gate] store in await store.update(loading: \.images[1]) { try await gate.call(1) } })
    #expect(history.canRedo && !history.canUndo)
    history.redo()
    #expect(store.title == "a" && store.images == [1: .loading])
    store.cancelAll()
    try await answer(1)
    history.undo()
    #expect(store.state == Shelf() && !history.canUndo)
  }

  @Test func undoingTheStepThatMadeAnEntryLeavesItsReloadRunning() async throws {
    let history: History<Shelf> = History(of: \.self, in: store.store)
    store.images[1] = .loaded(1)
    await start(Job { [gate] store in await store.update(loading: \.images[1]) { try await gate.call(1) } })
    history.undo()
    #expect(store.images == [1: .loading])
    try await answer(2)
    #expect(store.images == [1: .loaded(2)])
  }

  @Test func aCopysSpinnerDoesNotMakeUndoOverwriteAStackThatIsLeftOut() async throws {
    let history: History<Shelf> = History(of: \.self, in: store.store)
    history.ignoreChanges(to: \.path)
    await start(
      Job { [gate] store in await store.update(loading: \.image, in: \.rows, id: 1) { try await gate.call(1) } })
    store.path.push(.row(store.rows[0]))
    try await answer(1)
    store.path.push(.text("typed"))
    history.undo()
    #expect(store.path.count == 2 && store.rows[0].image == .notAsked)
  }

  @Test func aStepOutlastsTheEntryOfALoadThatIsCancelled() async {
    store.images[1] = .loaded(1)
    let history: History<Shelf> = History(of: \.self, in: store.store)
    await start(
      Job { [gate] store in
        store.images[1] = nil
        await store.update(loading: \.images[1]) { try await gate.call(1) }
      })
    store.title = "a"
    store.cancelAll()
    await store.settle()
    while history.canUndo { history.undo() }
    #expect(store.images == [1: .loaded(1)])
  }

  @Test func undoAndRedoBringBackNoSpinner() async throws {
    let history: History<Shelf> = History(of: \.self, in: store.store)
    await start(.load(from: gate))
    await start(.loadRow(from: gate))
    store.rows = []
    for value in 1...2 { try await answer(value) }
    for _ in 1...2 { history.undo() }
    #expect(store.state == Shelf() && !history.canUndo)
    for _ in 1...2 { history.redo() }
    #expect(store.state == Shelf(items: .loaded(1), rows: []))
  }

  @Test func undoingAnOldResultLeavesANewLoadAndASpinnerSetByHand() async throws {
    let history: History<Shelf> = History(of: \.self, in: store.store)
    store.images[1] = .loading
    history.clear()
    await start(.load(from: gate))
    try await answer(1)
    await start(.load(from: gate))
    history.undo()
    try await answer(2)
    #expect(store.state == Shelf(items: .loaded(2), images: [1: .loading]))
    store.images[1] = .loaded(3)
    history.undo()
    #expect(store.images == [1: .notAsked])
  }
}
