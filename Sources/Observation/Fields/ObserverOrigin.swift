/// Who observes, for reports and for telling when a hook feeds itself.
package final class ObserverOrigin: Sendable {
  package let describe: @Sendable () -> String
  /// Wraps each delivery to this observer.
  package let surround: (@Sendable (() -> Void) -> Void)?
  /// Whether it keeps a copy of the value, and so must hear of an assignment that `==` takes for a repeat.
  let hearsEqualValues: Bool

  package convenience init(hearsEqualValues: Bool = false, describe: @escaping @Sendable () -> String) {
    self.init(surround: nil, hearsEqualValues: hearsEqualValues, describe: describe)
  }

  package init(
    surround: (@Sendable (() -> Void) -> Void)?, hearsEqualValues: Bool = false,
    describe: @escaping @Sendable () -> String
  ) {
    self.describe = describe
    self.surround = surround
    self.hearsEqualValues = hearsEqualValues
  }
}

/// A notification on its way to observers, with the value that it carries already captured.
package struct Delivery {
  package let run: (FeedbackGuard) -> Void

  package init(run: @escaping (FeedbackGuard) -> Void) {
    self.run = run
  }
}
