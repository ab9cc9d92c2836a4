import Cue
import CueSupport
import CueTesting
import Testing

#if os(Linux) || os(macOS)
  /// The reducer and its child write the same thing, which cannot both stand. The real state survives, and there is a warning.
  @Suite(.timeLimit(.standard))
  @MainActor
  struct AsyncReducerClashTests {
    private struct Row: Identifiable {
      var id: Int = 1
      var lines: [String] = []
    }

    private struct Home {
      var rows = IdentifiedList([Row()]) { first, _ in first }
      var log: Row = Row()
      var count: Int = 0
    }

    private struct Forwarding: Interactor {
      let reducer: AsyncReducer<Home, Void>

      var children: Children<Home, Void> { Child(\.log, Runner<Row>()) }

      func onAction(_ action: Void, store: isolated MutatingStore<Home, Void>) async throws {
        try await reducer.onAction(action, store: store)
      }
    }

    /// Prints the log's lines at the end, after any warning.
    private static func run(
      loading: Home? = nil, reducer change: @escaping @Sendable (inout Home) -> Void,
      meanwhile: (Store<Home, Void>) -> Void
    ) async throws {
      let gate: ServiceGate<Void, Void> = ServiceGate()
      let reducer: AsyncReducer<Home, Void> = AsyncReducer(loading: loading) { state, _ in
        try await gate.call(())
        var state = state
        change(&state)
        return state
      }
      let store = TestStore(state: Home(log: Row(lines: ["a"])), interactor: Forwarding(reducer: reducer))
      store.start(())
      await store.settle()
      meanwhile(store.store)
      try gate.answer(with: ())
      await store.settle()
      Platform.printError(store.log.lines.joined())
    }

    private static func runAll() async throws {
      try await run(reducer: { $0.count = 1 }, meanwhile: { $0.log.lines.append("b") })
      try await run(loading: Home(), reducer: { $0.count = 1 }, meanwhile: { $0.log.lines.append("b") })
      try await run(reducer: { $0.rows[id: 1]?.id = 9 }, meanwhile: { $0.rows[id: 1]?.lines = ["b"] })
      try await run(reducer: { $0.rows[id: 1]?.lines = ["b"] }, meanwhile: { $0.rows[id: 1]?.id = 9 })
    }

    @Test func whatIsDroppedIsWarnedOf() async {
      let result = await #expect(processExitsWith: .success, observing: [\.standardErrorContent]) {
        try await Self.runAll()
      }
      let log = String(decoding: result?.standardErrorContent ?? [], as: UTF8.self)
      let lines = log.split(separator: "\n").map { $0.contains("AsyncReducer") ? "warning" : String($0) }
      #expect(lines == ["ab", "warning", "a", "warning", "a", "warning", "a"])
    }
  }
#endif
