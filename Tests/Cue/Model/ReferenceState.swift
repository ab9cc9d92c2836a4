/// What the guarantees say that a write stores, and whom it tells.
struct ReferenceState {
  /// How a write looks to the store.
  enum Write {
    case assignment(World.Field, isEqual: Bool)
    case inPlace(World.Field)
    /// One that opens more than any field whose watchers are told exactly.
    case wide
  }

  private(set) var world: World = World()
  /// The fields for which `told` is worked out.
  var watched: Set<World.Field> = []
  private(set) var isEchoing: Bool = false

  /// The world before this step.
  private(set) var previous: World = World()
  /// What the watchers of each exact field have been told in this step.
  private(set) var told: [World.Field: [[Int]]] = [:]
  /// The field whose watchers may have been told once more in this step, by a late write that changed nothing.
  private(set) var mayRepeat: World.Field?
  /// The late writes, in all steps, that met another write.
  private(set) var conflicts: Int = 0

  mutating func beginStep() {
    previous = world
    told = [:]
    mayRepeat = nil
  }

  mutating func setEchoing(_ isEchoing: Bool) {
    self.isEchoing = isEchoing
    if isEchoing { echo() }
  }

  mutating func log(_ entry: World.Entry, inChild: Bool) {
    if inChild { world.child?.log.append(entry) } else { world.log.append(entry) }
  }

  /// A binding's assignment tells as a change in place does.
  mutating func apply(_ edit: World.Edit, isBinding: Bool = false) {
    var kind: Write = kind(of: edit)
    if isBinding, case .assignment(let field, _) = kind { kind = .inPlace(field) }
    write(kind) { $0.apply(edit) }
  }

  /// Ends a write through an optional chain, which began when the note was `base`.
  mutating func merge(_ value: Int, into part: World.Note.Part, at spot: World.Spot, base: World.Note) {
    guard let current = world[spot] else { return }
    if value == base[part] {
      mayRepeat = spot.field
    } else if current[part] == base[part] {
      apply(.chain(spot, part, value))
    } else {
      conflicts += 1
    }
  }

  mutating func write(_ kind: Write, _ change: (inout World) -> Void) {
    let old: World = world
    change(&world)
    let user: World.Account = world.user
    world.child?.user = user
    for field in watched where field.isExact && tells(field, of: kind, from: old) {
      told[field, default: []].append(field.path.contents(in: world))
    }
    if isEchoing && tells(.count, of: kind, from: old) { echo() }
  }

  private mutating func echo() {
    let value: Int = world.count + 10
    write(.assignment(.echo, isEqual: world.echo == value)) { $0.echo = value }
  }

  private func tells(_ field: World.Field, of kind: Write, from old: World) -> Bool {
    switch kind {
    case .inPlace(let written) where field.holds(written): true
    case .assignment(field, isEqual: true): false
    default: field.path.contents(in: old) != field.path.contents(in: world)
    }
  }

  private func kind(of edit: World.Edit) -> Write {
    switch edit {
    case .setCount(let value): .assignment(.count, isEqual: world.count == value)
    case .addToCount: .inPlace(.count)
    case .setRatio(let value): .assignment(.ratio, isEqual: world.ratio == value)
    case .setPage(let value): .assignment(.page, isEqual: world.page == value)
    case .setProfile(let value): .assignment(.profile, isEqual: world.profile == value)
    case .setOwner(let value): .assignment(.owner, isEqual: world.profile.owner == value)
    case .setOwnerScore: .inPlace(.profile)
    case .put(let note, let spot) where spot.place == .draft: .assignment(.draft, isEqual: world.draft == note)
    case .put(_, let spot), .chain(let spot, _, _): .inPlace(spot.field)
    case .setQuery, .setTotal, .setUser, .setUserScore: .wide
    }
  }
}
