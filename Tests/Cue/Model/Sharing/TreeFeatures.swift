import Cue

/// A collection that never changes, and is large enough to be emptied in a stale copy.
private let fullBallast: [Int] = Array(0..<100)

/// Its `==` misses a new name, which sharing has to carry all the same.
struct TreeAccount: Equatable {
  var id: Int = 0
  var name: String = "a"
  var ballast: [Int] = fullBallast

  var contents: String { ballast.isEmpty ? "a stale copy" : "\(id) \(name)" }

  static func == (lhs: TreeAccount, rhs: TreeAccount) -> Bool { lhs.id == rhs.id }
}

struct Remark: Equatable {
  var value: Int = 0
}

/// A row, with an `==` as lenient as an account's.
struct TreeEntry: Identifiable, Equatable {
  var id: Int
  var value: Int = 0
  var remark: Remark = Remark()
  var ballast: [Int] = fullBallast
  var scrap: [Int] = []

  var contents: [Int] { ballast.isEmpty ? [] : [id, value, remark.value] }

  static func == (lhs: TreeEntry, rhs: TreeEntry) -> Bool { lhs.id == rhs.id }
}

/// A state with the shared account, and a number and an array of its own.
///
/// Each type spells out its key paths, since one that is formed through a protocol is not a stored field's.
protocol AccountHolder: Sendable {
  typealias Path<Value> = WritableKeyPath<Self, Value> & Sendable

  static var paths: (user: Path<TreeAccount>, name: Path<String>, own: Path<Int>, scrap: Path<[Int]>) { get }
  var user: TreeAccount { get set }
  var own: Int { get set }
}

struct Twig: AccountHolder, Equatable {
  static var paths: (user: Path<TreeAccount>, name: Path<String>, own: Path<Int>, scrap: Path<[Int]>) {
    (\.user, \.user.name, \.own, \.scrap)
  }

  var user: TreeAccount = TreeAccount()
  var own: Int = 0
  var scrap: [Int] = []
}

struct Bough: AccountHolder, Equatable {
  static var paths: (user: Path<TreeAccount>, name: Path<String>, own: Path<Int>, scrap: Path<[Int]>) {
    (\.user, \.user.name, \.own, \.scrap)
  }

  var user: TreeAccount = TreeAccount()
  var own: Int = 0
  var scrap: [Int] = []
  var inner: Twig = Twig()
  var popup: Twig?
}

struct EntryForm: AccountHolder, Equatable {
  static var paths: (user: Path<TreeAccount>, name: Path<String>, own: Path<Int>, scrap: Path<[Int]>) {
    (\.user, \.user.name, \.own, \.scrap)
  }

  var user: TreeAccount = TreeAccount()
  var own: Int = 0
  var scrap: [Int] = []
  var entry: TreeEntry
}

enum EntryPage: Equatable {
  case detail(EntryForm)
  case edit(EntryForm)

  var form: EntryForm {
    switch self {
    case .detail(let form), .edit(let form): form
    }
  }

  var isEdit: Bool { if case .edit = self { true } else { false } }
}

struct Trunk: AccountHolder {
  static var paths: (user: Path<TreeAccount>, name: Path<String>, own: Path<Int>, scrap: Path<[Int]>) {
    (\.user, \.user.name, \.own, \.scrap)
  }

  var user: TreeAccount = TreeAccount(id: 1, name: "root")
  var own: Int = 0
  var scrap: [Int] = []
  var left: Bough = Bough()
  var right: Bough?
  var twin: Twig = Twig()
  var rows: IdentifiedList<TreeEntry> = []
  var path: ScreenStack<EntryPage> = []
  var sheet: EntryForm?
  /// For each event that was heard, the child that it came through, with that child's account and number.
  var heard: [String] = []
}

struct Shout {}

struct TrunkLogic: Interactor {
  /// The first state of each `right`.
  let births: Recorder<String>

  var children: Children<Trunk, Job<Trunk>> {
    Child(\.left, BoughLogic()).sharing(\.user, as: \.user)
      .on(Shout.self, includingDescendants: true) { _, left in Self.hear("left \(left.user.contents) \(left.own)") }
    Child(\.right, making: makeRight).sharing(\.user, as: \.user)
      .on(Shout.self) { _, right in Self.hear("right \(right.user.contents) \(right.own)") }
    Child(\.twin, Runner<Twig>()).sharing(\.user, as: \.user)
    Child(\.twin, OtherTwinLogic())
    Child(\.rows, EntryLogic())
    Child(\.path, case: EntryPage.detail, Runner<EntryForm>())
      .sharing(elementOf: \.rows, as: \.entry).sharing(\.user, as: \.user)
    Child(\.path, case: EntryPage.edit, Runner<EntryForm>())
      .sharing(\.user, as: \.user).sharing(elementOf: \.rows, as: \.entry)
    Child(\.sheet, Runner<EntryForm>()).sharing(elementOf: \.rows, as: \.entry).sharing(\.user, as: \.user)
  }

  func onAction(_ action: Job<Trunk>, store: isolated Job<Trunk>.Handle) async throws {
    try await action.body(store)
  }

  private func makeRight(_ first: Bough) -> BoughLogic {
    births.add("\(first.user.contents) \(first.own)")
    return BoughLogic()
  }

  private static func hear(_ text: String) -> Job<Trunk> { Job { $0.heard.append(text) } }
}

struct BoughLogic: Interactor {
  var children: Children<Bough, Job<Bough>> {
    Child(\.inner, Runner<Twig>()).sharing(\.user, as: \.user)
    Child(\.popup, Runner<Twig>()).sharing(\.user, as: \.user)
  }

  func onAction(_ action: Job<Bough>, store: isolated Job<Bough>.Handle) async throws {
    try await action.body(store)
  }
}

struct EntryLogic: Interactor {
  var children: Children<TreeEntry, Job<TreeEntry>> { Child(\.remark, Runner<Remark>()) }

  func onAction(_ action: Job<TreeEntry>, store: isolated Job<TreeEntry>.Handle) async throws {
    try await action.body(store)
  }
}

/// A second child over `twin`, which declares no sharing of its own.
struct OtherTwinLogic: Interactor {
  enum Order {
    case user(TreeAccount)
    case own(Int)
  }

  func onAction(_ action: Order, store: isolated MutatingStore<Twig, Order>) async throws {
    switch action {
    case .user(let user): store.user = user
    case .own(let own): store.own = own
    }
  }
}
