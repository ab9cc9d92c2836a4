import Cue
import CueSupport
import CueTesting

/// Runs one program on a store and on the reference model, and compares them after each step.
///
/// Only one thing happens at a time: handlers wait at gates that a move opens, and the run then waits for the end of
/// that handler. The store finishes its stretch before it answers the read that follows.
@MainActor
final class ProgramRun {
  struct Setup {
    let kind: StoreUnderTest.Kind
    let listener: StoreUnderTest.Listener?
    /// Whether a live `Store` is read through an action. A direct read is a view's, and so watches the next write.
    let readsInAction: Bool
  }

  struct Disagreement {
    /// How many moves of the program had been made.
    let steps: Int
    let text: String
  }

  private let setup: Setup
  private let ledger: Ledger = Ledger()
  private let requests: Broadcast<StoreUnderTest.Request> = Broadcast()
  private let store: StoreUnderTest
  private var model: ReferenceModel
  private var watchers: Watchers
  private var actions: [ScriptedAction] = []
  /// The actions that had no outcome after the last step.
  private var pending: [ScriptedAction] = []
  private var echo: SubscriptionToken?

  private init(_ setup: Setup) {
    self.setup = setup
    store = StoreUnderTest(setup.kind, requests: requests) { [ledger] issue in
      ledger.write { $0.issues.append(issue) }
    }
    model = ReferenceModel(hasBindings: store.onMainActor != nil)
    watchers = Watchers(store: store, ledger: ledger)
  }

  /// The first disagreement. If the store never does what the run waits for, this returns when it is cancelled.
  static func disagreement(in program: [Move], on setup: Setup) async -> Disagreement? {
    await ProgramRun(setup).run(program)
  }

  private func run(_ program: [Move]) async -> Disagreement? {
    let listening: SubscriptionToken? = setup.listener.map(store.attach)
    let events: SubscriptionToken = store.events.sink { [ledger] event in
      ledger.write { $0.step.events.append(event) }
    }
    defer { withExtendedLifetime((listening, events)) {} }
    var steps: Int = 0
    var text: String?
    while text == nil && steps < program.count {
      text = await step(program[steps])
      steps += 1
    }
    if text == nil { text = await step(.cancelAll) }
    while text == nil && !model.waiting.isEmpty { text = await step(.openGate(0)) }
    let leftover: String? = await close()
    return (text ?? leftover).map { Disagreement(steps: steps, text: $0) }
  }

  private func step(_ move: Move) async -> String? {
    model.apply(move, watching: watchers.fields)
    await make(move)
    let text: String? = await compare()
    return Task.isCancelled ? "The time ran out at \(move)." : text
  }

  private func make(_ move: Move) async {
    switch move {
    case .dispatch(let script):
      let action: ScriptedAction = ScriptedAction(script, number: actions.count, ledger: ledger)
      actions.append(action)
      pending.append(action)
      await store.submit(action)
    case .openGate(let position):
      let waiting: [Int] = ledger.waiting
      guard !waiting.isEmpty else { return }
      let action: ScriptedAction = actions[waiting[position % waiting.count]]
      ledger.write { $0.waiting.remove(at: position % waiting.count) }
      action.openGate()
      await wait(for: action.handlerEnded)
    case .cancelTask(let age):
      guard let action = actions.dropLast(age).last, action.script.caller != .awaits else { return }
      action.task.current?.cancel()
    case .send(let edit):
      guard requests.subscriberCount > 0 else { return }
      let done: Promise<Bool> = Promise()
      requests.send((edit, done))
      await wait(for: done)
    case .cancel(let id, let inChild): if inChild { store.cancelInChild(id: id) } else { store.cancel(id: id) }
    case .cancelAll: store.cancelAll()
    case .reset: store.reset()
    case .showChild: store.setChild(World.Pane())
    case .hideChild: store.setChild(nil)
    case .bind(let edit): store.bind(edit)
    case .stopHook: store.setHook(isRunning: false)
    case .startHook: store.setHook(isRunning: true)
    case .addObserver(let field): watchers.addObserver(of: field)
    case .removeOldestObserver: watchers.removeOldestObserver()
    case .addView(let field): watchers.addView(of: field)
    case .removeOldestView: watchers.removeOldestView()
    case .setEcho(let kind): echo = kind.flatMap { store.addEcho($0, ledger: ledger) }
    }
  }

