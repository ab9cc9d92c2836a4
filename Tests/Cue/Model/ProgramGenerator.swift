@testable import CueTesting

/// Makes a random program from a seed.
///
/// Each program keeps mostly to one topic and one place, and draws on few values, so that its writes meet each other
/// and its observers.
struct ProgramGenerator {
  private enum Topic {
    case numbers, profile, notes, sharing
  }

  private static let topics: [Topic] = [.numbers, .profile, .notes, .notes, .sharing]
  private static let places: [World.Spot.Place] = World.Spot.Place.allCases.filter { $0 != .childDraft }

  private var random: SplitMix
  private let usualTopic: Topic
  private let usualPlace: World.Spot.Place
  /// Where the root's last awaited chain led, for later writes to aim at.
  private var awaitedSpot: World.Spot?

  init(seed: UInt64) {
    random = SplitMix(seed: seed)
    usualTopic = Self.topics[random.below(Self.topics.count)]
    usualPlace = Self.places[random.below(Self.places.count)]
  }

  mutating func program(length: Int) -> [Move] {
    // A write that no one watches takes other paths, so some programs have no watchers at all.
    let isWatched: Bool = !oneIn(5)
    var moves: [Move] = oneIn(2) ? [.showChild] : []
    if isWatched { moves += [.addObserver(field()), .addObserver(field()), .addView(field())] }
    while moves.count < length { moves.append(isWatched && oneIn(10) ? watchersMove() : move()) }
    return moves
  }

  private mutating func move() -> Move {
    switch random.below(80) {
    case 0..<32: .dispatch(script())
    case 32..<51: .openGate(random.below(12))
    case 51..<55: .cancelTask(age: random.below(6))
    case 55..<57: .cancel(id: pick(["a", "b"]), inChild: oneIn(3))
    case 57..<59: pick([.cancelAll, .reset])
    case 59..<63: oneIn(4) ? .hideChild : .showChild
    case 63: oneIn(3) ? .stopHook : .startHook
    case 64..<72: .bind(edit(inChild: false))
    default: .send(edit(inChild: false))
    }
  }

  private mutating func watchersMove() -> Move {
    switch random.below(10) {
    case 0..<4: .addObserver(field())
    case 4..<6: .addView(field())
    case 6: .removeOldestObserver
    case 7: .removeOldestView
    default: .setEcho(pick([.byBinding, .byBinding, .byAction, .byAction, nil]))
    }
  }

  private mutating func script() -> Move.Script {
    let isForChild: Bool = oneIn(usualTopic == .sharing ? 2 : 4)
    var wait: Move.Wait? = oneIn(4) ? nil : .gate
    if wait != nil && topic() == .notes {
      let spot: World.Spot = spot(inChild: isForChild)
      if !isForChild { awaitedSpot = spot }
      wait = .chain(spot, part(), random.below(5))
    }
    return Move.Script(
      isForChild: isForChild, id: pick([nil, nil, "a", "a", "b"]),
      rule: pick([.latest, .queue, .queue, .two, .two, .drop, .join]),
      caller: pick([.starts, .starts, .awaits, .awaitsInHandler]),
      before: statements(inChild: isForChild), wait: wait, after: statements(inChild: isForChild))
  }

  private mutating func statements(inChild: Bool) -> [Move.Statement] {
    (0..<random.below(3)).map { _ in
      switch random.below(10) {
      case 0..<6: .edit(edit(inChild: inChild))
      case 6..<8: .update((0..<random.below(3)).map { _ in edit(inChild: inChild) })
      case 8: .editState(edit(inChild: inChild))
      default: .emit
      }
    }
  }

  private mutating func edit(inChild: Bool) -> World.Edit {
    let number: Int = random.below(3)
    switch topic() {
    case .numbers where !inChild:
      return pick([
        .setCount(number), .addToCount(number), .setRatio(score()), .setPage(number + 1), .setQuery(number / 2),
        .setTotal(number),
      ])
    case .profile where !inChild:
      let profile: World.Profile = World.Profile(isPublic: oneIn(4), owner: account())
      return pick([.setProfile(profile), .setOwner(account()), .setOwnerScore(score())])
    case .notes:
      let spot: World.Spot = spot(inChild: inChild)
      guard oneIn(2) else { return .chain(spot, part(), number) }
      let note: World.Note = World.Note(id: spot.key, text: World.Note.text(number), stars: random.below(2))
      return .put(oneIn(3) ? nil : note, at: spot)
    default:
      return oneIn(3) ? .setUserScore(score()) : .setUser(account())
    }
  }

  private mutating func field() -> World.Field {
    guard !oneIn(8) else { return .whole }
    switch topic() {
    case .numbers: return pick([.count, .echo, .ratio, .page, .query, .total, .whole])
    case .profile: return pick([.profile, .owner, .ownerScore])
    case .sharing: return pick([.userScore, .child])
    case .notes:
      let spot: World.Spot = spot(inChild: false)
      let inner: [World.Spot.Place: World.Field] = [
        .shelfDraft: .shelfDraft, .shelfRows: .shelfRows, .shelfNotes: .shelfNotes,
      ]
      return pick([spot.field, inner[spot.place] ?? spot.field])
    }
  }

  private mutating func spot(inChild: Bool) -> World.Spot {
    if inChild { return World.Spot(.childDraft, key: 0) }
    if let awaitedSpot, oneIn(2) { return awaitedSpot }
    return World.Spot(oneIn(4) ? pick(Self.places) : usualPlace, key: pick([0, 0, 1, 1, 2]))
  }

  private mutating func topic() -> Topic { oneIn(4) ? pick(Self.topics) : usualTopic }
  private mutating func part() -> World.Note.Part { pick(World.Note.Part.allCases) }
  private mutating func score() -> Double { pick([0, -0.0, 1, .nan, .nan]) }
  private mutating func account() -> World.Account { World.Account(id: random.below(2), score: score()) }
  private mutating func oneIn(_ count: Int) -> Bool { random.below(count) == 0 }
  private mutating func pick<Option>(_ options: [Option]) -> Option { options[random.below(options.count)] }
}
