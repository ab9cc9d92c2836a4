import Cue
import CuePersistence
import Testing

/// What an `AsyncReducer` shows while it waits is never saved in place of the real state.
@Suite(.timeLimit(.standard))
@MainActor
struct LoadingStateSavingTests {
  private struct Page: Codable, Equatable, Identifiable {
    var id = 0
    var items: [String] = []
  }

  private struct Site: Codable, Equatable {
    var title = ""
    var home = Page(items: ["home"])
    var pages = IdentifiedList([Page(id: 1, items: ["one"]), Page(id: 2, items: ["two"])]) { first, _ in first }
  }

  private let storage = WatchedStorage()
  private let answer = Latch()

  /// Shows no items until `answer` opens, and then has those of the event.
  private var reducer: AsyncReducer<Page, [String]> {
    AsyncReducer(loading: { page, _ in Page(id: page.id) }) { [answer] page, items in
      await answer.wait()
      return Page(id: page.id, items: items)
    }
  }

  private func open<Value>(default value: Value) throws -> SavedState<Value> {
    try SavedState(SaveFormat(default: value), in: storage)
  }

  private func makeSite() -> JobStore<Site> {
    let interactor = Parent<Site> { [reducer] in
      Child(\.home, reducer)
      Child(\.pages, reducer)
    }
    return Store(state: Site(), interactor: interactor)
  }

  @Test func closingDuringAnEventKeepsTheData() async throws {
    let saved = try open(default: Page())
    let store = Store(state: Page(items: ["a"]), interactor: reducer)
    saved.follow(\.self, of: store)
    store.start(["b"])
    try await saved.close()
    #expect(try store.items.isEmpty && open(default: Page()).restored.items == ["a"])
  }

  @Test func aLaterStoreStartsFromTheRealState() throws {
    let saved = try open(default: Page(items: ["a"]))
    let first = saved.makeStore(following: \.self) { Store(state: $0, interactor: reducer) }
    first.start(["b"])
    let second = saved.makeStore(following: \.self) { Store(state: $0, interactor: reducer) }
    #expect(first.items.isEmpty && second.items == ["a"])
  }

  @Test func childrenThatAreLoadingAreSavedAsTheyWereBesideOtherChanges() async throws {
    let (saved, store) = (try open(default: Site()), makeSite())
    saved.follow(\.self, of: store)
    let home: Store<Page, [String]> = store.childStore(\.home)
    let row: Store<Page, [String]> = try #require(store.childStore(\.pages, id: 2))
    for child in [home, row] { child.start(["new"]) }
    store.title = "title"
    try await saved.close()
    #expect(store.home.items.isEmpty && store.pages[id: 2]?.items == [])
    #expect(try open(default: Site()).restored == Site(title: "title"))
  }

  @Test func aSaveWritesAListOnceHoweverManyOfItsRowsAreLoading() async throws {
    struct Shelf: Codable {
      var pages = IdentifiedList((0..<10).map { Page(id: $0, items: ["a"]) }) { first, _ in first } {
        didSet { timesSet += 1 }
      }
      var timesSet = 0
    }
    struct Top: Codable { var shelf = Shelf() }
    let interactor = Parent<Top> { [reducer] in Child(\.shelf, Parent<Shelf> { Child(\.pages, reducer) }) }
    let (saved, store) = (try open(default: Top()), Store(state: Top(), interactor: interactor))
    saved.follow(\.self, of: store)
    let shelf: JobStore<Shelf> = store.childStore(\.shelf)
    for id in 0..<10 { shelf.childStore(\.pages, id: id, action: [String].self)?.start(["new"]) }
    try await saved.close()
    let restored = try open(default: Top()).restored.shelf
    #expect(restored.pages == Shelf().pages && restored.timesSet == shelf.timesSet + 1)
  }

  @Test func whatALoadingStatePutsInSharedFieldsIsNotSaved() async throws {
    struct Editor: Codable, Equatable {
      var title = "title"
      var page = Page(id: 1, items: ["one"])
    }
    struct Top: Codable, Equatable {
      var site = Site(title: "title")
      var editor: Editor? = Editor()
    }
    let reducer = AsyncReducer<Editor, Int>(loading: Editor(title: "…", page: Page(id: 1))) { [answer] editor, _ in
      await answer.wait()
      return editor
    }
    let interactor = Parent<Top> {
      Child(\.editor, reducer).sharing(\.site.title, as: \.title).sharing(elementOf: \.site.pages, as: \.page)
    }
    let (saved, store) = (try open(default: Top()), Store(state: Top(), interactor: interactor))
    saved.follow(\.self, of: store)
    try #require(store.childStore(\.editor, action: Int.self)).start(0)
    try await saved.close()
    #expect(store.site.title == "…" && store.site.pages[id: 1]?.items == [])
    #expect(try open(default: Top()).restored == Top())
  }

