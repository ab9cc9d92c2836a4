import Cue

extension StoreUnderTest {
  /// Dispatches an action as its script says, and returns once the store has it.
  ///
  /// Where a store has no way to do that from outside, another action does it.
  func submit(_ action: ScriptedAction) async {
    let script: Move.Script = action.script
    switch (script.caller, self) {
    case (.starts, _) where !script.isForChild:
      action.task.resolve(start(action.job))
    case (.starts, .background):
      start(Job { action.task.resolve($0.start(action.childJob, to: \.child)) })
    case (.starts, _):
      if let child { action.task.resolve(child.start(action.childJob)) } else { action.returned.resolve(.dropped) }
    case (.awaits, .live) where script.isForChild:
      guard let child else { return action.returned.resolve(.dropped) }
      await begin { action.returned.resolve(await child.dispatch(action.childJob)) }
    case (.awaits, .live), (.awaits, .background):
      guard !script.isForChild else { return awaitInHandler(action) }
      await begin { action.returned.resolve(await dispatch(action.job)) }
    // Awaiting a test store pumps it until the action ends, so the action must be one that cannot wait.
    case (.awaits, .test) where !script.isForChild && script.wait == nil && script.id == nil:
      action.returned.resolve(await dispatch(action.job))
    case (.awaits, .test), (.awaitsInHandler, _):
      awaitInHandler(action)
    }
  }

  private var child: Store<World.Pane, Job<World.Pane>>? { onMainActor?.childStore(\.child) }

  private func awaitInHandler(_ action: ScriptedAction) {
    let awaiter: Job<World> = Job { store in
      if action.script.isForChild {
        action.returned.resolve(await store.dispatch(action.childJob, to: \.child))
      } else {
        action.returned.resolve(await store.dispatch(action.job))
      }
    }
    action.task.resolve(start(awaiter))
  }

  /// Runs `body` in a task of its own, and returns when that first gives up the main actor.
  private func begin(_ body: @escaping @MainActor () async -> Void) async {
    await withUnsafeContinuation { (continuation: UnsafeContinuation<Void, Never>) in
      Task {
        continuation.resume()
        await body()
      }
    }
  }
}
