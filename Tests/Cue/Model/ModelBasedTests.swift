import Cue
import CueSupport
import Testing

@testable import CueTesting

@MainActor
struct ModelBasedTests {
  private struct World: Sendable {
    var own: Model = Model()
    var child: Model?
  }

  private struct WorldInteractor: Interactor {
    let source: Broadcast<Int>

    var children: Children<World, Job<World>> { Child(\.child, Runner()) }

    func onAction(_ action: Job<World>, store: isolated Job<World>.Handle) async throws { try await action.body(store) }

    func onHook(_ hook: TestHook, store: isolated Job<World>.Handle) -> HookStream {
      hook == .first ? store.assigning(source, to: \.own.count) : .idle
    }
  }

  private static let length: Int = 100

  /// `CUE_STEPS=1000000 swift test -c release --filter ModelBased` is the long run.
  @Test func randomProgramsDoWhatTheReferenceModelDoes() async {
    for seed in 0..<setting("CUE_STEPS", default: 3_000) / Self.length {
      var program: [Move] = Self.program(seed: UInt64(seed))
      guard await disagreement(in: program) != nil else { continue }
      var index: Int = program.count
      while index > 0 {
        index -= 1
        let shorter: [Move] = Array(program[..<index] + program[(index + 1)...])
        if await disagreement(in: shorter) != nil { (program, index) = (shorter, shorter.count) }
      }
      Issue.record("Seed \(seed), shrunk to \(program): \(await disagreement(in: program) ?? "")")
      return
    }
  }

  private static func program(seed: UInt64) -> [Move] {
    var random: SplitMix = SplitMix(seed: seed)
    return (0..<length).map { _ in
      let (isInChild, number): (Bool, Int) = (random.below(3) == 0, random.below(4))
      switch random.below(40) {
      case 0..<19:
        return .dispatch(
          toChild: isInChild, id: [nil, "a", "a", "b"][random.below(4)],
          rule: [.latest, .queue, .queue, .two, .two, .drop, .join][random.below(7)], seconds: number)
      case 19..<25: return .tick
      case 25..<28: return .cancelTask(random.below(6))
      case 28: return .cancel(id: number < 2 ? "a" : "b", inChild: isInChild)
      case 29: return number < 2 ? .cancelAll : .reset
      case 30..<33: return number == 0 ? .hideChild : .showChild
      case 33..<35: return number == 0 ? .removeObserver : .addObserver
      case 35..<37: return .bind(number)
      default: return .send(number)
      }
    }
  }

  /// It swallows its cancellation and writes regardless, so only the fence keeps it out.
  private func job<State>(
    _ number: Int, id: String?, rule: Move.Rule, seconds: Int, log: WritableKeyPath<State, [String]>
  ) -> Job<State> {
    let policies: [Move.Rule: ConcurrencyPolicy] = [.queue: .queue, .two: .limit(2), .drop: .drop, .join: .join]
    let path: Confined<WritableKeyPath<State, [String]>> = Confined(log)
    return Job(id: id, policy: policies[rule] ?? .latest) { store in
      store[path.value].append("start \(number)")
      store.finally { $0[keyPath: path.value].append("finally \(number)") }
      if seconds > 0 { try? await store.clock.sleep(for: .seconds(seconds)) }
      store[path.value].append("end \(number)")
    }
  }

  private func disagreement(in program: [Move]) async -> String? {
    let source: Broadcast<Int> = Broadcast()
    let store: TestStore<World, Job<World>> = TestStore(state: World(), interactor: WorldInteractor(source: source))
    var (model, tasks): (ReferenceModel, [ActionTask?]) = (ReferenceModel(), [])
    var observers: [(token: SubscriptionToken, seen: Recorder<Int>)] = []
    for move in program {
      let child: ModelStore? = store.store.childStore(\.child)
      switch move {
      case .dispatch(true, let id, let rule, let seconds):
        tasks.append(child?.start(job(tasks.count, id: id, rule: rule, seconds: seconds, log: \.log)))
      case .dispatch(false, let id, let rule, let seconds):
        tasks.append(store.start(job(tasks.count, id: id, rule: rule, seconds: seconds, log: \.own.log)))
      case .cancel(let id, let inChild): if inChild { child?.cancel(id: id) } else { store.cancel(id: id) }
      case .cancelTask(let age): if age < tasks.count { tasks[tasks.count - 1 - age]?.cancel() }
      case .cancelAll: store.cancelAll()
      case .reset: store.reset(to: World())
      case .showChild: store.child = Model()
      case .hideChild: store.child = nil
      case .addObserver:
        let seen: Recorder<Int> = Recorder()
        observers.append((store.store.observe(\.own.count) { seen.add($0) }, seen))
      case .removeObserver: _ = observers.popLast()
      case .bind(let value): store.store[\.own.count] = value
      case .send(let value): source.send(value)
      case .tick: await store.advance(by: .seconds(1))
      }
      await store.settle()
      model.apply(move)
      var outcomes: [ActionOutcome?] = []
      for task in tasks { outcomes.append(task?.hasEnded == false ? nil : await task?.outcome ?? .dropped) }
      let actual: Any = (store.own.log, store.child?.log, store.own.count, outcomes, observers.map(\.seen.values))
      let expected: Any = (model.log, model.childLog, model.count, model.outcomes, model.observations)
      if let lines = Diff.lines(from: expected, to: actual) { return lines.joined(separator: "\n") }
    }
    return nil
  }
}
