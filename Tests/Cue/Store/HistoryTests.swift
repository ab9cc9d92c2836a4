import Cue
import CueTesting
import Foundation
import Testing

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

/// What is a step, and whose it is.
@Suite(.timeLimit(.standard))
@MainActor
struct HistoryTests {
  private func makePad() -> JobStore<Pad> { Store(state: Pad(), interactor: Runner()) }

  private func name(of author: StoreEvent.Author?) -> String? { (author?.action as? ModelJob)?.name }

  @Test func undoTakesBackOneActionAndLeavesTheRestAlone() async {
    let store: ModelTestStore = makeTestStore()
    let history: History<String> = History(of: \.text, in: store.store, limit: 2)
    let view: View = View { _ = history.canRedo }
    for word in ["a", "b", "c"] {
      store.start(
        Job(word) { store in
          for _ in 0..<2 { store.text += word }
          store.count += 1
          try await store.clock.sleep(for: .seconds(1))
          store.log.append(word)
        })
    }
    #expect(history.entries.map(\.value) == ["aa", "aabb", "aabbcc"])
    #expect(history.entries.last?.cause?.name == #"Job("c")"#)
    history.undo()
    await store.advance(by: .seconds(1))
    #expect(store.state == Model(count: 3, text: "aabb", log: ["a", "b"]))
    history.redo()
    #expect(store.text == "aabbcc")
    for _ in 0..<5 { history.undo() }
    store.text = "new"
    #expect(history.entries.map(\.value) == ["aa", "new"] && !history.canRedo && view.redraws > 0)
  }

  @Test func aHistoryCreditsEachChildWriteToItsOwnAction() {
    let store: Store<Family, Job<Family>> = Store(state: Family(rows: 1), interactor: FamilyInteractor())
    let history: History<Family> = History(of: \.self, in: store)
    let row: Store<Leaf, Job<Leaf>>? = store.childStore(\.rows, id: 0)
    for name in ["a", "b"] { row?.start(Job(name) { for _ in 0..<2 { $0.count += 1 } }) }
    history.undo()
    #expect(row?.count == 2)
    row?.start(Job("c") { $0.count = 9 })
    #expect(history.entries.map { ($0.cause?.action as? Job<Leaf>)?.name } == [nil, "a", "c"])
    #expect(!history.canRedo)
  }

  @Test func oneHistorysUndoIsAStepOfAnother() {
    let store: Store<Int, Never> = Store(state: 0)
    let (edits, states): (History<Int>, History<Int>) = (History(of: \.self, in: store), History(of: \.self, in: store))
    for value in [1, 2] { store[\.self] = value }
    edits.undo()
    store[\.self] = 3
    #expect(edits.entries.map(\.value) == [0, 1, 3])
    #expect(states.entries.map(\.value) == [0, 1, 2, 1, 3])
  }

  @Test func aHistoryOfWritesStepsThroughChildrenToo() {
    let store: Store<Family, Job<Family>> = Store(state: Family(rows: 1), interactor: FamilyInteractor())
    let history: History<Family> = History(of: \.self, in: store, by: .write)
    let row: Store<Leaf, Job<Leaf>>? = store.childStore(\.rows, id: 0)
    row?.start(Job { for _ in 0..<2 { $0.count += 1 } })
    history.undo()
    #expect((row?.count, history.position, history.entries.last?.cause?.path) == (1, 1, "rows[0]"))
  }

  @Test func aLenientEqualityHidesNoChange() {
    let store: JobStore<Pad> = makePad()
    let note: History<LenientNote> = History(of: \.note, in: store, by: .write)
    let draft: History<LenientNote?> = History(of: \.draft, in: store, by: .write)
    let notes: History<[LenientNote]> = History(of: \.notes, in: store, by: .write)
    let watched: History<LenientNote> = History(of: \.watched, in: store, by: .write)
    store.start(
      Job { store in
        let new: LenientNote = LenientNote(text: "assigned")
        (store.note, store.draft, store.notes, store.watched) = (new, new, [new], new)
        store.note.text = "in place"
        store.draft?.text = "in place"
        store.notes[0].text = "in place"
        store.watched.text = "in place"
        store.update {
          ($0.note, $0.draft, $0.notes, $0.watched) = (LenientNote(), LenientNote(), [LenientNote()], LenientNote())
        }
      })
    let texts: [String] = ["", "assigned", "in place", ""]
    #expect(note.entries.map(\.value.text) == texts)
    #expect(draft.entries.map(\.value?.text) == texts)
    #expect(notes.entries.map(\.value[0].text) == texts)
    #expect(watched.entries.map(\.value.text) == texts)
  }

