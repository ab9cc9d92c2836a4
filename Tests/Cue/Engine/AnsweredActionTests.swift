import Cue
import CueTesting
import Testing

/// An action is no longer awaited from the moment that it answers.
@Suite(.timeLimit(.standard))
@MainActor
struct AnsweredActionTests {
  private let store: ModelTestStore = makeTestStore()

  @Test func itIsNotCalledOffWithItsCaller() async throws {
    store.start(
      Job(id: "caller") { store in
        try await store.dispatch(awaiting: { (reply: Reply<Void>) in
          Job { store in
            try await store.clock.sleep(for: .seconds(1))
            reply.send()
            store.cancel(id: "caller")
            store.text = "signed in"
          }
        })
      })
    await store.advance(by: .seconds(1))
    #expect(store.text == "signed in")
  }

  @Test func itsCallersCancellationDoesNotReachIt() async throws {
    let (live, hasBegun, mayAnswer, hasEnded) = (makeStore(), Latch(), Latch(), Latch())
    let caller = Task {
      try await live.dispatch(awaiting: { (reply: Reply<Void>) in
        Job { store in
          store.finally { _ in hasEnded.open() }
          hasBegun.open()
          await mayAnswer.wait()
          reply.send()
          store.count = 1
          await Task { @MainActor in }.value
          store.text = Task.isCancelled ? "cancelled" : "went on"
        }
      })
    }
    await hasBegun.wait()
    let token = live.observe(\.count) { if $0 == 1 { caller.cancel() } }
    mayAnswer.open()
    await hasEnded.wait()
    #expect(live.text == "went on")
    token.cancel()
  }

  @Test(arguments: [ConcurrencyPolicy.join, .queue])
  func itCanAwaitAnActionThatWaitsForItsCaller(policy: ConcurrencyPolicy) async throws {
    store.start(
      Job(id: "caller", policy: policy) { store in
        try await store.dispatch(awaiting: { (reply: Reply<Void>) in
          Job { store in
            try await store.clock.sleep(for: .seconds(1))
            reply.send()
            store.text = "\(await store.dispatch(Job(id: "caller", policy: policy) { _ in }))"
          }
        })
      })
    await store.advance(by: .seconds(1))
    #expect(store.text == "finished" && store.takeIssues().isEmpty)
  }
}
