import Cue
import CueTesting
import Testing

/// The right side of a chain writes a parent and its children, which share a field, and each sees what the others wrote.
@Suite(.timeLimit(.standard))
@MainActor
struct WritesInsideAChangeTests {
  enum Side: CaseIterable {
    case parent, left, right
  }

  enum Chain: CaseIterable {
    case plainData, withBuffers, intoAChild
  }

  private struct Pane {
    var count: Int = 0
    var items: [Int] = []
    var note: String? = ""
  }

  private struct Window {
    struct Size {
      var width: Int = 0
    }

    var count: Int = 0
    var items: [Int] = []
    var size: Size? = Size()
    var draft: Model? = Model()
    var left: Pane = Pane()
    var right: Pane? = Pane()
  }

  private let store: JobStore<Window> = Store(
    state: Window(),
    interactor: Parent {
      Child(\.left, Runner<Pane>()).sharing(\.count, as: \.count).sharing(\.items, as: \.items)
      Child(\.right, Runner<Pane>()).sharing(\.count, as: \.count).sharing(\.items, as: \.items)
    })

  /// Each call counts one more, and appends one item, through that side's store.
  private func adder(_ side: Side) throws -> @MainActor () -> Void {
    let left: JobStore<Pane> = store.childStore(\.left)
    let right: JobStore<Pane> = try #require(store.childStore(\.right))
    let pane: JobStore<Pane> = side == .left ? left : right
    return { [store] in
      if side == .parent {
        store.count = store.count + 1
        store.items.append(store.items.count)
      } else {
        pane.count += 1
        pane.items.append(pane.items.count)
      }
    }
  }

  private func write(_ chain: Chain, _ rightSide: @escaping @Sendable () -> Void, thenWaits: Bool) -> Job<Window> {
    Job { store in
      nonisolated(nonsending) func value() async -> Int {
        rightSide()
        if thenWaits { await Task { @MainActor in }.value }
        return 7
      }
      // Out of the first stretch, whose end the store sees.
      await Task { @MainActor in }.value
      switch chain {
      case .plainData: store.size?.width = await value()
      case .withBuffers: store.draft?.count = await value()
      case .intoAChild: store.right?.note? = "\(await value())"
      }
    }
  }

  private func expectEveryWrite(after chain: Chain) {
    #expect([store.count, store.left.count, store.right?.count] == [2, 2, 2])
    #expect([store.items, store.left.items, store.right?.items] == [[0, 1], [0, 1], [0, 1]])
    #expect(store.size?.width == 7 || store.draft?.count == 7 || store.right?.note == "7")
  }

  @Test(arguments: Chain.allCases, Side.allCases.flatMap { first in Side.allCases.map { [first, $0] } })
  func twoWritesInOneRightSideAddUp(chain: Chain, sides: [Side]) async throws {
    let adders = try sides.map(adder)
    await store.dispatch(write(chain, { MainActor.assumeIsolated { for add in adders { add() } } }, thenWaits: false))
    expectEveryWrite(after: chain)
  }

  @Test(arguments: Chain.allCases, Side.allCases.flatMap { first in Side.allCases.map { [first, $0] } })
  func aTaskThatComesWhileTheChainWaitsSeesTheWrite(chain: Chain, sides: [Side]) async throws {
    let adders = try sides.map(adder)
    let rightSide: @Sendable () -> Void = {
      // Ahead of the store's own look at the chain.
      Task { @MainActor in adders[1]() }
      MainActor.assumeIsolated { adders[0]() }
    }
    await store.dispatch(write(chain, rightSide, thenWaits: true))
    expectEveryWrite(after: chain)
  }

  @Test func whatAChildChangesBeforeItReadsTheFieldReachesTheOthers() {
    let left: JobStore<Pane> = store.childStore(\.left)
    func add(to items: inout [Int]) {
      items.append(1)
      _ = left.items
    }
    add(to: &left.items)
    #expect([store.items, store.left.items, store.right?.items] == [[1], [1], [1]])
  }

  @Test func oneStoresWritesInItsOwnChangeAreSettledOneByOne() {
    func countThroughEachCopy() -> Int {
      store.count += 1
      store.left.count += 1
      store.right?.count += 1
      store.right = nil
      return store.count
    }
    store.draft?.count = countThroughEachCopy()
    #expect([store.count, store.left.count, store.draft?.count] == [3, 3, 3])
  }

  @Test func aParentsUpdateIsSettledBeforeTheChildThatItAlsoWroteIsRead() async throws {
    let right: JobStore<Pane> = try #require(store.childStore(\.right))
    await store.dispatch(
      Job { store in
        store.size?.width = {
          store.update {
            $0.count = 5
            MainActor.assumeIsolated { right.items = [1] }
          }
          return MainActor.assumeIsolated { right.count }
        }()
      })
    #expect(store.size?.width == 5)
  }

  private struct Screen {
    var items: [Int] = []
    var width: Int? = 0
    var window: Window = Window()
  }

