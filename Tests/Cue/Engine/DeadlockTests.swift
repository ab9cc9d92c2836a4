import Cue
import CueTesting
import Testing

@Suite(.timeLimit(.standard))
@MainActor
struct DeadlockTests {
  @Test("Under .latest the newer action runs to its end, however deep the await", arguments: [false, true])
  func ownIdentifierLatest(isIndirect: Bool) async throws {
    let store: ModelTestStore = makeTestStore()
    let newer: ModelJob = Job(id: "x") { store in
      try await store.clock.sleep(for: .seconds(1))
      store.log.append("newer")
    }
    store.start(
      Job(id: "x") { store in
        await store.dispatch(isIndirect ? Job { await $0.dispatch(newer) } : newer)
        store.log.append("older")
      })
    await store.advance(by: .seconds(1))
    #expect(store.log == ["newer"])
    try await store.finish()
  }

  @Test("Waiting for one's own place is an error", arguments: [ConcurrencyPolicy.queue, .join])
  func ownIdentifierQueue(policy: ConcurrencyPolicy) async {
    let store: ModelTestStore = makeTestStore()
    let outcome: ActionOutcome = await store.dispatch(
      Job(id: "x", policy: policy) { store in
        if case .failed = await store.dispatch(Job(id: "x", policy: policy) { $0.count = 1 }) { store.text = "refused" }
      })
    #expect(outcome == .finished)
    #expect(store.state == Model(text: "refused"))
    #expect(await failureText { try await store.finish() }.contains("Use `store.start` without"))
  }

  @Test("Two actions that await each other's identifiers do not deadlock")
  func crossedIdentifiers() async {
    let store: ModelTestStore = makeTestStore()
    for (own, other) in [("x", "y"), ("y", "x")] {
      store.start(
        Job(id: own, policy: .queue) { store in
          try await store.clock.sleep(for: .seconds(1))
          await store.dispatch(Job(id: other, policy: .queue) { $0.count += 1 })
        })
    }
    await store.advance(by: .seconds(1))
    #expect(store.count == 1)
    #expect(store.store.workInFlight.actions.isEmpty)
    #expect(await failureText { try await store.finish() }.contains("It would wait for ever"))
  }

  @Test(arguments: [ConcurrencyPolicy.queue, .limit(1), .join])
  func awaitingTheOutcomeOfAStartIsRefusedLikeADispatch(policy: ConcurrencyPolicy) async {
    let store: ModelTestStore = makeTestStore()
    store.start(
      Job(id: "x", policy: policy) { store in
        if case .failed = await store.start(Job(id: "x", policy: policy) { $0.count = 1 }).outcome {
          store.text = "refused"
        }
      })
    await store.settle()
    #expect(store.state == Model(text: "refused"))
    #expect(store.takeIssues().count == 1)
  }

  @Test(arguments: [false, true])
  func aCircleThroughAwaitedStartsIsBroken(isClosedByADispatch: Bool) async {
    let store: ModelTestStore = makeTestStore()
    for (own, other, delay) in [("x", "y", 1), ("y", "x", 2)] {
      store.start(
        Job(id: own, policy: .queue) { store in
          try await store.clock.sleep(for: .seconds(delay))
          let job: ModelJob = Job(id: other, policy: .queue) { $0.count += 1 }
          _ = isClosedByADispatch && own == "y" ? await store.dispatch(job) : await store.start(job).outcome
        })
    }
    await store.advance(by: .seconds(2))
    #expect(store.count == 1 && store.store.workInFlight.actions.isEmpty && store.takeIssues().count == 1)
  }

