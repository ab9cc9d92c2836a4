import Cue

/// The state that random programs work on. Its fields are the kinds that people write and engines get wrong.
struct World: Sendable {
  /// Its `==` overlooks all but the id.
  struct Note: Identifiable, Equatable, Sendable {
    enum Part: CaseIterable {
      case text, stars
    }

    let id: Int
    var text: String = Note.text(0)
    var stars: Int = 0

    /// A string on the heap, so that equal texts have different bytes.
    static func text(_ number: Int) -> String { String(repeating: "x", count: 16 + number) }

    static func == (lhs: Note, rhs: Note) -> Bool { lhs.id == rhs.id }

    subscript(part: Part) -> Int {
      get { part == .text ? text.utf8.count - 16 : stars }
      set { if part == .text { text = Self.text(newValue) } else { stars = newValue } }
    }
  }

  /// Its `==` overlooks the score, which may be NaN.
  struct Account: Equatable, Sendable {
    var id: Int = 0
    var score: Double = 0

    static func == (lhs: Account, rhs: Account) -> Bool { lhs.id == rhs.id }
  }

  /// It has padding after `isPublic`.
  struct Profile: Equatable, Sendable {
    var isPublic: Bool = false
    var owner: Account = Account()
  }

  struct Shelf: Sendable {
    var draft: Note? = Note(id: 0)
    var rows: IdentifiedList<Note> = World.firstRows
    var notes: [Int: Note] = World.firstNotes
  }

  /// The child's state.
  struct Pane: Sendable {
    var log: [Entry] = []
    var user: Account = Account()
    var draft: Note? = Note(id: 0)
  }

  /// A line in a log, with the number of the action that wrote it.
  enum Entry: Equatable, Sendable {
    case start(Int)
    case end(Int)
    case finally(Int)
    case onCancel(Int)
  }

  /// Where a note may be, at the end of an optional chain.
  struct Spot: Sendable {
    enum Place: CaseIterable {
      case draft, rows, notes, shelfDraft, shelfRows, shelfNotes, childDraft
    }

    let place: Place
    /// The id of the note. A draft's is always 0.
    let key: Int

    init(_ place: Place, key: Int) {
      self.place = place
      self.key = [.draft, .shelfDraft, .childDraft].contains(place) ? 0 : key
    }
  }

  var log: [Entry] = []
  var count: Int = 0
  /// Written only by an observer of `count`.
  var echo: Int = 0
  var ratio: Double = 0
  var page: Int = 0
  var query: Int = 0 { didSet { page = 0 } }
  var profile: Profile = Profile()
  var draft: Note? = Note(id: 0)
  var rows: IdentifiedList<Note> = World.firstRows
  var notes: [Int: Note] = World.firstNotes
  var shelf: Shelf = Shelf()
  /// Shared with the child.
  var user: Account = Account()
  var child: Pane?

  var total: Int {
    get { count + page }
    set { count = newValue - page }
  }

  private static var firstNotes: [Int: Note] { [0: Note(id: 0), 1: Note(id: 1)] }

  private static var firstRows: IdentifiedList<Note> {
    var rows: IdentifiedList<Note> = []
    for id in 0..<2 { rows.upsert(Note(id: id)) }
    return rows
  }

  subscript(spot: Spot) -> Note? {
    get {
      switch spot.place {
      case .draft: draft
      case .rows: rows[id: spot.key]
      case .notes: notes[spot.key]
      case .shelfDraft: shelf.draft
      case .shelfRows: shelf.rows[id: spot.key]
      case .shelfNotes: shelf.notes[spot.key]
      case .childDraft: child?.draft
      }
    }
    set {
      switch spot.place {
      case .draft: draft = newValue
      case .rows: rows.put(newValue, id: spot.key)
      case .notes: notes[spot.key] = newValue
      case .shelfDraft: shelf.draft = newValue
      case .shelfRows: shelf.rows.put(newValue, id: spot.key)
      case .shelfNotes: shelf.notes[spot.key] = newValue
      case .childDraft: child?.draft = newValue
      }
    }
  }
}

extension IdentifiedList<World.Note> {
  /// Adds, replaces or removes a row.
  mutating func put(_ note: World.Note?, id: Int) {
    if let note { upsert(note) } else { remove(id: id) }
  }
}
