import Cue

extension World {
  /// One line that writes. Each way of making it is spelled out, because the spelling picks the store's accessor.
  enum Edit: Sendable {
    case setCount(Int)
    case addToCount(Int)
    case setRatio(Double)
    case setPage(Int)
    case setQuery(Int)
    case setTotal(Int)
    case setProfile(Profile)
    case setOwner(Account)
    case setOwnerScore(Double)
    case setUser(Account)
    case setUserScore(Double)
    case put(Note?, at: Spot)
    case chain(Spot, Note.Part, Int)
  }

  mutating func apply(_ edit: Edit) {
    switch edit {
    case .setCount(let value): count = value
    case .addToCount(let value): count += value
    case .setRatio(let value): ratio = value
    case .setPage(let value): page = value
    case .setQuery(let value): query = value
    case .setTotal(let value): total = value
    case .setProfile(let value): profile = value
    case .setOwner(let value): profile.owner = value
    case .setOwnerScore(let value): profile.owner.score = value
    case .setUser(let value): user = value
    case .setUserScore(let value): user.score = value
    case .put(let note, let spot): self[spot] = note
    case .chain(let spot, let part, let value): self[spot]?[part] = value
    }
  }
}

extension World.Pane {
  mutating func apply(_ edit: World.Edit) {
    switch edit {
    case .setUser(let value): user = value
    case .setUserScore(let value): user.score = value
    case .put(let note, _): draft = note
    case .chain(_, let part, let value): draft?[part] = value
    default: preconditionFailure("A child has no field for \(edit).")
    }
  }
}

extension World.Edit {
  /// Writes as a handler or a hook does.
  func write(through store: isolated Job<World>.Handle) {
    switch self {
    case .setCount(let value): store.count = value
    case .addToCount(let value): store.count += value
    case .setRatio(let value): store.ratio = value
    case .setPage(let value): store.page = value
    case .setQuery(let value): store.query = value
    case .setTotal(let value): store.total = value
    case .setProfile(let value): store.profile = value
    case .setOwner(let value): store[\.profile.owner] = value
    case .setOwnerScore(let value): store.profile.owner.score = value
    case .setUser(let value): store.user = value
    case .setUserScore(let value): store.user.score = value
    case .put(let note, let spot):
      switch spot.place {
      case .draft: store.draft = note
      case .rows: store.rows.put(note, id: spot.key)
      case .notes: store.notes[spot.key] = note
      case .shelfDraft: store.shelf.draft = note
      case .shelfRows: store.shelf.rows.put(note, id: spot.key)
      case .shelfNotes: store.shelf.notes[spot.key] = note
      case .childDraft: store.child?.draft = note
      }
    case .chain(let spot, let part, let value):
      switch spot.place {
      case .draft: store.draft?[part] = value
      case .rows: store.rows[id: spot.key]?[part] = value
      case .notes: store.notes[spot.key]?[part] = value
      case .shelfDraft: store.shelf.draft?[part] = value
      case .shelfRows: store.shelf.rows[id: spot.key]?[part] = value
      case .shelfNotes: store.shelf.notes[spot.key]?[part] = value
      case .childDraft: store.child?.draft?[part] = value
      }
    }
  }

  /// Writes as a child's handler does.
  func write(throughChild store: isolated Job<World.Pane>.Handle) {
    switch self {
    case .setUser(let value): store.user = value
    case .setUserScore(let value): store.user.score = value
    case .put(let note, _): store.draft = note
    case .chain(_, let part, let value): store.draft?[part] = value
    default: preconditionFailure("A child has no field for \(self).")
    }
  }

  /// Writes as a view's binding does.
  @MainActor
  func bind(to store: Store<World, Job<World>>) {
    switch self {
    case .setCount(let value): store.count = value
    case .addToCount(let value): store.count += value
    case .setRatio(let value): store.ratio = value
    case .setPage(let value): store.page = value
    case .setQuery(let value): store.query = value
    case .setTotal(let value): store.total = value
    case .setProfile(let value): store.profile = value
    case .setOwner(let value): store[\.profile.owner] = value
    case .setOwnerScore(let value): store.profile.owner.score = value
    case .setUser(let value): store.user = value
    case .setUserScore(let value): store.user.score = value
    case .put(let note, let spot):
      switch spot.place {
      case .draft: store.draft = note
      case .rows: store.rows.put(note, id: spot.key)
      case .notes: store.notes[spot.key] = note
      case .shelfDraft: store.shelf.draft = note
      case .shelfRows: store.shelf.rows.put(note, id: spot.key)
      case .shelfNotes: store.shelf.notes[spot.key] = note
      case .childDraft: store.child?.draft = note
      }
    case .chain(let spot, let part, let value):
      switch spot.place {
      case .draft: store.draft?[part] = value
      case .rows: store.rows[id: spot.key]?[part] = value
      case .notes: store.notes[spot.key]?[part] = value
      case .shelfDraft: store.shelf.draft?[part] = value
      case .shelfRows: store.shelf.rows[id: spot.key]?[part] = value
      case .shelfNotes: store.shelf.notes[spot.key]?[part] = value
      case .childDraft: store.child?.draft?[part] = value
      }
    }
  }
}