  @Test func anotherTaskMayAwaitAStartThatWaitsForItsStarter() async {
    let store: ModelTestStore = makeTestStore()
    let (outcomes, isAnswered): (Recorder<ActionOutcome>, Latch) = (Recorder(), Latch())
    store.start(
      Job(id: "x", policy: .queue) { store in
        let next: ActionTask = store.start(Job(id: "x", policy: .queue) { $0.count = 1 })
        Task {
          store.assertIsolated()
          outcomes.add(await next.outcome)
          isAnswered.open()
        }
        try await store.clock.sleep(for: .seconds(1))
      })
    await store.advance(by: .seconds(1))
    await isAnswered.wait()
    #expect(outcomes.values == [.finished] && store.count == 1)
  }

  @Test func everyActionInTheCircleIsRefused() async {
    let store: ModelTestStore = makeTestStore()
    let inner: ModelJob = Job(id: "x", policy: .queue) { $0.count += 1 }
    store.start(
      Job(id: "x", policy: .queue) { store in
        let both: ActionTask = store.start(
          Job { store in
            async let first = store.dispatch(inner)
            async let second = store.dispatch(inner)
            _ = await (first, second)
          })
        try await store.clock.sleep(for: .seconds(1))
        _ = await both.outcome
      })
    await store.advance(by: .seconds(1))
    #expect(store.store.workInFlight.actions.isEmpty && store.takeIssues().count == 2)
  }

  @Test func aStartThatHasEndedHoldsNothingUp() async {
    let store: ModelTestStore = makeTestStore()
    let starter: ActionTask = store.start(
      Job { store in
        _ = await store.start(Job { try await $0.clock.sleep(for: .seconds(1)) }).outcome
        try await store.clock.sleep(for: .seconds(5))
      })
    await store.settle()
    #expect(starter.token.blockers.count == 1)
    await store.advance(by: .seconds(1))
    #expect(starter.token.blockers.isEmpty)
  }

  @Test func awaitingWhatAnotherActionStartedIsRefusedToo() async {
    let store: ModelTestStore = makeTestStore()
    let kept: Recorder<ActionTask> = Recorder()
    store.start(
      Job(id: "x", policy: .queue) { store in
        try await store.clock.sleep(for: .seconds(1))
        if case .failed? = await kept.values.first?.outcome { store.text = "refused" }
      })
    store.start(Job { kept.add($0.start(Job(id: "x", policy: .queue) { $0.count = 1 })) })
    await store.advance(by: .seconds(1))
    #expect(store.state == Model(text: "refused") && store.takeIssues().count == 1)
  }

  @Test func aDispatchThatWouldBlockAnAwaitedOutcomeIsRefused() async {
    let store: ModelTestStore = makeTestStore()
    let kept: Recorder<ActionTask> = Recorder()
    let upload: ModelJob = Job { store in
      try await store.clock.sleep(for: .seconds(1))
      await store.dispatch(Job(id: "x", policy: .queue) { _ in })
    }
    store.start(Job { kept.add($0.start(upload)) })
    store.start(Job(id: "x", policy: .queue) { _ in _ = await kept.values.first?.outcome })
    await store.advance(by: .seconds(1))
    #expect(store.store.workInFlight.actions.isEmpty && store.takeIssues().count == 1)
  }

  #if os(Linux) || os(macOS)
    @Test func aWaitInAnotherTaskForWhatItsStarterHoldsUpIsWarnedOfOnce() async {
      let result = await #expect(processExitsWith: .success, observing: [\.standardErrorContent]) {
        let store: ModelTestStore = await makeTestStore()
        for id in ["x", "other"] {
          await store.start(
            Job(id: id, policy: .queue) { store in
              let tasks: [ActionTask] = (0..<2).map { _ in store.start(Job(id: "x", policy: .queue) { _ in }) }
              async let first = tasks[0].outcome
              async let second = tasks[1].outcome
              _ = await (first, second)
            })
        }
        await store.settle()
      }
      let log = String(decoding: result?.standardErrorContent ?? [], as: UTF8.self)
      #expect(log.split(separator: "\n").count { $0.contains("neither will ever end") } == 1)
    }
  #endif
}
