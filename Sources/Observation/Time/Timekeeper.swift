/// What stands behind a ``StoreClock``: a reading, alarms and sleeps, as offsets from its own origin.
package protocol Timekeeper: AnyObject, Sendable {
  var elapsed: Duration { get }

  /// Calls `ring` at `deadline`, unless `lifetime` ends first. It never calls it before returning.
  func setAlarm(at deadline: Duration, lifetime: Lifetime, ring: @escaping @Sendable () -> Void)

  func sleep(until deadline: Duration, tolerance: Duration?, isolation: isolated (any Actor)?) async throws
}

extension Timekeeper {
  /// Sleeps by an alarm. Ending `lifetime` interrupts the sleep as cancellation does.
  package func waitForAlarm(at deadline: Duration, lifetime: Lifetime, isolation: isolated (any Actor)?) async throws {
    let rang: Promise<Bool> = Promise()
    defer { lifetime.end() }
    lifetime.onEnd { rang.resolve(false) }
    setAlarm(at: deadline, lifetime: lifetime) { rang.resolve(true) }
    guard await rang.value(ifCancelled: false) else { throw CancellationError() }
  }
}

/// Keeps time with any clock, by sleeping on it.
final class SleepingTimekeeper<Base: Clock<Duration>>: Timekeeper {
  private let base: Base
  private let origin: Base.Instant

  init(_ base: Base) {
    self.base = base
    origin = base.now
  }

  var elapsed: Duration { origin.duration(to: base.now) }

  func setAlarm(at deadline: Duration, lifetime: Lifetime, ring: @escaping @Sendable () -> Void) {
    Activity.startTask(in: Activity.local.get(), lifetime: lifetime) { [self] in
      if (try? await sleep(until: deadline, tolerance: nil, isolation: nil)) != nil { ring() }
    }
  }

  func sleep(until deadline: Duration, tolerance: Duration?, isolation: isolated (any Actor)?) async throws {
    // The system's clocks trap on deadlines past their range, and a century is as good as for ever.
    let century: Duration = .seconds(100 * 365 * 86_400)
    try await base.sleep(until: origin.advanced(by: max(.zero, min(deadline, century))), tolerance: tolerance)
  }
}
