import Cue
import CueTesting
import Testing

/// Rules that show only when two features meet, or when two things happen before one drain.
@Suite(.timeLimit(.standard))
@MainActor
struct EdgeTests {
  // MARK: Scheduling

  @Test("A reset calls off what an observer of its clean-ups dispatches")
  func dispatchDuringAReset() async {
    let store: ModelTestStore = makeTestStore()
    let token: SubscriptionToken = store.store.observe(\.text) { [store = store.store] text in
      if !text.isEmpty { store.start(Job { $0.log.append(text) }) }
    }
    store.start(
      Job { store in
        store.onCancel { $0.text = "old" }
        try await store.clock.sleep(for: .seconds(1))
      })
    store.reset(to: Model())
    await store.settle()
    #expect(store.state == Model())
    token.cancel()
  }

  @Test("A posted action does not interrupt a handler that uses a binding")
  func mailDuringAFirstStretch() async {
    let (store, posted): (ModelStore, Recorder<ActionTask>) = (makeStore(), Recorder())
    let bind: @Sendable () -> Void = { MainActor.assumeIsolated { store.count = 1 } }
    store.start(
      Job { handle in
        posted.add(store.post(Job { $0.log.append("posted") }))
        bind()
        handle.log.append("handler")
      })
    _ = await posted.values.first?.outcome
    #expect(store.log == ["handler", "posted"])
  }

  @Test("A hook that feeds itself by way of an observer is stopped")
  func runawayHookAndObserver() async {
    let (issues, end): (Recorder<String>, Latch) = (Recorder(), Latch())
    let store: ModelStore = Store(
      state: Model(),
      interactor: HookedRunner { store in
        HookStream(store.publisher.count) { if $0 < 101_000 { store.isLoading.toggle() } else { end.open() } }
      }, clock: VirtualClock(),
      onError: {
        issues.add($0.description)
        end.open()
      })
    let token: SubscriptionToken = store.observe(\.isLoading) { _ in store.count += 1 }
    await end.wait()
    #expect(issues.values.count == 1 && issues.values[0].contains("hook .first"))
    token.cancel()
  }

  // MARK: Runs and identifiers

  @Test("A shared run outlives its store if a save is waiting for it")
  func joinedSave() async {
    let (latch, outcomes): (Latch, Recorder<ActionOutcome>) = (Latch(), Recorder())
    let refresh: ModelJob = Job(id: "refresh", policy: .join) { _ in await latch.wait() }
    var store: ModelStore? = makeStore()
    let other: ActionTask? = store?.start(Job { _ in await latch.wait() })
    let save: ActionTask? = store?.start(Job(untilFinished: true) { outcomes.add(await $0.dispatch(refresh)) })
    store = nil
    #expect(await other?.outcome == .cancelled)
    latch.open()
    _ = await save?.outcome
    #expect(outcomes.values == [.finished])
  }

  @Test("Clean-ups run newest first, whichever action awaits which")
  func cleanUpOrder() async {
    let store: ModelTestStore = makeTestStore()
    store.start(
      Job(id: "outer") { store in
        store.finally { $0.log.append("outer") }
        await store.dispatch(
          Job { store in
            store.finally { $0.log.append("inner") }
            try await store.clock.sleep(for: .seconds(1))
          })
      })
    store.cancel(id: "outer")
    await store.settle()
    #expect(store.log == ["inner", "outer"])
  }

  @Test("A queued action that runs until finished starts although its caller is cancelled")
  func queuedSave() async {
    let (store, latch, queued): (ModelStore, Latch, Latch) = (makeStore(), Latch(), Latch())
    store.start(Job(id: "x", policy: .queue) { _ in await latch.wait() })
    let caller: Task<ActionOutcome, Never> = Task {
      queued.open()
      return await store.dispatch(Job(id: "x", policy: .queue, untilFinished: true) { $0.count = 1 })
    }
    await queued.wait()
    caller.cancel()
    latch.open()
    #expect(await caller.value == .finished)
    #expect(store.count == 1)
  }

  @Test("No one joins a run that another thread has just cancelled")
  func joiningACancelledRun() async {
    let store: ModelTestStore = makeTestStore()
    let holder: ActionTask = store.start(Job(id: "x") { try await $0.clock.sleep(for: .seconds(1)) })
    await store.dispatch(
      Job { store in
        holder.cancel(isolation: nil)
        await store.dispatch(Job(id: "x", policy: .join) { $0.count = 1 })
      })
    #expect(store.count == 1)
  }

