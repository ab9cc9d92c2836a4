import Cue
import CueTesting
import Observation
import Testing

@Suite(.timeLimit(.standard))
@MainActor
struct ObservingTests {
  enum WriteOfTheFlag: CaseIterable {
    case assigned, toggled, throughState, inUpdate, inCleanUp, posted, asWholeState

    var job: ModelJob {
      switch self {
      case .assigned: Job { $0.isLoading = true }
      case .toggled: Job { $0.isLoading.toggle() }
      case .throughState: Job { $0.state.isLoading = true }
      case .inUpdate: Job { $0.update { $0.isLoading = true } }
      case .inCleanUp: Job { $0.finally { $0.isLoading = true } }
      case .posted: Job { $0.post { $0.isLoading = true } }
      case .asWholeState: Job { $0.state = Model(items: [1, 2].map { $0 }, isLoading: true) }
      }
    }
  }

  @Test("Only those who read a field hear of it, however it is written", arguments: WriteOfTheFlag.allCases)
  func unrelatedChange(write: WriteOfTheFlag) async {
    let store: ModelStore = makeStore(Model(items: [1, 2]))
    var calls: [String] = []
    let tokens: [SubscriptionToken] = [
      store.observe(\.items) { calls.append("items \($0)") }, store.observe(\.isEven) { calls.append("even \($0)") },
      store.observe(\.isLoading) { calls.append("flag \($0)") },
    ]
    let views: [View] = [
      View { _ = store.items }, View { _ = store[comparing: \.isEven] }, View { _ = store.isLoading },
    ]
    await store.dispatch(write.job)
    #expect(calls == ["items [1, 2]", "even true", "flag false", "flag true"])
    #expect(views.map(\.redraws) == [0, 0, 1])
    SubscriptionToken(tokens).cancel()
  }

  @Test func equalAssignmentsAreSilentAndInPlaceChangesAreNot() async {
    let store: ModelStore = makeStore()
    let views: [View] = [View { _ = store.count }, View { _ = store.state }, View { _ = store[comparing: \.isEven] }]
    await store.dispatch(Job { $0.count = 0 })
    #expect(views.map(\.redraws) == [0, 0, 0])
    await store.dispatch(Job { $0.count += 0 })
    #expect(views.map(\.redraws) == [1, 1, 0])
    await store.dispatch(Job { $0.update { ($0.count, $0.text) = (1, "a") } })
    #expect(views.map(\.redraws) == [2, 2, 1])
  }

  @Test func aChangeInsideABufferIsSeenThroughUpdate() async {
    let store: ModelStore = makeStore(Model(items: [1, 2].map { $0 }))
    let view: View = View { _ = store.items }
    await store.dispatch(Job { $0.update { $0.items[0] = 5 } })
    #expect(view.redraws == 1)
  }

  @Test func anObservedArrayIsChangedInPlace() async {
    let store: ModelStore = makeStore()
    var buffers: Set<UnsafeRawPointer?> = []
    await store.dispatch(Job { $0.items.reserveCapacity(1_000) })
    let token: SubscriptionToken = store.observe(\.items) { buffers.insert($0.withUnsafeBytes(\.baseAddress)) }
    let view: View = View { _ = store.items }
    for number in 0..<100 { await store.dispatch(Job { $0.items.append(number) }) }
    #expect((buffers.count, view.redraws) == (1, 100))
    token.cancel()
  }

  @available(iOS 26, macOS 26, tvOS 26, watchOS 26, visionOS 26, *)
  @Test func observationsFollowsAField() async {
    let store: ModelStore = makeStore()
    var seen: [Int] = []
    for await count in Observations({ store.count }) {
      seen.append(count)
      guard count < 2 else { break }
      store.post(Job { $0.count += 1 })
    }
    #expect(seen == [0, 1, 2])
  }

  @Test func publishersGiveLaterChangesAndEndWithTheStore() async throws {
    var store: ModelStore? = makeStore()
    var changes: Flow<Int, Never>.Iterator? = store?.publisher.count.makeAsyncIterator()
    var values: Flow<Int, Never>.Iterator? = store?.publisher.withCurrent.count.makeAsyncIterator()
    let late: Flow<Int, Never>? = store?.publisher.count
    for number in [1, 1, 2] { await store?.dispatch(Job { $0.count = number }) }
    store = nil
    #expect(try await changes?.rest() == [1, 2])
    #expect(try await values?.rest() == [0, 1, 2])
    #expect(try await late?.collected() == [])
  }

  @Test("Each read gives what was just set")
  func typing() async {
    let latch: Latch = Latch()
    let store: ModelTestStore = makeTestStore()
    store.start(
      Job { store in
        await latch.wait()
        store.count = 1
      })
    for text in ["a", "ab", "abc"] {
      store.text = text
      #expect(store.text == text)
    }
    latch.open()
    await store.settle()
    #expect(store.states.map(\.text) == ["", "a", "ab", "abc", "abc"])
  }

