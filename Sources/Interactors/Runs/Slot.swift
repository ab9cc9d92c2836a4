/// A run's membership of a slot, or of another run's followers.
final class Place {
  @exclusivity(unchecked) var slot: Slot?
  let rule: ConcurrencyPolicy.Rule
  @exclusivity(unchecked) var next: Run?
  /// The list that holds this run holds the previous one too.
  @exclusivity(unchecked) unowned(unsafe) var previous: Run?

  init(slot: Slot, rule: ConcurrencyPolicy.Rule) {
    self.slot = slot
    self.rule = rule
  }

  var limit: Int { if case .limit(let count) = rule { count } else { 1 } }
}

/// Runs in order, linked through their places, each removable in O(1).
struct RunList {
  private(set) var first: Run?
  private(set) var last: Run?
  private(set) var count: Int = 0

  var runs: [Run] { first.map { Array(sequence(first: $0) { $0.place?.next }) } ?? [] }

  mutating func append(_ run: Run) {
    run.place?.previous = last
    if let last { last.place?.next = run } else { first = run }
    last = run
    count += 1
  }

  mutating func remove(_ run: Run) {
    guard let place = run.place else { return }
    let (previous, next): (Run?, Run?) = (place.previous, place.next)
    if let previous { previous.place?.next = next } else { first = next }
    if let next { next.place?.previous = previous } else { last = previous }
    (place.previous, place.next) = (nil, nil)
    count -= 1
  }
}

/// The runs under one identifier. It exists while there are any.
class Slot {
  /// Those whose policy has yet to be applied, and the gates of all that pass through middleware.
  @exclusivity(unchecked) final var arriving: RunList = RunList()
  @exclusivity(unchecked) final var queue: RunList = RunList()
  @exclusivity(unchecked) final var holders: RunList = RunList()

  var identifier: any Hashable & Sendable { 0 }
  func discard() {}

  final var runs: [Run] { holders.runs + queue.runs + arriving.runs }

  /// The gates of the actions that were dispatched before `run`.
  final func gates(olderThan run: Run) -> [Run] {
    guard let first = arriving.first, let gate = run.extras?.awaiter, gate.isGate else { return [] }
    return Array(sequence(first: first) { $0.place?.next }.prefix { $0.isGate && $0.serial < gate.serial })
  }

  /// Gives free places to those at the head of the queue.
  final func promote() {
    while let next = queue.first, !next.isRevoked, holders.count < next.place?.limit ?? 1 {
      queue.remove(next)
      holders.append(next)
      next.phase = .admitted
      next.runtime.scheduleStart { next.node?.launchFromQueue(next) }
    }
    if holders.count + queue.count + arriving.count == 0 { discard() }
  }
}

extension Run {
  final func leaveSlot() {
    guard let place else { return }
    switch phase {
    case .joined: extras?.leader.take()?.extras?.followers.remove(self)
    case .queued: place.slot?.queue.remove(self)
    case .admitted: place.slot?.holders.remove(self)
    case .running where !isGate: place.slot?.holders.remove(self)
    default: place.slot?.arriving.remove(self)
    }
    self.place = nil
    place.slot?.promote()
  }
}
