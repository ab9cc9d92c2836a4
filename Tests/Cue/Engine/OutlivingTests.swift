import Cue
import CueTesting
import Testing

/// Which actions outlive a sheet because one that runs until finished is waiting for them.
@Suite(.timeLimit(.standard))
@MainActor
struct OutlivingTests {
  private struct Window {
    var log: [String] = []
    var sheet: Model? = Model()
  }

  private let store: TestStore<Window, Job<Window>> = TestStore(
    state: Window(), interactor: Parent { Child(\.sheet, Runner<Model>()).sharing(\.log, as: \.log) })

  private func sheet() throws -> ModelStore { try #require(store.store.childStore(\.sheet, action: ModelJob.self)) }

  @Test func workInFlightThatItJoinsDoesWithAllThatThisAwaits() async throws {
    let fetch = ModelJob(id: "fetch", policy: .join) { store in
      try await store.dispatch(Job { try await $0.clock.sleep(for: .seconds(1)) }).get()
    }
    let refresh = ModelJob(id: "refresh", policy: .join) { try await $0.dispatch(fetch).get() }
    try sheet().start(refresh)
    try sheet().start(
      Job(untilFinished: true) { store in
        try await store.dispatch(refresh).get()
        store.log.append("saved")
      })
    store.sheet = nil
    await store.advance(by: .seconds(1))
    #expect(store.log == ["saved"])
  }

  @Test(arguments: [false, true], [ConcurrencyPolicy.latest, .join])
  func oneThatHasAnsweredItDoesNot(closesFirst: Bool, policy: ConcurrencyPolicy) async throws {
    try sheet().start(
      Job(untilFinished: true) { store in
        try await store.dispatch(awaiting: { (reply: Reply<Void>) in
          Job(id: "poll", policy: policy) { store in
            try await store.clock.sleep(for: .seconds(1))
            reply.send()
            try await store.clock.sleep(for: .seconds(1))
            store.log.append("polled")
          }
        })
        store.log.append("answered")
      })
    if closesFirst { store.sheet = nil }
    await store.advance(by: .seconds(1))
    store.sheet = nil
    await store.advance(by: .seconds(1))
    #expect(store.log == ["answered"])
  }
}