  @Test("The view is told even though the value is the same")
  func rejectedEdit() {
    struct Form: Sendable {
      var code: String = "12345" {
        didSet { code = String(code.prefix(5)) }
      }
      var other: Int = 0
    }
    let store: Store<Form, Never> = Store(state: Form())
    var seen: [String] = []
    let token: SubscriptionToken = store.observe(\.code) { seen.append($0) }
    let views: [View] = [View { _ = store.code }, View { _ = store.other }]
    store.code = "123456"
    #expect(seen == ["12345", "12345"])
    #expect(views.map(\.redraws) == [1, 0])
    token.cancel()
  }

  @Test("A change is announced before the call returns", arguments: [true, false])
  func transaction(immediate: Bool) {
    let store: ModelStore = makeStore(immediate: immediate)
    let view: View = View { _ = store.count }
    store.dispatch(Job { $0.count += 1 })
    #expect((view.redraws, store.count) == (1, 1))
    store.count = 5
    #expect(view.redraws == 2)
  }

  @Test("Two events are two deliveries, even to a view that comes late", arguments: [true, false])
  func oneOffEvent(isLate: Bool) async {
    let store: ModelStore = makeStore()
    let seen: Recorder<String> = Recorder()
    var token: SubscriptionToken? = isLate ? nil : store.emittedEvents(of: String.self).sink(seen.add)
    for _ in 0..<2 { await store.dispatch(Job { $0.emit("saved") }) }
    if isLate { token = store.emittedEvents(of: String.self).sink(seen.add) }
    await store.dispatch(Job { $0.count += 1 })
    token = store.emittedEvents(of: String.self).sink(seen.add)
    #expect(seen.values == ["saved", "saved"])
    token?.cancel()
  }

  @Test("Observers that have gone leave nothing behind")
  func observerChurn() {
    let store: ModelStore = makeStore()
    var calls: Int = 0
    for _ in 0..<100_000 { store.observe(\.count) { _ in calls += 1 }.cancel() }
    let freed: Latch = Latch()
    let token: SubscriptionToken = store.observe(\.count) { [canary = Canary(freed)] _ in _ = canary }
    token.cancel()
    #expect(freed.isOpen)
    store.count = 1
    #expect(calls == 100_000)
    #expect(!store.engine.isObserved)
  }

  @Test("A store with an endless hook and a sleeping action is freed")
  func droppedStore() async {
    let (freed, source): (Latch, Broadcast<Int>) = (Latch(), Broadcast())
    var store: Store<Canary, Job<Canary>>? = Store(
      state: Canary(freed), interactor: HookedRunner { store in HookStream(source) { _ in _ = store.state } })
    let task: ActionTask? = store?.start(Job { try await $0.clock.sleep(for: .seconds(3_600)) })
    let token: SubscriptionToken? = store?.observe(\.self) { _ in }
    store = nil
    await freed.wait()
    #expect(await task?.outcome == .cancelled)
    #expect(source.subscriberCount == 0)
    token?.cancel()
  }

  @Test func finishedWorkLeavesNothingBehind() async {
    let store: ModelStore = makeStore()
    for policy in [ConcurrencyPolicy.latest, .queue, .join, .drop] {
      let freed: Latch = Latch()
      store.start(
        Job(id: "x", policy: policy) { [canary = Canary(freed)] store in
          store.finally { _ in _ = canary }
          await Task.yield()
        })
      await freed.wait()
    }
    #expect(store.workInFlight.actions.isEmpty)
  }

  @Test func likelyFieldNamesAreNotHiddenByTheStoresMembers() async {
    struct Fields: Sendable {
      var (status, events, ids, child, feed, statuses): (Int, Int, Int, Int, Int, Int) = (1, 1, 1, 1, 1, 1)
    }
    let store: Store<Fields, Job<Fields>> = Store(state: Fields(), interactor: Runner())
    await store.dispatch(Job { $0.status = [$0.events, $0.ids, $0.child, $0.feed, $0.statuses].reduce(0, +) })
    #expect([store.status, store.events, store.ids, store.child, store.feed, store.statuses] == [5, 1, 1, 1, 1, 1])
  }

  @Test func stateMayBeAnIntOrAnEnum() async {
    enum Phase: Equatable {
      case idle
      case loaded([Int])
    }
    let number: Store<Int, Job<Int>> = Store(state: 1, interactor: Runner())
    let phase: Store<Phase, Job<Phase>> = Store(state: .idle, interactor: Runner())
    await number.dispatch(Job { $0.state += 1 })
    await phase.dispatch(Job { $0.state = .loaded([1]) })
    #expect((number.state, phase.state) == (2, .loaded([1])))
  }
}
