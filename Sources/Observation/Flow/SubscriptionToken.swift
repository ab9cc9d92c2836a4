import CueSupport

/// Keeps a subscription alive. Cancelling or releasing the token ends it.
public final class SubscriptionToken: Sendable {
  private let lifetime: Lifetime

  package init(_ lifetime: Lifetime) {
    self.lifetime = lifetime
  }

  /// One token for several, which ends them together.
  public convenience init(_ tokens: [SubscriptionToken]) {
    self.init(Lifetime())
    lifetime.onEnd { for token in tokens { token.cancel() } }
  }

  deinit {
    lifetime.end()
  }

  /// Ends the subscription. Safe from any thread, and more than once.
  public func cancel() {
    lifetime.end()
  }
}
