/// Stops observers that feed each other for ever. Confined to the store's executor.
///
/// Work that an observer causes is one generation after the delivery that called the observer. Deliveries past the
/// first few generations are counted as rounds. Past the limit, an observer that causes more is skipped until the store
/// is quiet again, so the loop dies out while bystanders still see the final value.
package final class FeedbackGuard {
  package static let roundLimit: Int = 100_000

  @exclusivity(unchecked) private var current: Int = 0
  @exclusivity(unchecked) private var rounds: Int = 0
  @exclusivity(unchecked) private var causedWork: Bool = false
  @exclusivity(unchecked) private var culprits: [ObserverOrigin] = []

  package init() {}

  /// The generation of the work in hand. Other modules would check a stored property for exclusivity.
  package var generation: Int {
    get { current }
    set { current = newValue }
  }

  package func noteWork() {
    causedWork = true
  }

  package func begin(deliveryOf generation: Int) {
    self.generation = generation + 1
    if generation > 4 { rounds += 1 }
  }

  /// Called when the store is quiet. Returns the names of the observers that had to be stopped, if any.
  package func reset() -> [String]? {
    (generation, rounds) = (0, 0)
    return culprits.isEmpty ? nil : exchange(&culprits, with: []).map { $0.describe() }
  }

  @inline(__always)
  package func call(_ origin: ObserverOrigin, _ observer: () -> Void) {
    let isRunaway: Bool = rounds > Self.roundLimit
    if isRunaway && culprits.count(where: { $0 === origin }) > 0 { return }
    causedWork = false
    if let surround = origin.surround { surround(observer) } else { observer() }
    if isRunaway && causedWork { culprits.append(origin) }
  }
}
