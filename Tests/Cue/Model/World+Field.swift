import Cue

extension World {
  /// What an observer or a view may watch.
  enum Field: CaseIterable, Sendable {
    case count, echo, ratio, page, query, total
    case profile, owner, ownerScore
    case draft, rows, notes, shelf, shelfDraft, shelfRows, shelfNotes
    case userScore, child, whole

    /// Whether the guarantees say just when its watchers are told. Those of the others must only never fall behind.
    var isExact: Bool {
      switch self {
      case .query, .total, .userScore, .child, .whole: false
      default: true
      }
    }

    var path: any WorldPath {
      switch self {
      case .count: Path(\.count)
      case .echo: Path(\.echo)
      case .ratio: Path(\.ratio)
      case .page: Path(\.page)
      case .query: Path(\.query)
      case .total: Path(\.total)
      case .profile: Path(\.profile)
      case .owner: Path(\.profile.owner)
      case .ownerScore: Path(\.profile.owner.score)
      case .draft: Path(\.draft)
      case .rows: Path(\.rows)
      case .notes: Path(\.notes)
      case .shelf: Path(\.shelf)
      case .shelfDraft: Path(\.shelf.draft)
      case .shelfRows: Path(\.shelf.rows)
      case .shelfNotes: Path(\.shelf.notes)
      case .userScore: Path(\.user.score)
      case .child: Path(\.child)
      case .whole: Path(\.self)
      }
    }

    /// Whether `written` is this field or lies inside it.
    func holds(_ written: Field) -> Bool { self == written || (self == .profile && written == .owner) }
  }
}

extension World.Spot {
  /// The field that Swift opens for a chain to this spot.
  var field: World.Field {
    switch place {
    case .draft: .draft
    case .rows: .rows
    case .notes: .notes
    case .shelfDraft, .shelfRows, .shelfNotes: .shelf
    case .childDraft: .child
    }
  }
}

/// A key path into the world, whose values come out as their contents.
protocol WorldPath {
  func contents(in world: World) -> [Int]
  @MainActor func read(from store: Store<World, Job<World>>) -> [Int]
  @MainActor func observe(in store: StoreUnderTest, onChange: @escaping @Sendable ([Int]) -> Void) -> SubscriptionToken
}

private struct Path<Value: HasContents>: WorldPath {
  private let keyPath: KeyPath<World, Value>

  init(_ keyPath: KeyPath<World, Value>) {
    self.keyPath = keyPath
  }

  func contents(in world: World) -> [Int] { world[keyPath: keyPath].contents }

  @MainActor func read(from store: Store<World, Job<World>>) -> [Int] { store[keyPath].contents }

  @MainActor func observe(in store: StoreUnderTest, onChange: @escaping @Sendable ([Int]) -> Void) -> SubscriptionToken
  {
    switch store {
    case .live(let store): store.observe(keyPath) { onChange($0.contents) }
    case .background(let store): store.publisher.withCurrent[keyPath].sink { onChange($0.contents) }
    case .test(let test): test.store.observe(keyPath) { onChange($0.contents) }
    }
  }
}
