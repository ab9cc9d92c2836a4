import Cue
import CueTesting

/// A state with every shape that an optional chain can pass through.
struct Desk: Sendable {
  struct Card: Identifiable, Equatable, Sendable {
    var id: Int = 1
    var text: String = ""
    var stars: Int = 0
    var notes: [Int: String] = [1: ""]
  }

  struct Label: Equatable, Sendable {
    var text: String = ""
    var stars: Int = 0
  }

  struct Drawer: Sendable {
    var draft: Card? = Card()
    var rows: IdentifiedList<Card> = Desk.cards(2)
    var labels: [Int: Label] = [1: Label(), 2: Label()]
  }

  /// Keeps its contents in an object, copy on write, and changes them in place.
  struct Box: @unchecked Sendable {
    private final class Storage {
      var label: Label?

      init(_ label: Label?) {
        self.label = label
      }
    }

    private var storage = Storage(Label())

    var label: Label? {
      get { storage.label }
      _modify {
        if !isKnownUniquelyReferenced(&storage) { storage = Storage(storage.label) }
        yield &storage.label
      }
    }
  }

  /// Lends its payload out, and is another case meanwhile.
  enum Slot: Sendable {
    case empty
    case filled(Label)

    var label: Label? {
      get { if case .filled(let label) = self { label } else { nil } }
      _modify {
        var label = label
        self = .empty
        defer { self = label.map(Slot.filled) ?? .empty }
        yield &label
      }
    }
  }

  var taps = 0
  var slot = Slot.filled(Label())
  /// Too large to be backed up.
  var many: [Int: Label] = Dictionary(uniqueKeysWithValues: (1...300).map { ($0, Label()) })
  var manyGroups: [Int: [Int: Label]] = Dictionary(uniqueKeysWithValues: (1...300).map { ($0, [1: Label()]) })
  var manyDrawers: [Drawer] = (0..<100).map { _ in Drawer() }
  var number: Int? = 0
  var draft: Card? = Card()
  var rows = cards(2)
  var path: ScreenStack<Card> = [Card()]
  var labels: [Int: Label] = [1: Label(), 2: Label()]
  var groups: [Int: [Int: Label]] = [1: [1: Label()]]
  var slots: [Label?] = [Label(), Label()]
  var cards: [Card] = [Card()]
  var box = Box()
  var drawer = Drawer()
  var spare: Drawer? = Drawer()
  var watched: Card? = Card() { didSet { timesSet += 1 } }
  var timesSet = 0

  var heading: String { "\(taps) taps" }

  static func cards(_ count: Int) -> IdentifiedList<Card> {
    var list: IdentifiedList<Card> = []
    for id in 1...count { list.upsert(Card(id: id)) }
    return list
  }
}

typealias DeskJob = Job<Desk>

/// A live store or a test store behind one face. Only the first hands out buffers that nothing else refers to.
@MainActor
struct DeskStore {
  enum Kind: CaseIterable {
    case live, test
  }

  let store: Store<Desk, DeskJob>
  private let testStore: TestStore<Desk, DeskJob>?
  private let issues = Recorder<String>()

  init(_ kind: Kind, state: @autoclosure () -> Desk = Desk()) {
    testStore = kind == .test ? TestStore(state: state(), interactor: Runner()) : nil
    store = testStore?.store ?? Store(state: state(), interactor: Runner()) { [issues] in issues.add($0.description) }
  }

  /// It may be called once.
  func takeIssues() -> [String] { testStore?.takeIssues().map(\.description) ?? issues.values }

  /// Waits for a handler that may have been called off to get to `end`.
  func wait(for end: Latch) async {
    await testStore?.settle()
    await end.wait()
  }
}