  @Test func anEqualObjectIsAStepUnlessAGetterMakesOneEachTime() {
    final class Image: Sendable, Equatable {
      static func == (lhs: Image, rhs: Image) -> Bool { true }
    }
    struct Album {
      var cover: Image = Image() { didSet { timesSet += 1 } }
      var timesSet: Int = 0
      var thumbnail: Image {
        get { Image() }
        set { cover = newValue }
      }
    }
    let store: JobStore<Album> = Store(state: Album(), interactor: Runner())
    let histories: [History<Image>] = [\.cover, \Album.thumbnail].map { History(of: $0, in: store) }
    store.start(Job { $0.cover = Image() })
    store.timesSet = 0
    #expect(histories.map(\.position) == [1, 0])
  }

  @Test func aWriteThatChangesNothingIsNoStep() {
    let store: JobStore<Pad> = makePad()
    let history: History<Pad> = History(of: \.self, in: store)
    store.ratio = .nan
    store.notes = [LenientNote()]
    store.start(Job { $0.notes.reverse() })
    #expect(!history.canUndo)
  }

  @Test func anActionThatEndsWhereItBeganCostsNoStepOnEitherSide() async {
    let store: ModelTestStore = makeTestStore()
    let history: History<Model> = History(of: \.self, in: store.store, limit: 2)
    let refresh: ModelJob = Job { store in
      store.isLoading = true
      store.finally { $0.isLoading = false }
    }
    for count in 1...2 { store.count = count }
    await store.dispatch(refresh)
    #expect(history.entries.map(\.value.count) == [0, 1, 2])
    history.undo()
    await store.dispatch(refresh)
    #expect(history.entries.map(\.value.count) == [0, 1, 2] && history.position == 1)
  }

  @Test func interleavedActionsHaveStepsOfTheirOwn() async {
    let store: ModelTestStore = makeTestStore()
    let history: History<String> = History(of: \.text, in: store.store)
    for word in ["a", "b"] {
      store.start(
        Job(word) { store in
          store.text += word
          try await store.clock.sleep(for: .seconds(word == "a" ? 1 : 2))
          store.text += word
        })
    }
    await store.advance(by: .seconds(2))
    #expect(history.entries.map { name(of: $0.cause) } == [nil, "a", "b", "a", "b"])
  }

  @Test func eachFiringOfAHookIsOneStepWithoutALog() async {
    let (source, done): (Broadcast<Int>, Latch) = (Broadcast(), Latch())
    let interactor: HookedRunner<Model> = HookedRunner { store in
      HookStream(source) { element in
        for _ in 0..<2 { store.count += element }
        if element == 10 { done.open() }
      }
    }
    let store: ModelStore = Store(state: Model(), interactor: interactor)
    let history: History<Int> = History(of: \.count, in: store)
    for element in [1, 10] { source.send(element) }
    await done.wait()
    #expect(history.entries.map(\.value) == [0, 2, 22])
    #expect(history.entries.last?.cause?.hook as? TestHook == .first)
  }

  @Test func aCauseNamesItsSenderWithoutALog() async {
    let store: ModelStore = makeStore()
    let history: History<Int> = History(of: \.count, in: store)
    await store.dispatch(
      Job { store in
        store.count = 1
        await store.dispatch(Job { $0.count = 2 })
      })
    #expect(history.entries.map(\.cause?.senderID) == [nil, nil, history.entries[1].cause?.id])
  }

  @Test func aSharedFieldsChangeIsCreditedToTheSiblingThatMadeIt() {
    let store: JobStore<Family> = Store(state: Family(rows: 1), interactor: FamilyInteractor())
    let (left, right): (JobStore<Leaf>, JobStore<Leaf>) = (store.childStore(\.left), store.childStore(\.right))
    let history: History<String> = History(of: \.user, in: right)
    left.start(Job { for user in ["a", "b"] { $0.user = user } })
    #expect(history.entries.map(\.value) == ["guest", "b"] && history.entries[1].cause?.path == "left")
    history.undo()
    #expect(left.user == "guest" && history.canRedo)
  }

