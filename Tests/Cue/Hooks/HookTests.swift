import Cue
import CueSupport
import CueTesting
import Testing

@Suite(.timeLimit(.standard))
@MainActor
struct HookTests {
  @Test("A hook gets an element sent right after its store is made, through each operator", arguments: Operator.all)
  func firstValue(subject: Operator) async {
    let source: Source = Source()
    let store: ModelTestStore = makeTestStore(hook: { store in
      HookStream(subject.apply(source.flow, store.clock)) { store.items.append($0) }
    })
    source.send(7)
    await store.advance(by: .seconds(2))
    #expect(store.items.contains(7))
  }

  @Test func elementsAreHandledOneAtATimeAndASlowHookStallsNoOther() async {
    let source: Broadcast<Int> = Broadcast()
    let store: ModelTestStore = makeTestStore { store in
      HookStream(source) { number in
        store.log.append("+\(number)")
        store.finally { $0.log.append("-\(number)") }
        try await store.clock.sleep(for: .seconds(1))
      }
    } second: {
      $0.assigning(source, to: \.count)
    }
    for number in 1...2 { source.send(number) }
    await store.settle()
    #expect((store.log, store.count) == (["+1"], 2))
    await store.advance(by: .seconds(2))
    #expect(store.log == ["+1", "-1", "+2", "-2"])
  }

  @Test("A handler's error is reported, and the next element is handled")
  func handlerFails() async {
    let source: Broadcast<Int> = Broadcast()
    let store: ModelTestStore = makeTestStore(hook: { store in
      HookStream(source) { if $0 == 1 { throw Oops() } else { store.items.append($0) } }
    })
    for number in 1...2 { source.send(number) }
    #expect(await failureText { try await store.finish() }.contains("Unhandled error in hook .first: Oops()"))
    #expect(store.items == [2])
  }

  @Test("A source's error is reported and retried with back-off; other hooks go on")
  func sourceFails() async {
    let (attempts, other): (Recorder<Duration>, Broadcast<Int>) = (Recorder(), Broadcast())
    let store: ModelTestStore = makeTestStore { store in
      attempts.add(store.clock.now.offset)
      let source: FailableBroadcast<Int, Oops> = FailableBroadcast()
      source.finish(throwing: Oops())
      return HookStream(source) { _ in }
        .retrying(RetryPolicy(initialDelay: .seconds(1), maximumDelay: .seconds(3), jitter: 0, maximumRetries: 3))
    } second: {
      $0.assigning(other, to: \.count)
    }
    let view: View = View { _ = store.store.hookStatus(of: TestHook.first) }
    await store.advance(by: .seconds(1))
    #expect(store.store.hookStatus(of: TestHook.first) == .retrying(attempt: 2, delay: .seconds(2)))
    await store.advance(by: .seconds(60))
    other.send(1)
    #expect(await failureText { try await store.finish() }.components(separatedBy: "Oops").count == 5)
    #expect(attempts.values == [0, 1, 3, 6].map { .seconds($0) })
    #expect((store.store.hookStatus(of: TestHook.first), store.count) == (.failed, 1))
    #expect(view.redraws == 6)
  }

  @Test func jitterShortensAWaitWithinItsShare() {
    let policy: RetryPolicy = RetryPolicy(initialDelay: .seconds(4), jitter: 0.5)
    #expect(policy.delay(beforeAttempt: 1, random: 0) == .seconds(4))
    #expect(policy.delay(beforeAttempt: 1, random: 0.5) == .seconds(3))
    #expect(policy.delay(beforeAttempt: 1_000_000, random: 0) == .seconds(30))
  }

