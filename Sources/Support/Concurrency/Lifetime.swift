import Synchronization

/// The span of one subscription or wait. Ending it, from any thread, runs each tear-down once.
package final class Lifetime: Sendable {
  private struct TearDown: Sendable {
    let run: @Sendable () -> Void
  }

  private let ended: Atomic<Bool> = Atomic(false)
  private let tearDowns: Locked<Roster<TearDown>> = Locked(Roster())
  /// Passed on to children, and so to every source of a subscription.
  package let provenance: Provenance?

  package init(provenance: Provenance? = nil) {
    self.provenance = provenance
  }

  package var hasEnded: Bool { ended.load(ordering: .acquiring) }

  /// Runs `tearDown` when this ends, or now if it has.
  package func onEnd(_ tearDown: @escaping @Sendable () -> Void) {
    _ = add(tearDown)
  }

  /// A lifetime that ends with this one at the latest, and leaves nothing here when it ends sooner.
  package func makeChild(provenance: Provenance? = nil) -> Lifetime {
    let child: Lifetime = Lifetime(provenance: provenance ?? self.provenance)
    if let key = add({ child.end() }) {
      child.onEnd { [weak self] in _ = self?.tearDowns.withLock { $0.remove(key) } }
    }
    return child
  }

  package func end() {
    let pending: [TearDown] = tearDowns.withLock {
      ended.store(true, ordering: .releasing)
      return $0.removeAll()
    }
    for tearDown in pending { tearDown.run() }
  }

  private func add(_ tearDown: @escaping @Sendable () -> Void) -> Int? {
    let key: Int? = tearDowns.withLock { hasEnded ? nil : $0.add(TearDown(run: tearDown)) }
    if key == nil { tearDown() }
    return key
  }
}
