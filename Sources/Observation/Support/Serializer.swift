struct Effect {
  let run: () -> Void
}

/// Runs effects one at a time, in the order they were decided, with no lock held and no thread blocked.
///
/// The caller that finds it idle runs its own effect and any that arrive meanwhile; a re-entrant or concurrent caller
/// leaves its effect and returns.
final class Serializer<Shared>: Sendable {
  private struct State {
    var shared: Shared
    var isRunning: Bool = false
    var backlog: Queue<Effect> = Queue()
  }

  private let state: Locked<State>

  init(_ shared: Shared) {
    state = Locked(State(shared: shared))
  }

  func withLock<Result>(_ body: (inout Shared) -> Result) -> Result {
    state.withLock { body(&$0.shared) }
  }

  /// Calls `decide` under the lock, and runs the effect it returns in its turn.
  func submit(_ decide: (inout Shared) -> Effect?) {
    var next: Effect? = state.withLock { state in
      guard let effect = decide(&state.shared) else { return nil }
      guard !state.isRunning else {
        state.backlog.append(effect)
        return nil
      }
      state.isRunning = true
      return effect
    }
    while let effect = next {
      effect.run()
      next = state.withLock { state in
        state.isRunning = !state.backlog.isEmpty
        return state.backlog.popFirst()
      }
    }
  }
}

/// A mutable value that is touched by one caller at a time. Each user states what serialises its callers.
package final class Confined<Value>: @unchecked Sendable {
  @exclusivity(unchecked) package var value: Value

  package init(_ value: Value) {
    self.value = value
  }
}