  // MARK: Writes and the log

  @Test("A second listener's initial state does not go to the first")
  func secondListener() {
    let store: ModelStore = makeStore()
    var heard: [Int] = []
    let tokens: [SubscriptionToken] = [1, 2].map { number in
      store.enableLogging(LogFilter(.initialState)) { _ in heard.append(number) }
    }
    #expect(heard == [1, 2])
    SubscriptionToken(tokens).cancel()
  }

  @Test("A child that is assigned is replaced, even if a change in place follows before the commit")
  func assignmentThenChange() async throws {
    let store: Store<Family, Job<Family>> = Store(state: Family(), interactor: FamilyInteractor())
    store.sheet = Sheet()
    let old: Store<Sheet, Job<Sheet>> = try #require(store.childStore(\.sheet))
    await store.dispatch(
      Job { store in
        whileChanging(&store.log) {
          store.sheet = Sheet(count: 1)
          store.sheet?.count += 1
        }
      })
    #expect((old.count, store.sheet) == (0, Sheet(count: 2)))
  }

  @Test("A shared field gets an equal value, even if a wider write follows before the commit")
  func equalValueThenWiderWrite() async {
    struct Reading: Sendable {
      var value: Double = 0
      var count: Int = 0
    }
    struct Panel: Sendable {
      var reading: Reading = Reading()
      var copy: Reading = Reading()
      var log: [String] = []
    }
    struct Parent: Interactor {
      var children: Children<Panel, Job<Panel>> { Child(\.copy, Runner()).sharing(\.reading.value, as: \.value) }

      func onAction(_ action: Job<Panel>, store: isolated Job<Panel>.Handle) async throws {
        try await action.body(store)
      }
    }
    let store: Store<Panel, Job<Panel>> = Store(state: Panel(), interactor: Parent())
    let child: Store<Reading, Job<Reading>> = store.childStore(\.copy)
    await store.dispatch(
      Job { store in
        whileChanging(&store.log) {
          store[\.reading.value] = -0.0
          store.reading = Reading(value: -0.0, count: 1)
        }
      })
    #expect(child.value.sign == .minus)
  }

  @Test("An observer that comes in the middle of a write hears its result once")
  func observerDuringAWrite() {
    let store: ModelStore = makeStore()
    var heard: [Int] = []
    var tokens: [SubscriptionToken] = [store.observe(\.count) { _ in }]
    whileChanging(&store.log) {
      store.count = 1
      tokens.append(store.observe(\.count) { heard.append($0) })
    }
    #expect(heard == [1])
    SubscriptionToken(tokens).cancel()
  }

  // MARK: Hooks and events

  @Test("A reset starts a hook's count of failures over")
  func failuresAfterAReset() async {
    let store: ModelTestStore = makeTestStore(hook: { _ in
      let source: FailableBroadcast<Int, Oops> = FailableBroadcast()
      source.finish(throwing: Oops())
      return HookStream(source) { _ in }.retrying(RetryPolicy(initialDelay: .seconds(1), jitter: 0))
    })
    await store.advance(by: .seconds(1))
    store.reset(to: Model())
    await store.settle()
    #expect(store.store.hookStatus(of: TestHook.first) == .retrying(attempt: 1, delay: .seconds(1)))
    #expect(store.takeIssues().count == 3)
  }

  @Test("A hook's clean-ups run when its source ends")
  func cleanUpsOfAnEndedHook() async {
    let source: Broadcast<Int> = Broadcast()
    let store: ModelTestStore = makeTestStore(hook: { store in
      store.finally { $0.count += 1 }
      return HookStream(source) { _ in }
    })
    source.finish()
    await store.settle()
    #expect((store.store.hookStatus(of: TestHook.first), store.count) == (.ended, 1))
  }

  @Test("An event that is given back waits ahead of later ones, and is the first to be pushed out")
  func eventGivenBack() {
    let (store, heard): (ModelStore, Recorder<Int>) = (makeStore(), Recorder())
    let events: Flow<Int, Never> = store.emittedEvents(of: Int.self)
    withExtendedLifetime(events.prefix(1).makeAsyncIterator()) {
      _ = store.start(Job { store in for number in 0...64 { store.emit(number) } })
    }
    events.sink(heard.add).cancel()
    #expect(heard.values == Array(1...64))
  }
}

/// Holds a field open, so that the writes in `body` are committed together.
private func whileChanging(_: inout [String], _ body: () -> Void) {
  body()
}
