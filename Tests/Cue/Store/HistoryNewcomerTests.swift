import Cue
import Testing

/// What a left-out change puts where there was nothing is no earlier step's to change.
@Suite(.timeLimit(.standard))
@MainActor
struct HistoryNewcomerTests {
  private struct Note: Identifiable, Hashable {
    var id: Int
    var text: String = ""
  }

  private struct Sheet: Equatable {
    var text: String = ""
  }

  private enum Mode: Equatable {
    case idle
    case editing(Sheet)
  }

  private struct Folder: Identifiable, Equatable {
    var id: Int = 0
    var notes: [Note] = [Note(id: 0, text: "first")]
    var cover: Note?
    var loose: Set<Note> = []
    var columns: [[Note]] = []
  }

  private struct Detail: Equatable {
    var note: Note
  }

  private struct Book: Equatable {
    var title: String = ""
    var selection: Int? = 0
    var notes: [Note] = [Note(id: 0, text: "first")]
    var list: IdentifiedList<Note> = IdentifiedList([Note(id: 0, text: "first")]) { first, _ in first }
    var byKey: [Int: Note] = [0: Note(id: 0, text: "first")]
    var folders: [Folder] = [Folder()]
    var path: ScreenStack<Folder> = [Folder()]
    var loaded: [Note]? = [Note(id: 0, text: "first")]
    var archive: [Note] = []
    var byDay: [Int: [Note]] = [1: [Note(id: 0, text: "first")]]
    var pinned: Note?
    var avatars: [String: Loadable<String>] = ["a": .loaded("old")]
    var draft: String? = "first"
    var sheet: Sheet? = Sheet(text: "first")
    var mode: Mode = .editing(Sheet(text: "first"))
    var detail: Detail?

    var listed: [Note] {
      get { Array(list) }
      set { list = IdentifiedList(newValue) { first, _ in first } }
    }

    var keyed: [Note] {
      get { byKey.values.sorted { $0.id > $1.id } }
      set { byKey = Dictionary(uniqueKeysWithValues: newValue.map { ($0.id, $0) }) }
    }

    var pushed: [Note] {
      get { path[0].notes }
      set { path[id: path.ids[0]]?.notes = newValue }
    }
  }

  enum Place: CaseIterable {
    case array, list, dictionary, row, screen
  }

  private let store: JobStore<Book>
  private let history: History<Book>
  private let second: Note = Note(id: 0, text: "second")

