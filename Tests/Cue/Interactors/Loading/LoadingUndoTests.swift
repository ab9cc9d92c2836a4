import Cue
import CueTesting
import Testing

@Suite(.timeLimit(.standard))
@MainActor
struct LoadingUndoTests {
  /// A sheet in each kind of container.
  struct Places {
    enum Mode {
      case sheet(Shelf.Sheet)
      case numbered(Int, Shelf.Sheet)

      var sheet: Shelf.Sheet {
        get {
          switch self {
          case .sheet(let sheet), .numbered(_, let sheet): sheet
          }
        }
        set {
          if case .numbered(let number, _) = self {
            self = .numbered(number, newValue)
          } else {
            self = .sheet(newValue)
          }
        }
      }
    }

    var optional: Shelf.Sheet? = Shelf.Sheet()
    var table: [Int: Shelf.Sheet] = [0: Shelf.Sheet()]
    var array: [Shelf.Sheet] = [Shelf.Sheet(), Shelf.Sheet()]
    var mode: Mode = .sheet(Shelf.Sheet())
    var pair: Mode = .numbered(1, Shelf.Sheet())
    var path: ScreenStack<Mode> = [.sheet(Shelf.Sheet())]

    var bottom: Shelf.Sheet {
      get { path[0].sheet }
      set { path[id: path.ids[0]]?.sheet = newValue }
    }
  }

  typealias Place = WritableKeyPath<Places, Shelf.Sheet> & Sendable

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

  @Test(arguments: [\.optional!, \.table[0]!, \.array[1], \.mode.sheet, \.pair.sheet, \.bottom] as [Place])
  func aLoadOutlastsTheUndoAndRedoOfAnEditBesideIt(place: Place) async throws {
    let store = TestStore(state: Places(), interactor: Runner())
    let history = History(of: \.self, in: store.store)
    store.start(Job { $0.state[keyPath: place].title = "a" })
    store.start(
      Job { [gate] store in
        let items = (place as WritableKeyPath<Places, Shelf.Sheet>).appending(path: \.items)
        await store.update(loading: items) { try await gate.call(1) }
      })
    await store.settle()
    for move in [history.undo, history.redo, history.undo] { move() }
    try gate.answer(with: 1)
    await store.settle()
    #expect(store.state[keyPath: place] == Shelf.Sheet(items: .loaded(1)))
  }

  @Test func aLoadOutlastsTheUndoOfAPushOrAnAppendAfterIt() async throws {
    let store = TestStore(state: Places(), interactor: Runner())
    let history = History(of: \.self, in: store.store)
    store.path.push(.sheet(Shelf.Sheet()))
    store.array.append(Shelf.Sheet())
    for place in [\Places.bottom.items, \.array[0].items] as [WritableKeyPath<Places, Loadable<Int>> & Sendable] {
      store.start(Job { [gate] store in await store.update(loading: place) { try await gate.call(1) } })
    }
    await store.settle()
    for _ in 1...2 { history.undo() }
    for _ in 1...2 { try gate.answer(with: 1) }
    await store.settle()
    #expect(store.path.map(\.sheet.items) == [.loaded(1)] && store.array.map(\.items) == [.loaded(1), .notAsked])
  }

  @Test func aLoadDoesNotLandInTheElementThatAnUndoMovesToItsIndex() async throws {
    let store = TestStore(state: Places(array: ["a", "b"].map { Shelf.Sheet(title: $0) }), interactor: Runner())
    let history = History(of: \.array, in: store.store)
    store.array.reverse()
    store.start(Job { [gate] store in await store.update(loading: \.array[0].items) { try await gate.call(1) } })
    await store.settle()
    history.undo()
    try gate.answer(with: 1)
    await store.settle()
    #expect(store.array == ["a", "b"].map { Shelf.Sheet(title: $0) })
  }

  @Test func undoingTheResultInANewEntryRemovesTheEntry() async throws {
    let history: History<Shelf> = History(of: \.self, in: store.store)
    await start(Job { [gate] store in await store.update(loading: \.images[1]) { try await gate.call(1) } })
    try await answer(1)
    history.undo()
    #expect(store.images == [:])
    history.redo()
    #expect(store.images == [1: .loaded(1)])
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