  @Test("Any limit is safe", arguments: [(Int.min, 1), (-1, 1), (0, 1), (1, 1), (300, 300), (.max, 1_000)])
  func limits(limit: Int, kept: Int) {
    let store: ModelStore = makeStore()
    let history: History<Int> = History(of: \.count, in: store, limit: limit)
    for count in 1...1_000 { store.start(Job { $0.count = count }) }
    #expect(history.entries.map(\.value) == Array(1_000 - kept...1_000))
    while history.canUndo { history.undo() }
    #expect(store.count == 1_000 - kept)
    while history.canRedo { history.redo() }
    #expect(store.count == 1_000 && history.position == kept)
  }

  @Test func aHistoryOfOneFieldCopiesNoOther() {
    let store: ModelStore = makeStore()
    store.items.append(1)
    let history: History<String> = History(of: \.text, in: store)
    // A read through the store would count as a view's, for which `update` keeps the old value.
    let address: () -> Int = {
      store.engine.read(\Model.items, by: nil).withUnsafeBufferPointer { Int(bitPattern: $0.baseAddress) }
    }
    let before: Int = address()
    store.items[0] = 2
    #expect(address() == before)
    store.start(Job { $0.update { $0.items[0] = 3 } })
    #expect(address() == before && !history.canUndo)
  }

  @Test("Random writes, moves and resets agree with a plain list of values", arguments: [1, 3, 100])
  func model(limit: Int) {
    let store: JobStore<Family> = Store(state: Family(rows: 2), interactor: FamilyInteractor())
    let left: JobStore<Leaf> = store.childStore(\.left)
    let history: History<Family> = History(of: \.self, in: store, limit: limit)
    var values: [Family] = [store.state]
    var position: Int = 0
    var random: UInt64 = UInt64(limit)
    func pick(_ count: Int) -> Int {
      random = random &* 6_364_136_223_846_793_005 &+ 1
      return Int(random >> 33) % count
    }
    for round in 0..<1_500 {
      let numbers: [Int] = (0..<3).map { _ in pick(2) }
      switch pick(20) {
      case 0..<5:
        history.undo()
        position = max(0, position - 1)
      case 5..<8:
        history.redo()
        position = min(values.count - 1, position + 1)
      case 8:
        store.reset(to: Family(rows: 2))
        (values, position) = ([store.state], 0)
      case let choice:
        let row: JobStore<Leaf>? = store.childStore(\.rows, id: numbers[0])
        switch choice % 4 {
        case 0: left.start(Job { for number in numbers { $0.user = "\(number)" } })
        case 1: row?.start(Job { for number in numbers { $0.count = number } })
        case 2: store.sheet = numbers[0] == 0 ? nil : Sheet(count: numbers[1])
        default: store.start(Job { $0.rows[id: numbers[0]] = numbers[1] == 0 ? nil : Leaf(id: numbers[0]) })
        }
        guard store.state != values[position] else { break }
        values = (values[...position] + [store.state]).suffix(limit + 1)
        position = values.count - 1
      }
      guard store.state == values[position], history.entries.map(\.value) == values, history.position == position else {
        Issue.record("They differ in round \(round).")
        return
      }
    }
  }

  @Test func aKeyThatIsEqualButNotTheSameIsAChange() {
    struct Name: Hashable {
      let text: String

      static func == (lhs: Name, rhs: Name) -> Bool { lhs.text.lowercased() == rhs.text.lowercased() }
      func hash(into hasher: inout Hasher) { hasher.combine(text.lowercased()) }
    }
    let store = Store(state: [Name(text: "swift"): 1])
    let history = History(of: \.self, in: store)
    store[\.self] = [Name(text: "Swift"): 1]
    #expect(history.canUndo)
  }

  @Test func aRequestsBodyIsAChange() {
    let store = Store(state: URLRequest(url: URL(filePath: "/")))
    let history = History(of: \.self, in: store)
    store.httpBody = Data([1])
    #expect(history.canUndo)
  }
}
