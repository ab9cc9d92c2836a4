import Cue
import CueSupport
import Dispatch
import Synchronization

/// A value as of a number of changes.
struct Snapshot<Value: Sendable>: Sendable {
  let value: Value
  let revision: Int
}

/// Counts changes, so that a save can tell whether it is needed and whether a later one has overtaken it.
final class Revisions: Sendable {
  let latest: Atomic<Int> = Atomic(0)
}

/// Notes that a part of a store's state has changed, and reads it only when it is time to save.
///
/// Keeping each changed value instead would make every later write to a large collection copy it.
final class Follower<Value: Sendable>: Sendable {
  private enum Source {
    case store(Engine, read: @Sendable () -> Snapshot<Value>)
    case ended(Snapshot<Value>, isUnused: Bool)
  }

  private let source: Locked<Source?> = Locked(nil)
  private let lifetime: Lifetime = Lifetime()
  private let isChanged: Atomic<Bool> = Atomic(false)

  /// - Parameters:
  ///   - startsChanged: Whether the value that the store has when following begins counts as a change.
  ///   - endsUnused: Whether the value that it has when it is released is what it was given by an earlier store.
  init<State: Sendable>(
    _ keyPath: KeyPath<State, Value>, of engine: Engine, delay: Duration, revisions: Revisions,
    startsChanged: @escaping @Sendable (Value) -> Bool, endsUnused: @escaping @Sendable (Value) -> Bool,
    saveSoon: @escaping @Sendable (SaveScope) -> Void
  ) {
    let (changes, clock): (Broadcast<Void>, StoreClock) = (
      Broadcast(), StoreClock(timekeeper: engine.timekeeper)
    )
    let announce: @Sendable () -> Void = {
      revisions.latest.add(1, ordering: .relaxed)
      changes.send(())
    }
    // The key path is applied, and these two are called, only on the store's executor.
    let path: Confined<KeyPath<State, Value>> = Confined(keyPath)
    let readReal: @Sendable () -> (value: Value, standIns: [Lifetime]) = {
      let (value, standIns): (Value, [Lifetime]) = engine.readBehindStandIns(path.value)
      // A result that equals its stand-in publishes no change, so the end of a stand-in that was read counts as one.
      for standIn in standIns { standIn.onEnd(announce) }
      return (value, standIns)
    }
    let read: @Sendable () -> Snapshot<Value> = {
      Snapshot(value: readReal().value, revision: revisions.latest.load(ordering: .relaxed))
    }
    source.withLock { $0 = .store(engine, read: read) }
    let timers: SubscriptionToken = changes.debounce(for: delay, clock: clock)
      .merge(with: changes.collect(for: delay * 10, clock: clock).map { _ in }).sink { saveSoon(.announcedChanges) }
    let isFirst: Locked<Bool> = Locked(true)
    let subscription: SubscriptionToken = StatePublisher<State>(engine).withCurrent[keyPath].sink { [self] value in
      let isStart: Bool = isFirst.withLock { exchange(&$0, with: false) }
      if isStart {
        // A read could have later writes in it, so it is used only if the first value may be a stand-in.
        let (real, standIns): (Value, [Lifetime]) = readReal()
        guard startsChanged(standIns.isEmpty ? value : real) else { return }
      }
      isChanged.store(!isStart, ordering: .relaxed)
      announce()
    } onFinish: { [self] _ in
      let last: Snapshot<Value> = read()
      let isUnused: Bool = endsUnused(last.value)
      source.withLock { $0 = .ended(last, isUnused: isUnused) }
      lifetime.end()
      saveSoon(.everything)
    }
    lifetime.onEnd { SubscriptionToken([timers, subscription]).cancel() }
  }

  var hasEnded: Bool { source.withLock { if case .ended? = $0 { true } else { false } } }

  /// Whether the store has been released with the value that an earlier one gave it.
  var hasEndedUnused: Bool { source.withLock { if case .ended(_, isUnused: true)? = $0 { true } else { false } } }

  /// Whether the store has a change that has not been passed on to a later one.
  var hasOwnChange: Bool { isChanged.load(ordering: .relaxed) }

  func snapshot() async -> Snapshot<Value>? {
    switch source.withLock({ $0 }) {
    case .store(let engine, let read): await engine.ask(read)
    case .ended(let last, _): last
    case nil: nil
    }
  }

  /// The value that the store has, or ended with, after all that was sent to it. It waits for a background store's turn.
  ///
  /// Its changes so far no longer count for ``hasOwnChange``.
  @MainActor
  func valueForSuccessor() -> Value? {
    defer { isChanged.store(false, ordering: .relaxed) }
    switch source.withLock({ $0 }) {
    case .store(let engine, let read) where engine.host.isMainActor:
      // The store's release may be in the mail, with clean-ups that have yet to write.
      engine.transaction(readingMail: true) {}
      return read().value
    case .store(let engine, let read):
      let answer: Locked<Value?> = Locked(nil)
      let isAnswered: DispatchSemaphore = DispatchSemaphore(value: 0)
      engine.post {
        answer.withLock { [value = read().value] in $0 = .some(value) }
        isAnswered.signal()
      }
      isAnswered.wait()
      return answer.withLock { $0 }
    case .ended(let last, _): return last.value
    case nil: return nil
    }
  }

  func stop() {
    lifetime.end()
  }
}