  @Test func aChangeThatEndsInsideAnotherReachesAnAncestorsShare() {
    let window = Parent<Window> { Child(\.left, Runner<Pane>()) }
    let logic = Parent<Screen> { Child(\.window, window).sharing(\.items, as: \.left.items) }
    let screen = Store(state: Screen(), interactor: logic)
    let pane: JobStore<Pane> = screen.childStore(\.window, action: Job<Window>.self).childStore(\.left)
    screen.width? = {
      pane.items.append(1)
      screen.items = screen.items + [2]
      return 7
    }()
    #expect(screen.items == [1, 2] && pane.items == [1, 2])
  }

  private struct Shelf {
    var books: [Int] = [-1]

    /// Frees the old buffer while the shelf is out of its dictionary, which a snapshot of that would then read.
    mutating func restock(numbering next: () -> Int) {
      books = []
      for _ in 0..<3 { books.append(next()) }
    }
  }

  private struct Library {
    var shelves: [Int: Shelf] = Dictionary(uniqueKeysWithValues: (0..<300).map { ($0, Shelf(books: [$0])) })
    var count: Int = 0
    var desk: Pane = Pane()
  }

  private struct Town {
    var count: Int = 0
    var library: Library = Library()
  }

  @Test(arguments: [false, true])
  func aClosureThatUsesOtherFieldsCausesNoSnapshotOfALargeDictionary(inAChild: Bool) {
    let logic = Parent<Library> { Child(\.desk, Runner<Pane>()).sharing(\.count, as: \.count) }
    let town = Store(state: Town(), interactor: Parent<Town> { Child(\.library, logic).sharing(\.count, as: \.count) })
    let library: JobStore<Library> = inAChild ? town.childStore(\.library) : Store(state: Library(), interactor: logic)
    func bufferOfLastShelf() -> Int? {
      library.shelves[299]?.books.withUnsafeBufferPointer { Int(bitPattern: $0.baseAddress) }
    }
    library.shelves[299]?.books.append(0)
    let buffer = bufferOfLastShelf()
    let desk: JobStore<Pane> = library.childStore(\.desk)
    library.shelves[0]?.restock {
      if library.count == 1 { desk.count += 1 } else { library.count += 1 }
      library.desk.items.append(library.count)
      return library.count
    }
    #expect(library.shelves[0]?.books == [1, 2, 3])
    #expect(library.desk.count == 3 && library.desk.items == [1, 2, 3])
    #expect(town.count == (inAChild ? 3 : 0))
    #expect(bufferOfLastShelf() == buffer, "A snapshot was taken.")
  }

  private struct Todo: Identifiable {
    let id: Int
    var score: Int = 0
    var rank: Int = 0
  }

  private struct Board {
    var score: Int = 0
    var todos: IdentifiedList<Todo>
  }

  @Test func aClosureMayWriteAFieldThatTheRowsItRemovesShare() async throws {
    let board = Store(
      state: Board(todos: try IdentifiedList((1...3).map { Todo(id: $0) })),
      interactor: Parent<Board> { Child(\.todos, Runner<Todo>()).sharing(\.score, as: \.score) })
    let rows: [JobStore<Todo>] = (1...3).compactMap { board.childStore(\.todos, id: $0) }
    await board.dispatch(
      Job { store in
        store.todos.removeAll { todo in
          if todo.id < 3 { store.score += 1 }
          return todo.id < 3
        }
      })
    #expect(board.todos.ids == [3])
    #expect([board.score, board.todos[id: 3]?.score, rows.last?.score] == [2, 2, 2])
  }

  private enum Sheet {
    case none
    case counter(Todo)

    var counter: Todo? {
      get { if case .counter(let todo) = self { todo } else { nil } }
      set { self = newValue.map(Sheet.counter) ?? .none }
    }
  }

  private struct Desk {
    var score: Int = 0
    var sheet: Sheet = .counter(Todo(id: 1))
  }

  @Test func aRightSideMayWriteAFieldThatTheEnumItChangesShares() throws {
    let logic = Parent<Desk> { Child(\.sheet, case: Sheet.counter, Runner<Todo>()).sharing(\.score, as: \.score) }
    let desk = Store(state: Desk(), interactor: logic)
    let sheet: JobStore<Todo> = try #require(desk.childStore(\.sheet, case: Sheet.counter))
    func nextScore() -> Int {
      desk.score += 1
      return desk.score
    }
    desk.sheet.counter?.rank = nextScore()
    #expect([desk.score, sheet.score, sheet.rank] == [1, 1, 1])
  }

  @Test func twoIncrementsOfOneValueInAnEnumAreReported() {
    let desk = TestStore(state: Desk(), interactor: Runner<Desk>())
    func promote(_ todo: inout Todo?) {
      todo?.score += 1
      todo?.rank = 1
      desk.store.sheet.counter?.score += 1
    }
    promote(&desk.store.sheet.counter)
    #expect(desk.takeIssues().count == 1)
    #expect(desk.sheet.counter?.score == 1 && desk.sheet.counter?.rank == 0)
  }
}
