import Observation
import Synchronization

/// Tells whether Observation is tracking reads right now, for which it has no API.
///
/// Observation hashes the key path of an access only while it is tracking, and this key path notices being hashed. The
/// probe tests itself when it is made, and where it does not work it always answers yes.
final class TrackingProbe: Observable {
  private final class Tripwire: Hashable, Sendable {
    let wasHashed: Atomic<Bool> = Atomic(false)

    static func == (lhs: Tripwire, rhs: Tripwire) -> Bool { lhs === rhs }

    func hash(into hasher: inout Hasher) {
      wasHashed.store(true, ordering: .relaxed)
    }
  }

  private static let works: Bool = {
    let probe: TrackingProbe = TrackingProbe()
    return withObservationTracking({ probe.trip() && probe.trip() }, onChange: {})
  }()

  private let registrar: ObservationRegistrar = ObservationRegistrar()
  private let tripwire: Tripwire = Tripwire()

  var isTracking: Bool { !Self.works || trip() }

  private subscript(_: Tripwire) -> Bool { false }

  private func trip() -> Bool {
    tripwire.wasHashed.store(false, ordering: .relaxed)
    registrar.access(self, keyPath: \.[tripwire])
    return tripwire.wasHashed.load(ordering: .relaxed)
  }
}
