import Cue
import CueTesting
import Testing

/// Changes that are no step.
@Suite(.timeLimit(.standard))
@MainActor
struct HistoryIgnoringTests {
  @Test func anIgnoredWritersChangesSurviveUndoAndRedo() {
    let store: JobStore<Family> = Store(state: Family(rows: 3), interactor: FamilyInteractor())
    let history: History<IdentifiedList<Leaf>> = History(of: \.rows, in: store)
    history.ignoreChanges { ($0.action as? Job<Family>)?.name == "sync" }
    store.rows.remove(id: 1)
    store.start(Job("sync") { $0.rows.upsert(Leaf(id: 3)) })
    history.undo()
    #expect(store.rows.ids == [0, 1, 2, 3] && !history.canUndo)
    store.start(Job("sync") { $0.rows.remove(id: 0) })
    history.redo()
    #expect(store.rows.ids == [2, 3] && history.entries[history.position].value == store.rows)
  }

  @Test func undoPassesOverAStepThatAnIgnoredChangeHasEmptied() {
    let store: JobStore<Family> = Store(state: Family(rows: 2), interactor: FamilyInteractor())
    let history: History<IdentifiedList<Leaf>> = History(of: \.rows, in: store)
    history.ignoreChanges { $0.action != nil }
    for id in 0..<2 { store.rows[id: id]?.count = 1 }
    store.start(Job { $0.rows.remove(id: 1) })
    history.undo()
    #expect(Array(store.rows) == [Leaf(id: 0)] && history.entries.count == 2)
  }

  @Test func anIgnoredPartMovesOnlyWithAStepThatChangedIt() {
    let store: TestStore<Pad, Job<Pad>> = TestStore(state: Pad(), interactor: Runner())
    let history: History<Pad> = History(of: \.self, in: store.store)
    history.ignoreChanges(to: \.selection)
    history.groupTyping()
    for selection in 1...2 {
      store.note.text += "a"
      store.selection = selection
    }
    store.start(Job { $0.update { ($0.notes, $0.selection) = ([], 8) } })
    store.selection = 9
    #expect(history.position == 2)
    history.undo()
    #expect(store.notes.count == 1 && store.selection == 2)
    history.undo()
    #expect(store.note.text.isEmpty && store.selection == 2)
  }
}
