import Cue
import CueTesting
import Testing

private struct Note: Identifiable, Equatable {
  var id: Int
  var text = ""
}

private struct Reader {
  var note: Note
}

private enum Page {
  case reader(Reader)
}

private struct Notebook {
  var notes = IdentifiedList([Note(id: 1, text: "one"), Note(id: 2, text: "two")]) { first, _ in first }
  var pane: Reader = Reader(note: Note(id: 1))
  var sheet: Reader? = Reader(note: Note(id: 1))
  var path: ScreenStack<Page> = [.reader(Reader(note: Note(id: 1)))]
}

@Suite(.timeLimit(.standard))
@MainActor
struct SharedRowTests {
  private let root: JobStore<Notebook> = Store(
    state: Notebook(),
    interactor: Parent<Notebook> {
      Child(\.notes, Runner<Note>())
      Child(\.pane, Runner<Reader>()).sharing(elementOf: \.notes, as: \.note)
      Child(\.sheet, Runner<Reader>()).sharing(elementOf: \.notes, as: \.note)
      Child(\.path, case: Page.reader, Runner()).sharing(elementOf: \.notes, as: \.note)
    })
  private let row: JobStore<Note>
  private let sheet: JobStore<Reader>
  private let screen: JobStore<Reader>

  init() throws {
    let id = try #require(root.childIDs(of: \.path).first)
    let found: (JobStore<Note>?, JobStore<Reader>?, JobStore<Reader>?) = (
      root.childStore(\.notes, id: 1), root.childStore(\.sheet), root.childStore(\.path, id: id, case: Page.reader)
    )
    (row, sheet, screen) = try (#require(found.0), #require(found.1), #require(found.2))
  }

  private var texts: Set<String?> { [root.notes[id: 1]?.text, row.text, sheet.note.text, screen.note.text] }

  @Test func anEditFromAnySideReachesTheOthers() {
    #expect(texts == ["one"])
    screen.note.text = "screen"
    #expect(texts == ["screen"])
    row.text = "row"
    #expect(texts == ["row"])
    root.notes[id: 1]?.text = "root"
    #expect(texts == ["root"])
    root.sheet?.note.text = "through the sheet"
    #expect(texts == ["through the sheet"])
    #expect(root.notes[id: 2]?.text == "two")
  }

  @Test func aParentsEditOfAScreenLandsEvenIfItRestoresTheFirstValue() {
    for text in ["changed", ""] {
      root.path[id: root.path.ids[0]] = .reader(Reader(note: Note(id: 1, text: text)))
      #expect(texts == [text])
    }
  }

  @Test func aParentThatShowsAnotherRowDoesNotOverwriteItAndNorDoesOldWork() async throws {
    let (answer, isWritten) = (Latch(), [Latch(), Latch()])
    for (old, isWritten) in zip([sheet, screen], isWritten) {
      old.start(
        Job { store in
          await answer.wait()
          store.note.text = "for the first"
          isWritten.open()
        })
    }
    root.start(Job { $0.update { $0.sheet = Reader(note: Note(id: 2)) } })
    root.path[id: root.path.ids[0]] = .reader(Reader(note: Note(id: 2, text: "stale")))
    answer.open()
    for latch in isWritten { await latch.wait() }
    #expect(root.notes.map(\.text) == ["one", "two"])
    let newSheet: JobStore<Reader> = try #require(root.childStore(\.sheet))
    let newScreen: JobStore<Reader> = try #require(root.childStore(\.path, id: root.path.ids[0], case: Page.reader))
    #expect(newSheet.note.text == "two" && newScreen.note.text == "two")
  }

  @Test func aChildInAPlainFieldStaysWhenItIsGivenAnotherRow() {
    let pane: JobStore<Reader> = root.childStore(\.pane)
    root.pane = Reader(note: Note(id: 2))
    pane.note.text += "!"
    #expect(root.notes.map(\.text) == ["one", "two!"])
  }

  @Test func aScreenOutlivesItsRowAndDoesNotBringItBack() {
    root.notes.remove(id: 1)
    #expect(screen.note.text == "one")
    screen.note.text = "late"
    #expect(root.notes.ids == [2] && screen.note.text == "late" && sheet.note.text == "one")
    root.notes.upsert(Note(id: 1, text: "restored"))
    #expect(screen.note.text == "restored" && sheet.note.text == "restored")
  }

  @Test func aScreenThatChangesTheRowsIDKeepsItsPlace() {
    screen.note.id = 9
    #expect(Array(root.notes) == [Note(id: 9, text: "one"), Note(id: 2, text: "two")])
  }

  @Test func aScreenThatIsGivenAnotherRowLeavesTheFirstAlone() {
    screen.note = Note(id: 2, text: "second")
    #expect(Array(root.notes) == [Note(id: 1, text: "one"), Note(id: 2, text: "second")])
  }
}
