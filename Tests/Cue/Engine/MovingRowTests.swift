import Cue
import Testing

/// A detail screen shares a row, and its editor shares that. The row gets a new id, or the screen moves to another.
@Suite(.timeLimit(.standard))
@MainActor
struct MovingRowTests {
  private struct Note: Identifiable {
    var id: Int
    var text: String = ""
  }

  private struct Editor {
    var note: Note = Note(id: 0)
  }

  private struct Detail {
    var note: Note = Note(id: 1)
    var editor: Editor? = Editor()

    mutating func turnPage() { (editor, note) = (nil, Note(id: 2, text: "two")) }
  }

  private struct Book {
    var notes = IdentifiedList([Note(id: 1, text: "one"), Note(id: 2, text: "two")]) { first, _ in first }
    var detail: Detail? = Detail()
  }

  private let issues: Recorder<String> = Recorder()
  private let book: JobStore<Book>
  private let detail: JobStore<Detail>
  private let editor: JobStore<Editor>

  private var rows: [String] { book.notes.map { "\($0.id) \($0.text)" } }

  init() throws {
    let detailLogic = Parent<Detail> { Child(\.editor, Runner<Editor>()).sharing(\.note, as: \.note) }
    let logic = Parent<Book> { Child(\.detail, detailLogic).sharing(elementOf: \.notes, as: \.note) }
    book = Store(state: Book(), interactor: logic) { [issues] in issues.add($0.description) }
    let detail: JobStore<Detail>? = book.childStore(\.detail)
    let editor: JobStore<Editor>? = detail?.childStore(\.editor)
    (self.detail, self.editor) = try (#require(detail), #require(editor))
  }

  private func moveToTheSecondRow(byParent: Bool) {
    let two = Note(id: 2, text: "two")
    if byParent { book.detail?.note = two } else { detail.note = two }
  }

  enum Keeper: CaseIterable {
    case detailsNote, detail, editor, book
  }

  /// A history's undo and redo.
  private func keepHistory(in keeper: Keeper) -> (undo: () -> Void, redo: () -> Void) {
    func steps<Value>(of history: History<Value>) -> (() -> Void, () -> Void) {
      ({ history.undo() }, { history.redo() })
    }
    switch keeper {
    case .detailsNote: return steps(of: History(of: \.note, in: detail))
    case .detail: return steps(of: History(of: \.self, in: detail))
    case .editor: return steps(of: History(of: \.note, in: editor))
    case .book: return steps(of: History(of: \.detail, in: book))
    }
  }

  @Test(arguments: Keeper.allCases, [false, true])
  func undoingAMoveGoesBackAndChangesNoRow(keeper: Keeper, byParent: Bool) {
    let history = keepHistory(in: keeper)
    moveToTheSecondRow(byParent: byParent)
    book.notes[id: 1]?.text = "edited"
    history.undo()
    #expect(rows == ["1 edited", "2 two"] && detail.note.text == "edited" && editor.note.text == "edited")
    history.redo()
    #expect(rows == ["1 edited", "2 two"] && detail.note.id == 2)
  }

  @Test(arguments: Keeper.allCases)
  func undoingAMoveFromARowThatHasGoneLeavesTheOtherAlone(keeper: Keeper) {
    let history = keepHistory(in: keeper)
    moveToTheSecondRow(byParent: false)
    book.notes.remove(id: 1)
    history.undo()
    #expect(rows == ["2 two"] && detail.note.id == 1)
  }

  @Test(arguments: Keeper.allCases)
  func undoingANewIDTakesTheRowBack(keeper: Keeper) async {
    let history = keepHistory(in: keeper)
    await detail.dispatch(
      Job { store in
        store.note.id = 8
        store.note.id = 9
        if keeper == .detail { store.editor = nil }
      })
    history.undo()
    #expect(rows == ["1 one", "2 two"])
    history.redo()
    detail.note.text = "typed"
    #expect(rows == ["9 typed", "2 two"])
  }

  @Test(arguments: Keeper.allCases)
  func undoingAMoveFindsTheRowUnderItsNewID(keeper: Keeper) async {
    let history = keepHistory(in: keeper)
    await detail.dispatch(
      Job { store in
        store.note.id = 9
        store.note = Note(id: 2, text: "two")
      })
    history.undo()
    detail.note.text = "typed"
    #expect(rows == ["9 typed", "2 two"])
  }

  @Test(arguments: Keeper.allCases)
  func anUndoDoesNotReachARowThatHasTakenTheOldID(keeper: Keeper) {
    let history = keepHistory(in: keeper)
    detail.note.text = "typed"
    detail.note.id = 9
    book.notes.upsert(Note(id: 1, text: "new"))
    for _ in 0..<2 { history.undo() }
    #expect(rows == ["9 typed", "2 two", "1 new"] && detail.note.id == 9)
  }

  @Test(arguments: Keeper.allCases, [false, true])
  func noStepOfOneRowReachesTheNextToHaveItsID(keeper: Keeper, isOneAction: Bool) async {
    let history = keepHistory(in: keeper)
    detail.note.text = "typed"
    if !isOneAction { detail.note.id = 9 }
    let addRow: @Sendable () -> Void = { [book] in
      MainActor.assumeIsolated { book.notes.upsert(Note(id: 1, text: "new")) }
    }
    await detail.dispatch(
      Job { store in
        if isOneAction { store.note.id = 9 }
        addRow()
        store.note = Note(id: 1, text: "new")
      })
    detail.note.text = "newer"
    for _ in 0..<4 { history.undo() }
    #expect(rows == ["9 typed", "2 two", "1 new"])
  }

  @Test func anEditorGivesTheRowANewID() {
    editor.note.id = 9
    detail.note.text = "typed"
    #expect(rows == ["9 typed", "2 two"] && editor.note.text == "typed")
  }

  @Test(arguments: [false, true])
  func aClosedEditorCannotWriteTheRowThatIsShownNext(byParent: Bool) async {
    editor.start(
      Job { store in
        store.finally { $0.note.text = "for the first" }
        try await store.clock.sleep(for: .seconds(3_600))
      })
    if byParent { book.detail?.turnPage() } else { await detail.dispatch(Job { $0.update { $0.turnPage() } }) }
    #expect(rows == ["1 one", "2 two"])
    #expect(issues.values.count == 1 && issues.values.allSatisfy { $0.contains("another row") })
  }

  #if os(Linux) || os(macOS)
    @Test func leavingTheListIsWarnedOf() async {
      let result = await #expect(processExitsWith: .success, observing: [\.standardErrorContent]) {
        try await MainActor.run {
          let tests = try MovingRowTests()
          tests.moveToTheSecondRow(byParent: true)
          tests.book.detail?.note.id = 9
        }
      }
      let log = String(decoding: result?.standardErrorContent ?? [], as: UTF8.self)
      #expect(log.split(separator: "\n").count { $0.contains("no longer reach") } == 1)
    }
  #endif
}