  @Test func aChildIsSavedAsItWasWhileItsParentIsLoading() async throws {
    struct Loading: Interactor {
      let reducer: AsyncReducer<Site, Int>
      var children: Children<Site, Int> { Child(\.home, Runner<Page>()) }

      func onAction(_ action: Int, store: isolated MutatingStore<Site, Int>) async throws {
        try await reducer.onAction(action, store: store)
      }
    }
    let reducer = AsyncReducer<Site, Int>(loading: Site(home: Page())) { [answer] site, _ in
      await answer.wait()
      return site
    }
    let (saved, store) = (try open(default: Page()), Store(state: Site(), interactor: Loading(reducer: reducer)))
    let home: JobStore<Page> = store.childStore(\.home)
    saved.follow(\.self, of: home)
    store.start(0)
    try await saved.close()
    #expect(try home.items.isEmpty && open(default: Page()).restored.items == ["home"])
  }

  @Test func anEditBesideWhatTheLoadingStateChangedIsSaved() async throws {
    let reducer = AsyncReducer<Site, Int>(loading: { site, _ in Site(title: "…", home: site.home) }) {
      [answer] site, _ in
      await answer.wait()
      return site
    }
    let (saved, store) = (try open(default: Site()), Store(state: Site(), interactor: reducer))
    saved.follow(\.self, of: store)
    store.start(0)
    store.home.items = ["edited"]
    try await saved.close()
    #expect(try open(default: Site()).restored == Site(home: Page(items: ["edited"])))
  }

  enum Departure: CaseIterable {
    case storeReleased, sheetClosed, sheetReplacedAndStoreReleased
  }

  @Test(arguments: Departure.allCases)
  func anEventThatOutlivesItsChildLeavesNoLoadingStateInTheSave(departure: Departure) async throws {
    struct Upload: CancellableAction {
      var cancelIdentifier: String? { nil }
      var runsUntilFinished: Bool { true }
    }
    struct Sheet: Codable, Equatable {
      var user = "Ann"
      var text = "first"
    }
    struct Top: Codable, Equatable {
      var user = "Ann"
      var sheet: Sheet? = Sheet()
      var count = 0
    }
    let reducer = AsyncReducer<Sheet, Upload>(loading: Sheet(user: "…", text: "")) { [answer] sheet, _ in
      await answer.wait()
      return sheet
    }
    let saved = try open(default: Top())
    var store: JobStore<Top>? = Store(
      state: Top(count: 1), interactor: Parent<Top> { Child(\.sheet, reducer).sharing(\.user, as: \.user) })
    if let store { saved.follow(\.self, of: store) }
    store?.childStore(\.sheet, action: Upload.self)?.start(Upload())
    let sheet: Sheet? =
      switch departure {
      case .storeReleased: Sheet()
      case .sheetClosed: nil
      case .sheetReplacedAndStoreReleased: Sheet(text: "second")
      }
    if departure != .storeReleased { store?.sheet = sheet }
    if departure != .sheetClosed { store = nil }
    try await saved.close()
    let restored = try open(default: Top()).restored
    #expect(restored.user == "Ann" && restored.sheet?.text == sheet?.text && restored.count == 1)
    answer.open()
    withExtendedLifetime(store) {}
  }

  @Test(arguments: [false, true])
  func whatFollowsTheEventIsSaved(isCalledOff: Bool) async throws {
    let saved = try open(default: Page())
    let store = Store(state: Page(items: ["a"]), interactor: reducer)
    saved.follow(\.self, of: store)
    let event = store.start(["b"])
    if isCalledOff { event.cancel() } else { answer.open() }
    _ = await event.outcome
    store.items.append("c")
    try await saved.close()
    #expect(try open(default: Page()).restored.items == [isCalledOff ? "a" : "b", "c"])
  }

  @Test func aResultThatIsLikeTheLoadingStateIsSavedWithoutAFlush() async throws {
    let saved = try open(default: ["none"])
    let store = Store(state: Page(items: ["a"]), interactor: reducer)
    var writes = storage.writes.makeAsyncIterator()
    let reader = SaveReader(SaveFormat(default: ["none"]), in: storage)
    store.start([])
    saved.follow(\.items, of: store, delay: .zero)
    await writes.next(isolation: #isolation)
    try #require(try reader.read() == ["a"])
    answer.open()
    await writes.next(isolation: #isolation)
    #expect(try reader.read() == [])
  }
}
