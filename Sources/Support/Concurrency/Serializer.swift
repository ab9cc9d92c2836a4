/// What a ``Serializer`` does once its lock is released.
package struct Effect {
  let run: () -> Void

  package init(run: @escaping () -> Void) {
    self.run = run
  }
}

/// Runs effects one at a time, in the order they were decided, with no lock held and no thread blocked.
///
/// The caller that finds it idle runs its own effect and any that arrive meanwhile; a re-entrant or concurrent caller
/// leaves its effect and returns. A runner that another thread keeps busy hands the work over to that thread, or a
/// flood could hold the main actor here for ever.
package final class Serializer<Shared>: Sendable {
  private struct State {
    var shared: Shared
    /// The thread that is running effects.
    var runner: UInt?
    var backlog: Queue<Effect> = Queue()
    /// Whether another thread has left an effect since the last offer.
    var hasCompany: Bool = false
    /// How many effects each other thread has left for this runner.
    var shares: [UInt: Int] = [:]
    /// Whether the runner is between effects, and a caller that has left its share of the backlog may take its place.
    var isOnOffer: Bool = false
  }

  /// How many effects a runner takes on before it looks for relief.
  private static var stint: Int { 64 }

  private let state: Locked<State>

  package init(_ shared: Shared) {
    state = Locked(State(shared: shared))
  }

  package func withLock<Result>(_ body: (inout Shared) -> Result) -> Result {
    state.withLock { body(&$0.shared) }
  }

  /// Calls `decide` under the lock, and runs the effect it returns in its turn.
  package func submit(_ decide: (inout Shared) -> Effect?) {
    let thread: UInt = Platform.threadIdentifier
    var next: Effect? = state.withLock { state in
      guard let effect = decide(&state.shared) else { return nil }
      guard state.runner != nil else {
        state.runner = thread
        return effect
      }
      state.backlog.append(effect)
      guard state.runner != thread else { return nil }
      state.hasCompany = true
      state.shares[thread, default: 0] += 1
      guard state.isOnOffer, state.shares[thread, default: 0] * state.shares.count * 2 >= state.backlog.count else {
        return nil
      }
      (state.runner, state.hasCompany, state.shares, state.isOnOffer) = (thread, false, [:], false)
      return state.backlog.popFirst()
    }
    var count: Int = 0
    while let effect = next {
      count += 1
      if count <= Self.stint {
        effect.run()
      } else if handOver(from: thread, within: ContinuousClock().measure(effect.run)) {
        return
      }
      next = state.withLock { state in
        if state.backlog.isEmpty { (state.runner, state.shares) = (nil, [:]) }
        return state.backlog.popFirst()
      }
    }
  }

  /// A thread that sends faster than effects run is back within the time that one took. Returns false if none is.
  private func handOver(from thread: UInt, within time: Duration) -> Bool {
    let isOnOffer: Bool = state.withLock { state in
      state.isOnOffer = exchange(&state.hasCompany, with: false)
      return state.isOnOffer
    }
    guard isOnOffer else { return false }
    let deadline: ContinuousClock.Instant = .now + min(time, .milliseconds(1))
    repeat { Platform.yieldThread() } while .now < deadline && state.withLock({ $0.runner == thread })
    return state.withLock { state in
      if state.runner == thread { state.isOnOffer = false }
      return state.runner != thread
    }
  }
}
