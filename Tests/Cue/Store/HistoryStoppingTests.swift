import Cue
import Testing

/// Undo and redo stop at a step that might lose a row across a left-out change.
@Suite(.timeLimit(.standard))
@MainActor
struct HistoryStoppingTests {
  private typealias Book = SyncedBook.Book
  private typealias Detail = SyncedBook.Detail
  private typealias Folder = SyncedBook.Folder
  private typealias Note = SyncedBook.Note

  private let book = SyncedBook()
  private let second = Note(id: 0, text: "second")

  enum Obstacle: CaseIterable {
    case idTaken, folderDeleted, folderReplaced, keyTaken
  }

  @Test(arguments: Obstacle.allCases)
  func aMovedRowThatCannotGoBackStaysWhereItIs(obstacle: Obstacle) {
    book.edit { state in
      state.archive =
        obstacle == .keyTaken ? state.byDay.removeValue(forKey: 1) ?? [] : [state.folders[0].notes.removeLast()]
    }
    switch obstacle {
    case .idTaken: book.sync(.row) { [second] in $0.append(second) }
    case .folderDeleted: book.sync { $0.folders = [] }
    case .folderReplaced: for folders in [[], [Folder(notes: [Note(id: 2)])]] { book.sync { $0.folders = folders } }
    case .keyTaken: book.sync { $0.byDay[1] = [Note(id: 2)] }
    }
    let synced: Book = book.store.state
    book.history.undo()
    #expect(book.store.state == synced && book.store.archive == [Note(id: 0, text: "first")])
  }

  @Test func aRowGoesBackToAListThatWasLoadedAgain() {
    book.edit { ($0.archive, $0.loaded) = ($0.loaded ?? [], []) }
    for notes in [nil, [Note(id: 2)]] { book.sync { $0.loaded = notes } }
    book.history.undo()
    #expect(book.store.loaded == [Note(id: 0, text: "first"), Note(id: 2)] && book.store.archive.isEmpty)
  }

  @Test(arguments: [false, true])
  func undoStopsAtAMoveOutOfTheListsThatCannotBeTakenBack(isToText: Bool) {
    book.edit { ($0.pinned, $0.title) = (Note(id: 7), "title") }
    book.edit { state in
      let note: Note = state.folders[0].notes.removeLast()
      if isToText { state.title = note.text } else { state.pinned = note }
    }
    book.sync { $0.folders = [] }
    let synced: Book = book.store.state
    book.undoAll()
    #expect(book.store.state == synced)
  }

  @Test func redoStopsAtAMoveThatCannotBeMade() {
    book.edit { $0.pinned = Note(id: 7) }
    book.edit { state in
      state.folders[0].notes.append(Note(id: 7))
      state.pinned = nil
    }
    book.edit { $0.pinned = Note(id: 8) }
    for _ in 0..<2 { book.history.undo() }
    book.sync { $0.folders = [] }
    while book.history.canRedo { book.history.redo() }
    #expect(book.store.pinned == Note(id: 7))
  }

  @Test(arguments: [false, true])
  func aFolderIsNotTakenAwayWithARowThatIsOlder(isOlder: Bool) {
    book.sync { $0.folders[0].notes = [Note(id: 5)] }
    book.edit { $0.folders.append(Folder(id: 1, notes: [])) }
    book.sync { $0.folders[1].notes = [isOlder ? $0.folders[0].notes.removeLast() : Note(id: 6)] }
    book.history.undo()
    #expect(book.store.folders.map { $0.notes.map(\.id) } == (isOlder ? [[], [5]] : [[5]]))
  }

  @Test(arguments: SyncedBook.Place.allCases)
  func aDeletionThatASyncHasTakenBackIsPassedOver(place: SyncedBook.Place) {
    book.edit { $0.title = "title" }
    book.edit(place) { $0 = [] }
    book.sync(place) { [second] in $0.append(second) }
    book.history.undo()
    #expect(book.rows(place) == [second] && book.store.title.isEmpty)
  }

  enum Arrival: CaseIterable {
    case underAnotherID, underAnIDThatOtherListsHave, leavingItsIDToAnother, asTheCover, inASet, inAnArrayWithoutIDs
  }

  @Test(arguments: Arrival.allCases)
  func aFolderIsNotTakenAwayWithAnOlderRowInDisguise(arrival: Arrival) {
    book.edit { $0.folders.append(Folder(id: 1, notes: [])) }
    book.sync { state in
      var note: Note = state.folders[0].notes.removeLast()
      if arrival == .underAnotherID { note.id = 901 }
      switch arrival {
      case .underAnotherID, .underAnIDThatOtherListsHave, .leavingItsIDToAnother: state.folders[1].notes = [note]
      case .asTheCover: state.folders[1].cover = note
      case .inASet: state.folders[1].loose = [note]
      case .inAnArrayWithoutIDs: state.folders[1].columns = [[note]]
      }
    }
    if arrival == .leavingItsIDToAnother { book.sync(.row) { [second] in $0.append(second) } }
    let synced: Book = book.store.state
    book.history.undo()
    #expect(book.store.state == synced)
  }

  @Test func aRowFromAnOptionalThatCannotGoBackStaysWhereItIs() {
    book.sync { $0.folders[0].cover = Note(id: 5) }
    book.edit { ($0.archive, $0.folders[0].cover) = ([Note(id: 5)], nil) }
    book.sync { $0.folders = [] }
    book.history.undo()
    #expect(book.store.archive == [Note(id: 5)])
  }

  @Test func aCopyInAScreenDoesNotCountAsPuttingARowBack() {
    book.sync { $0.detail = Detail(note: Note(id: 0)) }
    book.edit { state in
      state.archive = [state.folders[0].notes.removeLast()]
      state.detail = nil
    }
    book.sync { $0.folders = [] }
    book.history.undo()
    #expect(book.store.archive == [Note(id: 0, text: "first")])
  }

  @Test func aSelectionThatHasGoneBackByItselfStopsNothing() {
    book.sync { $0.pinned = Note(id: 0) }
    book.edit { ($0.archive, $0.pinned) = ([Note(id: 1)], Note(id: 1)) }
    book.sync { $0.pinned = Note(id: 0) }
    book.history.undo()
    #expect(book.store.archive.isEmpty)
  }

  @Test(
    "A dictionary's value is known by its id as well as its key",
    arguments: [
      [[1: 1], [1: 1, 2: 2], [1: 2, 2: 1]], [[1: 1, 3: 3], [2: 1, 3: 3], [2: 3, 3: 1]],
      [[1: 1], [1: 2, 2: 1], [2: 1]],
    ])
  func seats(firstEditedSynced ids: [[Int: Int]]) {
    let seats: [[Int: Note]] = ids.map { $0.mapValues { Note(id: $0) } }
    book.sync { $0.byKey = seats[0] }
    book.edit { $0.byKey = seats[1] }
    book.sync { $0.byKey = seats[2] }
    book.history.undo()
    #expect(book.store.byKey == seats[2])
  }

  @Test(arguments: [false, true])
  func aMovedRowIsPutBackUnlessItHasMovedOn(hasMovedOn: Bool) {
    let note = Note(id: 5)
    book.sync { $0.archive = [note] }
    book.edit { ($0.archive, $0.pinned) = ([], note) }
    book.sync { state in
      state.pinned = nil
      if hasMovedOn { state.notes.append(note) }
    }
    book.history.undo()
    #expect(book.store.archive == (hasMovedOn ? [] : [note]))
  }
}
