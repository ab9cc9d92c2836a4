/// Hands out schedules by rising number of departures from the usual order, each once.
struct SystematicSearch {
  /// The most schedules that are tried this way, which bounds the memory that the search takes.
  static let limit: Int = 20_000

  private struct Parent {
    let departures: [Departure]
    let counts: [Int]
    var position: Int
    var index: Int = 1
  }

  private var parents: [Parent] = []
  private var cursor: Int = 0
  private var hasBegun: Bool = false
  /// The schedules that are known and not yet tried.
  private(set) var pending: Int = 1
  private(set) var tried: Int = 0
  private var hasOverflowed: Bool = false

  var isExhausted: Bool { pending == 0 && !hasOverflowed }

  mutating func next() -> [Departure]? {
    guard pending > 0, tried < Self.limit else { return nil }
    pending -= 1
    tried += 1
    guard exchange(&hasBegun, with: true) else { return [] }
    let parent: Parent = parents[cursor]
    let count: Int = parent.counts[parent.position]
    if parent.index + 1 < count {
      parents[cursor].index += 1
    } else if parent.position + 1 < parent.counts.count {
      (parents[cursor].position, parents[cursor].index) = (parent.position + 1, 1)
    } else {
      cursor += 1
    }
    return parent.departures + [Departure(position: parent.position, index: parent.index, count: count)]
  }

  /// Learns the schedules that depart once more, later than the run did.
  mutating func learn(from run: Decisions) {
    let start: Int = run.departures.last.map { $0.position + 1 } ?? 0
    guard start < run.counts.count else { return }
    guard tried + pending < Self.limit else { return hasOverflowed = true }
    pending += run.counts[start...].reduce(0) { $0 + $1 - 1 }
    parents.append(Parent(departures: run.departures, counts: run.counts, position: start))
  }
}

/// Hands out random schedules: PCT (Burckhardt et al., ASPLOS 2010) of depth 1 to 5, in turn with random walks that
/// stay on one task for runs of several lengths.
struct RandomSearch {
  private var generator: SplitMix
  private var mostChoices: Int = 1
  private var count: Int = 0

  init(seed: UInt64) {
    generator = SplitMix(seed: seed)
  }

  mutating func next() -> Decisions {
    count += 1
    guard count.isMultiple(of: 2) else {
      return Decisions(.random(departing: [0.15, 0.35, 0.6, 1][generator.below(4)]), seed: generator.next())
    }
    let points: [Int] = (0..<generator.below(5)).map { _ in generator.below(mostChoices) }
    return Decisions(.prioritized(changePoints: Set(points)), seed: generator.next())
  }

  mutating func learn(from run: Decisions) {
    mostChoices = max(mostChoices, run.counts.count)
  }
}
