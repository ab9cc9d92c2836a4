import Cue
import Testing

/// What a left-out change puts where there was nothing is no earlier step's to change.
@Suite(.timeLimit(.standard))
@MainActor
struct HistoryNewcomerTests {
  private typealias Book = SyncedBook.Book
  private typealias Detail = SyncedBook.Detail
  private typealias Note = SyncedBook.Note
  private typealias Sheet = SyncedBook.Sheet

  private let book = SyncedBook()
  private let second = Note(id: 0, text: "second")

  @Test(arguments: SyncedBook.Place.allCases)
  func aNewIDIsNotTakenBackOnceAnotherRowHasTheOldOne(place: SyncedBook.Place) {
    book.edit { $0.title = "title" }
    book.edit(place) { $0[0].text = "typed" }
    book.edit(place) { $0[0].id = 101 }
    book.sync(place) { [second] in $0.append(second) }
    book.history.undo()
    #expect(
      book.rows(place) == [Note(id: 101, text: "typed"), second] && book.store.title == "title" && !book.history.canUndo
    )
  }

  @Test(arguments: SyncedBook.Place.allCases)
  func stepsOfARowDoNotReachTheNextWithItsID(place: SyncedBook.Place) {
    book.edit(place) { $0 = [] }
    book.edit(place) { $0.append(Note(id: 0)) }
    book.edit(place) { $0[0].text = "typed" }
    book.edit { $0.title = "title" }
    book.sync(place) { $0[0].id = 101 }
    book.sync(place) { [second] in $0.append(second) }
    book.undoAll()
    #expect(book.rows(place) == [Note(id: 101, text: "typed"), second] && book.store.title.isEmpty)
  }

  @Test(arguments: SyncedBook.Place.allCases)
  func stepsAheadDoNotReachTheNextRowWithTheirID(place: SyncedBook.Place) {
    book.edit { $0.title = "title" }
    book.edit(place) { $0[0].text = "typed" }
    book.edit(place) { $0 = [] }
    book.undoAll()
    book.sync(place) { $0 = [] }
    book.sync(place) { [second] in $0.append(second) }
    while book.history.canRedo { book.history.redo() }
    #expect(book.rows(place) == [second] && book.store.title == "title")
  }

  @Test(arguments: SyncedBook.Place.allCases)
  func deletedRowsComeBackBesideOneThatASyncHasBroughtBack(place: SyncedBook.Place) {
    book.sync(place) { $0.insert(Note(id: 1), at: 0) }
    book.edit(place) { $0 = [] }
    book.sync(place) { [second] in $0.append(second) }
    book.history.undo()
    #expect(book.rows(place) == [Note(id: 1), second])
  }

  @Test(arguments: SyncedBook.Place.allCases)
  func aRowThatComesBackAsItWasIsTheSameRow(place: SyncedBook.Place) {
    book.edit(place) { $0[0].text = "typed" }
    book.sync(place) { $0 = [] }
    book.sync(place) { $0 = [Note(id: 1), Note(id: 0, text: "typed")] }
    book.history.undo()
    #expect(book.rows(place) == [Note(id: 1), Note(id: 0, text: "first")])
  }

  @Test(arguments: SyncedBook.Place.allCases)
  func aNewcomerThatHasGoneAgainIsInNobodysWay(place: SyncedBook.Place) {
    book.edit(place) { $0 = [] }
    book.sync(place) { [second] in $0.append(second) }
    book.edit { $0.title = "title" }
    book.sync(place) { $0 = [Note(id: 1)] }
    book.undoAll()
    #expect(Set(book.rows(place)) == [Note(id: 0, text: "first"), Note(id: 1)])
  }

  @Test(arguments: SyncedBook.Place.allCases)
  func laterStepsChangeANewcomerLikeAnyRow(place: SyncedBook.Place) {
    book.edit(place) { $0 = [] }
    book.sync(place) { [second] in $0.append(second) }
    book.edit(place) { $0[0].text = "typed" }
    book.sync(place) { $0[0].text = "synced" }
    book.history.undo()
    #expect(book.rows(place) == [second])
  }

  @Test func anOptionalOrACaseThatWasLeftAndFilledAgainIsAnotherValue() {
    book.edit { ($0.sheet, $0.mode) = (Sheet(text: "typed"), .editing(Sheet(text: "typed"))) }
    book.edit { $0.draft = "typed" }
    book.sync { ($0.sheet, $0.mode, $0.draft) = (nil, .idle, nil) }
    book.sync { $0.draft = "second" }
    book.sync { ($0.sheet, $0.mode) = (Sheet(text: "second"), .editing(Sheet(text: "second"))) }
    book.history.undo()
    #expect(book.store.sheet == Sheet(text: "second") && book.store.mode == .editing(Sheet(text: "second")))
    #expect(book.store.draft == "second")
  }

  @Test func aSelectionGoesBackWithTheStepThatClearedIt() {
    book.edit { ($0.notes, $0.selection) = ([], nil) }
    book.sync { $0.selection = 5 }
    book.history.undo()
    #expect(book.store.state == Book())
  }

  @Test func aScreenStaysOnARowThatKeepsItsNewID() throws {
    book.sync { $0.detail = Detail(note: Note(id: 0)) }
    let detail: JobStore<Detail> = try #require(book.store.childStore(\.detail))
    detail.start(Job { $0.note.text = "typed" })
    detail.start(Job { $0.note.id = 101 })
    book.sync(.list) { [second] in $0.append(second) }
    book.undoAll()
    #expect(book.rows(.list) == [Note(id: 101, text: "typed"), second])
    #expect(book.store.detail?.note == Note(id: 101, text: "typed"))
  }

  @Test(arguments: [false, true])
  func aStepIsUndoneInTheListAndNotInTheScreenThatIsOpenNow(hasSameID: Bool) throws {
    book.sync { $0.detail = Detail(note: Note(id: 0)) }
    let detail: JobStore<Detail> = try #require(book.store.childStore(\.detail))
    let next = Note(id: hasSameID ? 0 : 1, text: "second")
    detail.start(Job { $0.note.text = "typed" })
    if hasSameID { detail.start(Job("sync") { $0.note.id = 101 }) }
    book.sync(.list) { $0.append(next) }
    book.sync { $0.detail = Detail(note: next) }
    book.history.undo()
    #expect(book.rows(.list) == [hasSameID ? Note(id: 101, text: "typed") : Note(id: 0, text: "first"), next])
    #expect(book.store.detail?.note == next)
  }

  @Test(arguments: [false, true])
  func anEntryThatWasLoadedAgainIsANewcomer(wasRenamed: Bool) async {
    book.edit { $0.avatars = wasRenamed ? ["b": .loaded("old")] : [:] }
    await book.store.dispatch(Job("sync") { await $0.update(loading: \.avatars["a"]) { "new" } })
    let synced: Book = book.store.state
    book.history.undo()
    #expect(book.store.avatars == synced.avatars)
    #expect(book.store.avatars["a"]?.value == "new")
  }

  @Test func aFreshSheetDoesNotEmptyWhatItSharesAfterAnUndoHasBroughtBackAnOldCopy() {
    struct Form { var items: [String] = [] }
    struct Top {
      var items: [String] = ["a"]
      var sheet: Form? = Form(items: ["a"])
    }
    let store = Store(
      state: Top(), interactor: Parent<Top> { Child(\.sheet, Runner<Form>()).sharing(\.items, as: \.items) })
    let history = History(of: \.self, in: store)
    history.ignoreChanges { $0.action != nil }
    store.sheet = nil
    store.start(Job { $0.items.append("b") })
    history.undo()
    _ = store.childStore(\.sheet, action: Job<Form>.self)
    store.start(Job { $0.update { $0.sheet = Form() } })
    #expect(store.items == ["a", "b"])
  }
}