  @Test func hooksStopAndStartWhileViewsGoOn() async {
    let source: Broadcast<Int> = Broadcast()
    let store: ModelTestStore = makeTestStore(hook: { store in HookStream(source) { store.items.append($0) } })
    let statuses: Recorder<HookStatus> = Recorder()
    let token: SubscriptionToken = store.store.hookStatuses(of: TestHook.first).sink(statuses.add)
    let view: View = View { _ = store.store.count }
    store.store.stopHooks()
    source.send(1)
    store.count = 1
    store.store.startHook(TestHook.first)
    source.send(2)
    source.finish()
    await store.settle()
    #expect((store.items, view.redraws) == ([2], 1))
    #expect(statuses.values == [.running, .stopped, .running, .ended])
    store.store.stopHook("first")
    #expect(await failureText { try await store.finish() }.contains("is not a hook of this store"))
    token.cancel()
  }

  @Test("A watching hook switches with nothing left over from the old source")
  func watch() async {
    let (rooms, latch): ([Broadcast<String>], Latch) = ([Broadcast(), Broadcast()], Latch())
    let store: ModelTestStore = makeTestStore(hook: { store in
      guard store.watch(\.isLoading) else { return .idle }
      return HookStream(rooms[store.watch(\.count)]) { message in
        await latch.wait()
        store.log.append(message)
      }
    })
    #expect((rooms[0].subscriberCount, store.store.hookStatus(of: TestHook.first)) == (0, .idle))
    store.isLoading = true
    rooms[0].send("in flight")
    rooms[0].send("buffered")
    await store.settle()
    store.count = 1
    rooms[0].send("late")
    rooms[1].send("new")
    latch.open()
    await store.settle()
    #expect(store.log == ["new"])
    store.isLoading = false
    #expect(rooms.map(\.subscriberCount) == [0, 0])
  }

  @Test func elementsBecomeActionsFromInsideAndFromOutside() async {
    let source: Broadcast<Int> = Broadcast()
    let store: ModelTestStore = makeTestStore(hook: { store in
      store.dispatching(source) { number in number > 1 ? Job { $0.items.append(number) } : nil }
    })
    let token: SubscriptionToken = store.store.dispatchEach(of: source) { number in Job { $0.count += number } }
    for number in 1...2 { source.send(number) }
    await store.settle()
    token.cancel()
    source.send(3)
    await store.settle()
    #expect((store.items, store.count, source.subscriberCount) == ([2, 3], 3, 1))
  }

  @Test func foreignSequencesStayOnTheTestsQueue() async {
    let (plain, plainInput) = AsyncStream.makeStream(of: Int.self)
    let (lifted, liftedInput) = AsyncStream.makeStream(of: String.self)
    let store: ModelTestStore = makeTestStore {
      $0.assigning(plain, to: \.count)
    } second: {
      $0.assigning(Flow(lifted).debounce(for: .seconds(1), clock: $0.clock), to: \.text)
    }
    plainInput.yield(1)
    liftedInput.yield("a")
    await store.advance(by: .seconds(1))
    #expect(store.state == Model(count: 1, text: "a"))
  }

  @Test func aFloodLetsOtherWorkOntoTheMainActor() async {
    let source: Broadcast<Int> = Broadcast()
    let seen: Promise<Int> = Promise()
    let store: ModelStore = Store(
      state: Model(),
      interactor: HookedRunner { store in
        HookStream(source) { number in
          store.count = number
          if number == 1 { store.post { seen.resolve($0.count) } }
        }
      })
    for number in 1...10_000 { source.send(number) }
    #expect(await seen.value() <= 64)
    withExtendedLifetime(store) {}
  }

  @Test("A million changes leave the newest 1,024, and cost an event stream nothing")
  func stalledConsumer() async throws {
    var store: Store<Int, Never>? = Store(state: 0)
    let events: Broadcast<Int> = Broadcast()
    var iterator: Flow<Int, Never>.Iterator? = store?.publisher.state.merge(with: events).makeAsyncIterator()
    events.send(-1)
    for number in 1...1_000_000 { store?[\.self] = number }
    store = nil
    events.finish()
    #expect(try await iterator?.rest() == [-1] + (1_000_000 - 1_023...1_000_000))
  }
}
