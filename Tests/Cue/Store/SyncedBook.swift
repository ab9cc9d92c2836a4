import Cue

/// A book with rows in every kind of place, and its history, which leaves out what a sync writes.
@MainActor
struct SyncedBook {
  struct Note: Identifiable, Hashable {
    var id: Int
    var text: String = ""
  }

  struct Sheet: Equatable {
    var text: String = ""
  }

  enum Mode: Equatable {
    case idle
    case editing(Sheet)
  }

  struct Folder: Identifiable, Equatable {
    var id: Int = 0
    var notes: [Note] = [Note(id: 0, text: "first")]
    var cover: Note?
    var loose: Set<Note> = []
    var columns: [[Note]] = []
  }

  struct Detail: Equatable {
    var note: Note
  }

  struct Book: Equatable {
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

  let store: JobStore<Book>
  let history: History<Book>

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

  func rows(_ place: Place) -> [Note] { store.state[keyPath: Self.path(place)] }

  func edit(_ change: @escaping @Sendable (inout Book) -> Void) {
    store.start(Job { $0.update(change) })
  }

  func sync(_ change: @escaping @Sendable (inout Book) -> Void) {
    store.start(Job("sync") { $0.update(change) })
  }

  func edit(_ place: Place, _ change: @escaping @Sendable (inout [Note]) -> Void) {
    edit { change(&$0[keyPath: Self.path(place)]) }
  }

  func sync(_ place: Place, _ change: @escaping @Sendable (inout [Note]) -> Void) {
    sync { change(&$0[keyPath: Self.path(place)]) }
  }

  func undoAll() {
    while history.canUndo { history.undo() }
  }
}
