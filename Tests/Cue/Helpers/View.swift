import Observation

/// Counts the times that a view reading through `read` would be redrawn.
@MainActor
final class View {
  private(set) var redraws: Int = 0
  private let read: @MainActor () -> Void

  init(_ read: @escaping @MainActor () -> Void) {
    self.read = read
    draw()
  }

  private func draw() {
    withObservationTracking(read) { [weak self] in
      MainActor.assumeIsolated {
        self?.redraws += 1
        self?.draw()
      }
    }
  }
}