  /// A test store gets there when it is settled.
  private func wait(for event: Promise<Bool>) async {
    if setup.kind != .test { _ = await event.value(ifCancelled: false) }
  }

  private func compare() async -> String? {
    guard let world = await settledWorld() else { return "An action that only reads was held up." }
    if let text = difference(of: world) { return "The state differs:\n\(text)" }
    if !setup.readsInAction, let store = store.onMainActor {
      let child: World.Pane? = store.childStore(\.child, action: Job<World.Pane>.self)?.state
      if child.contents != world.child.contents {
        return "The child's store holds \(child.contents), and its parent \(world.child.contents)."
      }
    }
    let step: Ledger.Step = ledger.take(\.step, leaving: Ledger.Step())
    if ledger.waiting != model.waiting { return "Handlers \(ledger.waiting) are waiting, not \(model.waiting)." }
    if step.events != model.events { return "The events are \(step.events), not \(model.events)." }
    if step.foundCancelled != model.foundCancelled { return "`Task.isCancelled` was \(step.foundCancelled)." }
    let issues: [StoreIssue] = ledger.issues
    if setup.kind != .test && (issues.count != model.state.conflicts || issues.contains { !($0.error is StoreMisuse) })
    {
      return "The issues are \(issues), not \(model.state.conflicts) misuses."
    }
    if let text = watchers.checkObservers(in: step, against: model.state) { return text }
    if let text = watchers.checkViews(in: step, against: model.state) { return text }
    return await compareOutcomes()
  }

  private func settledWorld() async -> World? {
    switch store {
    case .live(let store):
      guard setup.readsInAction else { return store.state }
      let world: Promise<World> = Promise()
      store.start(Job { world.resolve($0.state) })
      return world.current
    case .background(let store):
      var world: World = await store.state
      while ledger.take(\.hasPosted, leaving: false) { world = await store.state }
      return world
    case .test(let test):
      await test.settle()
      return test.state
    }
  }

  /// It comes last, as a caller's return is the one event that is awaited only because the model expects it.
  private func compareOutcomes() async -> String? {
    for action in pending {
      let expected: ActionOutcome? = model.outcomes[action.number]
      var actual: ActionOutcome? = action.returned.current
      if action.script.caller == .starts, let task = action.task.current {
        actual = await task.outcomeSoFar
      } else if actual == nil && expected != nil && setup.kind != .test {
        actual = await action.returned.value(ifCancelled: .failed(CancellationError()))
      }
      guard actual != expected else { continue }
      let words: [String] = [actual, expected].map { $0.map { "\($0)" } ?? "in flight" }
      return "Action \(action.number) is \(words[0]), not \(words[1])."
    }
    pending.removeAll { model.outcomes[$0.number] != nil }
    return nil
  }

  /// `Diff` trusts `==`, so the fields whose contents differ are listed too.
  private func difference(of world: World) -> String? {
    let expected: World = model.state.world
    guard world.contents != expected.contents else { return nil }
    var lines: [String] = Diff.lines(from: expected, to: world) ?? []
    for field in World.Field.allCases where field != .whole {
      let (actual, due): ([Int], [Int]) = (field.path.contents(in: world), field.path.contents(in: expected))
      if actual != due { lines.append("\(field) holds \(actual), not \(due).") }
    }
    return lines.joined(separator: "\n")
  }

  /// Lets every handler go. A test store tells of its misuses only here.
  private func close() async -> String? {
    echo = nil
    store.cancelAll()
    for action in actions { action.openGate() }
    guard case .test(let test) = store else { return nil }
    var failures: [Substring] = []
    do { try await test.finish() } catch { failures = "\(error)".split(separator: "\n") }
    // A test's failure lists the first twenty.
    let expected: Int = min(model.state.conflicts, 20)
    let misuses: Int = failures.count { $0.contains("Misuse in ") }
    guard misuses != expected || (expected == 0 && !failures.isEmpty) else { return nil }
    return "The test store finished with \(failures), not \(expected) misuses."
  }
}
