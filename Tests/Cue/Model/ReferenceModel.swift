import Cue

/// What the guarantees say that a store does, with no tasks, handles or pointers.
struct ReferenceModel {
  private struct Work {
    let number: Int
    let script: Move.Script
    var holdsPlace: Bool = false
    /// The actions whose outcome is this run's.
    var callers: [Int]
    var isShared: Bool = false
    /// The note that its optional chain led to when it began to wait.
    var base: World.Note?
  }

  private(set) var state: ReferenceState = ReferenceState()
  /// The outcome of each action, by its number, or `nil` while it has none.
  private(set) var outcomes: [ActionOutcome?] = []
  /// The handlers that wait at their gates, oldest first, whether called off or not.
  private(set) var waiting: [Int] = []
  /// The events of this step.
  private(set) var events: [Int] = []
  /// Whether the handler that passed its gate in this step found its task cancelled.
  private(set) var foundCancelled: Bool = false

  private let hasBindings: Bool
  private var works: [Work] = []
  /// Whether each action has an `ActionTask` that can cancel it.
  private var hasTask: [Bool] = []
  private var isHookRunning: Bool = true

  init(hasBindings: Bool) {
    self.hasBindings = hasBindings
  }

  mutating func apply(_ move: Move, watching watched: Set<World.Field>) {
    state.beginStep()
    state.watched = watched
    events = []
    foundCancelled = false
    switch move {
    case .dispatch(let script):
      outcomes.append(nil)
      hasTask.append(script.caller != .awaits)
      dispatch(Work(number: outcomes.count - 1, script: script, callers: [outcomes.count - 1]))
    case .openGate(let position):
      if !waiting.isEmpty { resume(waiting.remove(at: position % waiting.count)) }
    case .cancel(let id, let inChild):
      callOff { $0.script.id == id && $0.script.isForChild == inChild }
    case .cancelTask(let age):
      cancelTask(of: outcomes.count - 1 - age)
    case .cancelAll:
      callOff { _ in true }
    case .reset:
      callOff { _ in true }
      state.write(.wide) { $0 = World() }
    case .showChild:
      callOff(\.script.isForChild)
      state.write(.wide) { $0.child = World.Pane() }
    case .hideChild:
      callOff(\.script.isForChild)
      state.write(.wide) { $0.child = nil }
    case .bind(let edit): state.apply(edit, isBinding: hasBindings)
    case .send(let edit): if isHookRunning { state.apply(edit) }
    case .stopHook: isHookRunning = false
    case .startHook: isHookRunning = true
    case .setEcho(let echo): state.setEchoing(echo != nil)
    case .addObserver, .removeOldestObserver, .addView, .removeOldestView: break
    }
  }

  private mutating func dispatch(_ new: Work) {
    guard !new.script.isForChild || state.world.child != nil else { return outcomes[new.number] = .dropped }
    var work: Work = new
    let rivals: [Work] = rivals(of: work)
    if work.script.id != nil {
      switch work.script.rule {
      case .latest: callOff { other in rivals.contains { $0.number == other.number } }
      case .drop: guard rivals.isEmpty else { return outcomes[work.number] = .dropped }
      case .join:
        if let leader = rivals.last(where: \.holdsPlace), let index = index(of: leader.number) {
          return works[index].callers.append(work.number)
        }
        work.isShared = true
      case .queue, .two:
        guard rivals.allSatisfy(\.holdsPlace) && rivals.count < work.script.rule.limit else {
          return works.append(work)
        }
      }
    }
    works.append(work)
    start(at: works.count - 1)
  }

  private mutating func cancelTask(of number: Int) {
    guard let index = works.firstIndex(where: { $0.callers.contains(number) }), hasTask[number] else { return }
    guard works[index].isShared || works[index].number != number else { return callOff { $0.number == number } }
    works[index].callers.removeAll { $0 == number }
    outcomes[number] = .cancelled
  }

  private mutating func start(at index: Int) {
    works[index].holdsPlace = true
    let work: Work = works[index]
    state.log(.start(work.number), inChild: work.script.isForChild)
    run(work.script.before, by: work)
    switch work.script.wait {
    case nil:
      finish(work)
    case .gate:
      waiting.append(work.number)
    case .chain(let spot, let part, let value):
      works[index].base = state.world[spot]
      guard works[index].base == nil else { return waiting.append(work.number) }
      // The right side never runs, which leaves a change in place that changes nothing.
      state.apply(.chain(spot, part, value))
      finish(work)
    }
  }

  private mutating func resume(_ number: Int) {
    guard let index = index(of: number) else { return foundCancelled = true }
    let work: Work = works[index]
    if case .chain(let spot, let part, let value) = work.script.wait, let base = work.base {
      state.merge(value, into: part, at: spot, base: base)
    }
    finish(work)
    promote()
  }

  private mutating func finish(_ work: Work) {
    run(work.script.after, by: work)
    state.log(.end(work.number), inChild: work.script.isForChild)
    end(work, as: .finished)
  }

  private mutating func callOff(_ isDoomed: (Work) -> Bool) {
    for work in works.filter(isDoomed).reversed() {
      if work.holdsPlace { state.log(.onCancel(work.number), inChild: work.script.isForChild) }
      end(work, as: .cancelled)
    }
    promote()
  }

  private mutating func end(_ work: Work, as outcome: ActionOutcome) {
    if work.holdsPlace { state.log(.finally(work.number), inChild: work.script.isForChild) }
    for caller in work.callers { outcomes[caller] = outcome }
    works.removeAll { $0.number == work.number }
  }

  private mutating func promote() {
    while let index = works.firstIndex(where: mayStart) { start(at: index) }
  }

  private func mayStart(_ work: Work) -> Bool {
    guard !work.holdsPlace else { return false }
    let rivals: [Work] = rivals(of: work)
    return rivals.count(where: \.holdsPlace) < work.script.rule.limit
      && !rivals.contains { !$0.holdsPlace && $0.number < work.number }
  }

  private func rivals(of work: Work) -> [Work] {
    guard let id = work.script.id else { return [] }
    return works.filter { $0.script.id == id && $0.script.isForChild == work.script.isForChild }
      .filter { $0.number != work.number }
  }

  private func index(of number: Int) -> Int? { works.firstIndex { $0.number == number } }

  private mutating func run(_ statements: [Move.Statement], by work: Work) {
    for statement in statements {
      switch statement {
      case .edit(let edit): state.apply(edit)
      case .update(let edits): state.write(.wide) { for edit in edits { $0.apply(edit) } }
      case .editState(let edit): state.write(.wide) { $0.apply(edit) }
      case .emit: events.append(work.script.isForChild ? -1 : state.world.total)
      }
    }
  }
}
