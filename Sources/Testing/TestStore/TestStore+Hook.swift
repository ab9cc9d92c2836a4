import Cue
import CueSupport

extension TestStore {
  /// Makes a store, calls `trigger`, and returns the store once `hook` has fired and things have settled.
  ///
  /// Virtual time is skipped as needed. If the hook never fires, the test fails.
  ///
  /// ```swift
  /// let store = await TestStore.testHook(
  ///   .draftChanged, trigger: { $0.draft = "hi" }, state: ChatState(), interactor: interactor)
  /// ```
  @discardableResult
  public static func testHook<Logic: Interactor<State, Action>>(
    _ hook: Logic.Hook, trigger: @MainActor (TestStore) async -> Void, state: State, interactor: Logic,
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line
  ) async -> TestStore {
    let store: TestStore = TestStore(
      state: state, interactor: interactor, fileID: fileID, filePath: filePath, line: line)
    await store.settle()
    let firings: () -> Int = { store.firings(of: Logic.Hook.self).count { $0 == hook } }
    let before: Int = firings()
    await trigger(store)
    let mayYetFire: () -> Bool = { [engine = store.store.engine] in
      (engine.actionsInFlight.map(\.token) + [engine.hook(hook)?.currentRun].compactMap { $0 })
        .contains { $0.isWaiting(on: [.clock]) }
    }
    // A hook that has fired unasked, such as one on a current value, passes if the trigger adds nothing.
    _ = await store.scheduler.wait(
      until: { firings() > before || (before > 0 && !mayYetFire()) },
      timeLimit: store.timeLimit / 5, needsTime: { true })
    if firings() == 0 {
      TestFailure(
        "The hook \(Dump.line(hook)) never fired; its status is \(store.store.hookStatus(of: hook)). "
          + "Check that the trigger reaches the hook's source, and that no operator filters the element out."
      ).record(at: TestLocation(fileID: fileID, filePath: filePath, line: line))
    }
    return store
  }

  /// The same, for a trigger that does not need the store.
  @discardableResult
  public static func testHook<Logic: Interactor<State, Action>>(
    _ hook: Logic.Hook, trigger: @MainActor () async -> Void, state: State, interactor: Logic,
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line
  ) async -> TestStore {
    await testHook(
      hook, trigger: { _ in await trigger() }, state: state, interactor: interactor, fileID: fileID, filePath: filePath,
      line: line)
  }

  /// The same, for a trigger that is one expression: `trigger: messages.send("hi")`.
  @discardableResult
  public static func testHook<Logic: Interactor<State, Action>>(
    _ hook: Logic.Hook, trigger: @MainActor @autoclosure () -> Void, state: State, interactor: Logic,
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line
  ) async -> TestStore {
    await testHook(
      hook, trigger: { _ in trigger() }, state: state, interactor: interactor, fileID: fileID, filePath: filePath,
      line: line)
  }
}
