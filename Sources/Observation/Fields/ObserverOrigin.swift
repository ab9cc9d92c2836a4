/// Who observes, for reports and for telling when a hook feeds itself.
package final class ObserverOrigin: Sendable {
  package let describe: @Sendable () -> String
  /// Wraps each delivery to this observer.
  package let surround: (@Sendable (() -> Void) -> Void)?

  package convenience init(describe: @escaping @Sendable () -> String) {
    self.init(surround: nil, describe: describe)
  }

  package init(surround: (@Sendable (() -> Void) -> Void)?, describe: @escaping @Sendable () -> String) {
    self.describe = describe
    self.surround = surround
  }
}

/// A notification on its way to observers, with the value that it carries already captured.
package struct Delivery {
  package let run: (FeedbackGuard) -> Void

  package init(run: @escaping (FeedbackGuard) -> Void) {
    self.run = run
  }
}