  init() {
    let interactor = Parent<Book> { Child(\.detail, Runner<Detail>()).sharing(elementOf: \.list, as: \.note) }
    store = Store(state: Book(), interactor: interactor)
    history = History(of: \.self, in: store)
    history.ignoreChanges { $0.name == #"Job("sync")"# }
  }

  private nonisolated static func path(_ place: Place) -> WritableKeyPath<Book, [Note]> {
    switch place {
    case .array: \.notes
    case .list: \.listed
    case .dictionary: \.keyed
    case .row: \.folders[0].notes
    case .screen: \.pushed
    }
  }

  private func rows(_ place: Place) -> [Note] { store.state[keyPath: Self.path(place)] }

  private func edit(_ change: @escaping @Sendable (inout Book) -> Void) {
    store.start(Job { $0.update(change) })
  }

  private func sync(_ change: @escaping @Sendable (inout Book) -> Void) {
    store.start(Job("sync") { $0.update(change) })
  }

  private func edit(_ place: Place, _ change: @escaping @Sendable (inout [Note]) -> Void) {
    edit { change(&$0[keyPath: Self.path(place)]) }
  }

  private func sync(_ place: Place, _ change: @escaping @Sendable (inout [Note]) -> Void) {
    sync { change(&$0[keyPath: Self.path(place)]) }
  }

  private func undoAll() {
    while history.canUndo { history.undo() }
  }

  @Test(arguments: Place.allCases)
  func aNewIDIsNotTakenBackOnceAnotherRowHasTheOldOne(place: Place) {
    edit { $0.title = "title" }
    edit(place) { $0[0].text = "typed" }
    edit(place) { $0[0].id = 101 }
    sync(place) { [second] in $0.append(second) }
    history.undo()
    #expect(rows(place) == [Note(id: 101, text: "typed"), second] && store.title == "title" && !history.canUndo)
  }

  @Test(arguments: Place.allCases)
  func stepsOfARowDoNotReachTheNextWithItsID(place: Place) {
    edit(place) { $0 = [] }
    edit(place) { $0.append(Note(id: 0)) }
    edit(place) { $0[0].text = "typed" }
    edit { $0.title = "title" }
    sync(place) { $0[0].id = 101 }
    sync(place) { [second] in $0.append(second) }
    undoAll()
    #expect(rows(place) == [Note(id: 101, text: "typed"), second] && store.title.isEmpty)
  }

  @Test(arguments: Place.allCases)
  func norDoThoseAhead(place: Place) {
    edit { $0.title = "title" }
    edit(place) { $0[0].text = "typed" }
    edit(place) { $0 = [] }
    undoAll()
    sync(place) { $0 = [] }
    sync(place) { [second] in $0.append(second) }
    while history.canRedo { history.redo() }
    #expect(rows(place) == [second] && store.title == "title")
  }

  @Test(arguments: Place.allCases)
  func deletedRowsComeBackBesideOneThatASyncHasBroughtBack(place: Place) {
    sync(place) { $0.insert(Note(id: 1), at: 0) }
    edit(place) { $0 = [] }
    sync(place) { [second] in $0.append(second) }
    history.undo()
    #expect(rows(place) == [Note(id: 1), second])
  }

  @Test(arguments: Place.allCases)
  func aRowThatComesBackAsItWasIsTheSameRow(place: Place) {
    edit(place) { $0[0].text = "typed" }
    sync(place) { $0 = [] }
    sync(place) { $0 = [Note(id: 1), Note(id: 0, text: "typed")] }
    history.undo()
    #expect(rows(place) == [Note(id: 1), Note(id: 0, text: "first")])
  }

  @Test(arguments: Place.allCases)
  func aNewcomerThatHasGoneAgainIsInNobodysWay(place: Place) {
    edit(place) { $0 = [] }
    sync(place) { [second] in $0.append(second) }
    edit { $0.title = "title" }
    sync(place) { $0 = [] }
    undoAll()
    #expect(rows(place) == [Note(id: 0, text: "first")])
  }

  @Test(arguments: Place.allCases)
  func laterStepsChangeANewcomerLikeAnyRow(place: Place) {
    edit(place) { $0 = [] }
    sync(place) { [second] in $0.append(second) }
    edit(place) { $0[0].text = "typed" }
    sync(place) { $0[0].text = "synced" }
    history.undo()
    #expect(rows(place) == [second])
  }

  @Test func anOptionalOrACaseThatWasLeftAndFilledAgainIsAnotherValue() {
    edit { ($0.sheet, $0.mode) = (Sheet(text: "typed"), .editing(Sheet(text: "typed"))) }
    edit { $0.draft = "typed" }
    sync { ($0.sheet, $0.mode, $0.draft) = (nil, .idle, nil) }
    sync { $0.draft = "second" }
    sync { ($0.sheet, $0.mode) = (Sheet(text: "second"), .editing(Sheet(text: "second"))) }
    history.undo()
    #expect(store.sheet == Sheet(text: "second") && store.mode == .editing(Sheet(text: "second")))
    #expect(store.draft == "second")
  }

  @Test func aSelectionGoesBackWithTheStepThatClearedIt() {
    edit { ($0.notes, $0.selection) = ([], nil) }
    sync { $0.selection = 5 }
    history.undo()
    #expect(store.state == Book())
  }

  @Test func aScreenStaysOnARowThatKeepsItsNewID() throws {
    sync { $0.detail = Detail(note: Note(id: 0)) }
    let detail: JobStore<Detail> = try #require(store.childStore(\.detail))
    detail.start(Job { $0.note.text = "typed" })
    detail.start(Job { $0.note.id = 101 })
    sync(.list) { [second] in $0.append(second) }
    undoAll()
    #expect(rows(.list) == [Note(id: 101, text: "typed"), second])
    #expect(store.detail?.note == Note(id: 101, text: "typed"))
  }

  @Test(arguments: [false, true])
  func aStepIsUndoneInTheListAndNotInTheScreenThatIsOpenNow(hasSameID: Bool) throws {
    sync { $0.detail = Detail(note: Note(id: 0)) }
    let detail: JobStore<Detail> = try #require(store.childStore(\.detail))
    let next = Note(id: hasSameID ? 0 : 1, text: "second")
    detail.start(Job { $0.note.text = "typed" })
    if hasSameID { detail.start(Job("sync") { $0.note.id = 101 }) }
    sync(.list) { $0.append(next) }
    sync { $0.detail = Detail(note: next) }
    history.undo()
    #expect(rows(.list) == [hasSameID ? Note(id: 101, text: "typed") : Note(id: 0, text: "first"), next])
    #expect(store.detail?.note == next)
  }

  enum Obstacle: CaseIterable {
    case idTaken, folderDeleted, folderReplaced, keyTaken
  }

  @Test(arguments: Obstacle.allCases)
  func aMovedRowThatCannotGoBackStaysWhereItIs(obstacle: Obstacle) {
    edit { book in
      book.archive =
        obstacle == .keyTaken ? book.byDay.removeValue(forKey: 1) ?? [] : [book.folders[0].notes.removeLast()]
    }
    switch obstacle {
    case .idTaken: sync(.row) { [second] in $0.append(second) }
    case .folderDeleted: sync { $0.folders = [] }
    case .folderReplaced: for folders in [[], [Folder(notes: [Note(id: 2)])]] { sync { $0.folders = folders } }
    case .keyTaken: sync { $0.byDay[1] = [Note(id: 2)] }
    }
    let synced: Book = store.state
    history.undo()
    #expect(store.state == synced && store.archive == [Note(id: 0, text: "first")])
  }

  @Test func aRowGoesBackToAListThatWasLoadedAgain() {
    edit { ($0.archive, $0.loaded) = ($0.loaded ?? [], []) }
    for notes in [nil, [Note(id: 2)]] { sync { $0.loaded = notes } }
    history.undo()
    #expect(store.loaded == [Note(id: 0, text: "first"), Note(id: 2)] && store.archive.isEmpty)
  }

  @Test(arguments: [false, true])
  func undoStopsAtAMoveOutOfTheListsThatCannotBeTakenBack(isToText: Bool) {
    edit { ($0.pinned, $0.title) = (Note(id: 7), "title") }
    edit { book in
      let note: Note = book.folders[0].notes.removeLast()
      if isToText { book.title = note.text } else { book.pinned = note }
    }
    sync { $0.folders = [] }
    let synced: Book = store.state
    undoAll()
    #expect(store.state == synced)
  }

  @Test func soDoesRedo() {
    edit { $0.pinned = Note(id: 7) }
    edit { book in
      book.folders[0].notes.append(Note(id: 7))
      book.pinned = nil
    }
    edit { $0.pinned = Note(id: 8) }
    for _ in 0..<2 { history.undo() }
    sync { $0.folders = [] }
    while history.canRedo { history.redo() }
    #expect(store.pinned == Note(id: 7))
  }

  @Test(arguments: [false, true])
  func aFolderIsNotTakenAwayWithARowThatIsOlder(isOlder: Bool) {
    sync { $0.folders[0].notes = [Note(id: 5)] }
    edit { $0.folders.append(Folder(id: 1, notes: [])) }
    sync { $0.folders[1].notes = [isOlder ? $0.folders[0].notes.removeLast() : Note(id: 6)] }
    history.undo()
    #expect(store.folders.map { $0.notes.map(\.id) } == (isOlder ? [[], [5]] : [[5]]))
  }

  @Test(arguments: Place.allCases)
  func aDeletionThatASyncHasTakenBackIsPassedOver(place: Place) {
    edit { $0.title = "title" }
    edit(place) { $0 = [] }
    sync(place) { [second] in $0.append(second) }
    history.undo()
    #expect(rows(place) == [second] && store.title.isEmpty)
  }

  enum Arrival: CaseIterable {
    case underAnotherID, underAnIDThatOtherListsHave, leavingItsIDToAnother, asTheCover, inASet, inAnArrayWithoutIDs
  }

  @Test(arguments: Arrival.allCases)
  func aFolderIsNotTakenAwayWithAnOlderRowInDisguise(arrival: Arrival) {
    edit { $0.folders.append(Folder(id: 1, notes: [])) }
    sync { book in
      var note: Note = book.folders[0].notes.removeLast()
      if arrival == .underAnotherID { note.id = 901 }
      switch arrival {
      case .underAnotherID, .underAnIDThatOtherListsHave, .leavingItsIDToAnother: book.folders[1].notes = [note]
      case .asTheCover: book.folders[1].cover = note
      case .inASet: book.folders[1].loose = [note]
      case .inAnArrayWithoutIDs: book.folders[1].columns = [[note]]
      }
    }
    if arrival == .leavingItsIDToAnother { sync(.row) { [second] in $0.append(second) } }
    let synced: Book = store.state
    history.undo()
    #expect(store.state == synced)
  }

  @Test func aRowFromAnOptionalThatCannotGoBackStaysWhereItIs() {
    sync { $0.folders[0].cover = Note(id: 5) }
    edit { ($0.archive, $0.folders[0].cover) = ([Note(id: 5)], nil) }
    sync { $0.folders = [] }
    history.undo()
    #expect(store.archive == [Note(id: 5)])
  }

  @Test func aCopyInAScreenDoesNotCountAsPuttingARowBack() {
    sync { $0.detail = Detail(note: Note(id: 0)) }
    edit { book in
      book.archive = [book.folders[0].notes.removeLast()]
      book.detail = nil
    }
    sync { $0.folders = [] }
    history.undo()
    #expect(store.archive == [Note(id: 0, text: "first")])
  }

  @Test func aSelectionThatHasGoneBackByItselfStopsNothing() {
    sync { $0.pinned = Note(id: 0) }
    edit { ($0.archive, $0.pinned) = ([Note(id: 1)], Note(id: 1)) }
    sync { $0.pinned = Note(id: 0) }
    history.undo()
    #expect(store.archive.isEmpty)
  }

  @Test(
    "A dictionary's value is known by its id as well as its key",
    arguments: [
      [[1: 1], [1: 1, 2: 2], [1: 2, 2: 1]], [[1: 1, 3: 3], [2: 1, 3: 3], [2: 3, 3: 1]],
      [[1: 1], [1: 2, 2: 1], [2: 1]],
    ])
  func seats(firstEditedSynced ids: [[Int: Int]]) {
    let seats: [[Int: Note]] = ids.map { $0.mapValues { Note(id: $0) } }
    sync { $0.byKey = seats[0] }
    edit { $0.byKey = seats[1] }
    sync { $0.byKey = seats[2] }
    history.undo()
    #expect(store.byKey == seats[2])
  }

  @Test(arguments: [false, true])
  func anEntryThatWasLoadedAgainIsANewcomer(wasRenamed: Bool) async {
    edit { $0.avatars = wasRenamed ? ["b": .loaded("old")] : [:] }
    await store.dispatch(Job("sync") { await $0.update(loading: \.avatars["a"]) { "new" } })
    let synced: Book = store.state
    history.undo()
    #expect(store.avatars == synced.avatars)
    #expect(store.avatars["a"]?.value == "new")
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

  @Test(arguments: [false, true])
  func aMovedRowIsPutBackUnlessItHasMovedOn(hasMovedOn: Bool) {
    let note = Note(id: 5)
    sync { $0.archive = [note] }
    edit { ($0.archive, $0.pinned) = ([], note) }
    sync { book in
      book.pinned = nil
      if hasMovedOn { book.notes.append(note) }
    }
    history.undo()
    #expect(store.archive == (hasMovedOn ? [] : [note]))
  }
}
