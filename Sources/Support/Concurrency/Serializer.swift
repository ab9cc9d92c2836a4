/// What a ``Serializer`` does once its lock is released.
package struct SerialStep {
  let run: () -> Void

  package init(run: @escaping () -> Void) {
    self.run = run
  }
}

/// Runs steps one at a time, in the order they were decided, with no lock held and no thread blocked.
///
/// The caller that finds it idle runs its own step and any that arrive meanwhile; a re-entrant or concurrent caller
/// leaves its step and returns. A runner that another thread keeps busy hands the work over to that thread, or a
/// flood could hold the main actor here for ever.
package final class Serializer<Shared>: Sendable {
  private struct State {
    var shared: Shared
    /// The thread that is running steps.
    var runner: UInt?
    var backlog: Queue<SerialStep> = Queue()
    /// Whether another thread has left a step since the last offer.
    var hasCompany: Bool = false
    /// How many steps each other thread has left for this runner.
    var shares: [UInt: Int] = [:]
    /// Whether the runner is between steps, and a caller that has left its share of the backlog may take its place.
    var isOnOffer: Bool = false
  }

  /// How many steps a runner takes on before it looks for relief.
  private static var stint: Int { 64 }

  private let state: Locked<State>

  package init(_ shared: Shared) {
    state = Locked(State(shared: shared))
  }

  package func withLock<Result>(_ body: (inout Shared) -> Result) -> Result {
    state.withLock { body(&$0.shared) }
  }

  /// Calls `decide` under the lock, and runs the step it returns in its turn.
  package func submit(_ decide: (inout Shared) -> SerialStep?) {
    let thread: UInt = Platform.threadIdentifier
    var next: SerialStep? = state.withLock { state in
      guard let step = decide(&state.shared) else { return nil }
      guard state.runner != nil else {
        state.runner = thread
        return step
      }
      state.backlog.append(step)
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
    while let step = next {
      count += 1
      if count <= Self.stint {
        step.run()
      } else if handOver(from: thread, within: ContinuousClock().measure(step.run)) {
        return
      }
      next = state.withLock { state in
        if state.backlog.isEmpty { (state.runner, state.shares) = (nil, [:]) }
        return state.backlog.popFirst()
      }
    }
  }

  /// A thread that sends faster than steps run is back within the time that one took. Returns false if none is.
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
