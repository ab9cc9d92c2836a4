import Cue

/// One step of a random program.
enum Move: Sendable {
  case dispatch(toChild: Bool, id: String?, rule: Rule, seconds: Int)
  case cancel(id: String, inChild: Bool)
  case cancelTask(Int)
  case cancelAll, reset, showChild, hideChild, addObserver, removeObserver, tick
  case bind(Int)
  case send(Int)

  enum Rule: CaseIterable {
    case latest, queue, two, drop, join

    var limit: Int { self == .two ? 2 : 1 }
  }
}

/// What the guarantees say that a store does, with no tasks, handles or pointers.
struct ReferenceModel {
  private struct Work {
    let number: Int
    let isInChild: Bool
    let id: String?
    let rule: Move.Rule
    let seconds: Int
    var holdsPlace: Bool = false
    /// The actions whose outcome is this run's.
    var callers: [Int]
    var isShared: Bool = false
  }

  private(set) var log: [String] = []
  private(set) var childLog: [String]?
  private(set) var count: Int = 0
  private(set) var outcomes: [ActionOutcome?] = []
  /// What each present observer of `count` has seen.
  private(set) var observations: [[Int]] = []
  private var works: [Work] = []
  private var sleepers: [(number: Int, deadline: Int)] = []
  private var now: Int = 0

  mutating func apply(_ move: Move) {
    switch move {
    case .dispatch(let toChild, let id, let rule, let seconds):
      outcomes.append(nil)
      let number: Int = outcomes.count - 1
      dispatch(Work(number: number, isInChild: toChild, id: id, rule: rule, seconds: seconds, callers: [number]))
    case .cancel(let id, let inChild):
      callOff { $0.id == id && $0.isInChild == inChild }
    case .cancelTask(let age):
      let number: Int = outcomes.count - 1 - age
      guard let index = works.firstIndex(where: { $0.callers.contains(number) }) else { return }
      guard works[index].isShared || works[index].number != number else { return callOff { $0.number == number } }
      works[index].callers.removeAll { $0 == number }
      outcomes[number] = .cancelled
    case .cancelAll:
      callOff { _ in true }
    case .reset:
      callOff { _ in true }
      (log, childLog) = ([], nil)
      if count != 0 { setCount(0) }
    case .showChild, .hideChild:
      callOff(\.isInChild)
      if case .showChild = move { childLog = [] } else { childLog = nil }
    case .addObserver: observations.append([count])
    case .removeObserver: _ = observations.popLast()
    case .bind(let value): setCount(value)
    case .send(let value): if value != count { setCount(value) }
    case .tick:
      now += 1
      for sleeper in sleepers where sleeper.deadline == now {
        if let work = works.first(where: { $0.number == sleeper.number }) { end(work, as: .finished) }
        promote()
      }
      sleepers.removeAll { $0.deadline <= now }
    }
  }

  private mutating func dispatch(_ new: Work) {
    guard !new.isInChild || childLog != nil else { return outcomes[new.number] = .dropped }
    var work: Work = new
    let rivals: [Work] = rivals(of: work)
    if work.id != nil {
      switch work.rule {
      case .latest: callOff { other in rivals.contains { $0.number == other.number } }
      case .drop: guard rivals.isEmpty else { return outcomes[work.number] = .dropped }
      case .join:
        if let leader = rivals.last(where: \.holdsPlace),
          let index = works.firstIndex(where: { $0.number == leader.number })
        {
          return works[index].callers.append(work.number)
        }
        work.isShared = true
      case .queue, .two:
        guard rivals.allSatisfy(\.holdsPlace) && rivals.count < work.rule.limit else { return works.append(work) }
      }
    }
    work.holdsPlace = true
    works.append(work)
    start(work)
  }

  private func rivals(of work: Work) -> [Work] {
    works.filter { $0.id != nil && $0.id == work.id && $0.isInChild == work.isInChild && $0.number != work.number }
  }

  private mutating func start(_ work: Work) {
    write("start", by: work)
    if work.seconds == 0 { end(work, as: .finished) } else { sleepers.append((work.number, now + work.seconds)) }
  }

  private mutating func end(_ work: Work, as outcome: ActionOutcome) {
    if outcome == .finished { write("end", by: work) }
    if work.holdsPlace { write("finally", by: work) }
    for caller in work.callers { outcomes[caller] = outcome }
    works.removeAll { $0.number == work.number }
  }

  private mutating func callOff(_ isDoomed: (Work) -> Bool) {
    for work in works.filter(isDoomed).reversed() { end(work, as: .cancelled) }
    promote()
  }

  private mutating func promote() {
    while let index = works.firstIndex(where: { work in
      let rivals: [Work] = rivals(of: work)
      return !work.holdsPlace && rivals.count(where: \.holdsPlace) < work.rule.limit
        && !rivals.contains { !$0.holdsPlace && $0.number < work.number }
    }) {
      works[index].holdsPlace = true
      start(works[index])
    }
  }

  private mutating func write(_ word: String, by work: Work) {
    if work.isInChild { childLog?.append("\(word) \(work.number)") } else { log.append("\(word) \(work.number)") }
  }

  private mutating func setCount(_ value: Int) {
    count = value
    for index in observations.indices { observations[index].append(value) }
  }
}
