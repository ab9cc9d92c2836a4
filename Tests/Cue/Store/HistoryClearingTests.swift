import Cue
import Testing

/// What empties a history.
@Suite(.timeLimit(.standard))
@MainActor
struct HistoryClearingTests {
  enum Clearing: CaseIterable {
    case byHand, byTheStore, byAHandle
  }

  @Test("Clearing leaves no step, even if the value stays", arguments: Clearing.allCases, ["", "kept"])
  func clearing(way: Clearing, text: String) {
    let store: ModelStore = makeStore()
    let history: History<String> = History(of: \.text, in: store)
    for text in ["secret", "kept", "ahead"] { store.text = text }
    history.undo()
    switch way {
    case .byHand: history.clear()
    case .byTheStore: store.reset(to: Model(text: text))
    case .byAHandle: store.start(Job { $0.reset(to: Model(text: text)) })
    }
    #expect(history.entries.map(\.value) == [store.text] && history.entries[0].cause == nil)
    store.text = "next"
    #expect(history.position == 1)
  }

  @Test func anObserverOfAResetCannotUndoIt() {
    let store: ModelStore = makeStore()
    var history: History<String>?
    let token: SubscriptionToken = store.observe(\.text) { if $0.isEmpty { history?.undo() } }
    history = History(of: \.text, in: store)
    for text in ["secret", "more"] { store.text = text }
    store.reset(to: Model())
    #expect(store.text.isEmpty)
    token.cancel()
  }

  @Test func anAncestorsResetClearsTheHistoriesOfChildrenThatStayAndThatGo() throws {
    let store: JobStore<Family> = Store(state: Family(rows: 1), interactor: FamilyInteractor())
    let children: [JobStore<Leaf>] = [store.childStore(\.left), try #require(store.childStore(\.rows, id: 0))]
    let histories: [History<Int>] = children.map { History(of: \.count, in: $0) }
    for child in children { for count in [7, 0] { child.count = count } }
    store.reset(to: Family(rows: 1))
    #expect(histories.map { $0.entries.map(\.value) } == [[0], [0]])
  }

  @Test func aChildsResetClearsOnlyTheHistoriesThatHoldIt() {
    let store: JobStore<Family> = Store(state: Family(rows: 1), interactor: FamilyInteractor())
    let histories: [History<Int>] = [\.left.count, \Family.right.count].map { History(of: $0, in: store) }
    for count in [7, 0] { (store.left.count, store.right.count) = (count, count) }
    let left: JobStore<Leaf> = store.childStore(\.left)
    left.reset(to: Leaf())
    #expect(histories.map(\.position) == [0, 2])
  }

  @Test func aResetBehindADidSetClearsAHistoryEvenIfItChangesNothing() {
    let store: JobStore<Pad> = Store(state: Pad(), interactor: Parent<Pad> { Child(\.watched, Runner<LenientNote>()) })
    let (own, other) = (History(of: \.watched, in: store), History(of: \.selection, in: store))
    let child: JobStore<LenientNote> = store.childStore(\.watched)
    store.selection = 1
    for text in ["secret", ""] { child.text = text }
    child.reset(to: LenientNote())
    #expect(!own.canUndo && other.canUndo)
  }
}
