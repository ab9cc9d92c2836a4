/// How long a hook waits before each new attempt: exponential back-off with jitter, on the store's clock.
///
/// The count of failures starts over when the source delivers an element.
public struct RetryPolicy: Sendable, Hashable {
  private let initialDelay: Duration
  private let multiplier: Double
  private let maximumDelay: Duration
  private let jitter: Double
  private let maximumRetries: Int?

  /// Makes a policy.
  /// - Parameters:
  ///   - initialDelay: The wait after the first failure. It is at least a millisecond.
  ///   - multiplier: How much longer each further wait is. It is at least 1.
  ///   - maximumDelay: The longest wait.
  ///   - jitter: The share of a wait, from 0 to 1, that may be cut off at random.
  ///   - maximumRetries: How many retries in a row to make before failing for good; `nil` for no limit.
  public init(
    initialDelay: Duration = .milliseconds(500), multiplier: Double = 2, maximumDelay: Duration = .seconds(30),
    jitter: Double = 0.5, maximumRetries: Int? = nil
  ) {
    self.initialDelay = max(initialDelay, .milliseconds(1))
    self.multiplier = multiplier >= 1 ? multiplier : 1
    self.maximumDelay = max(maximumDelay, .milliseconds(1))
    self.jitter = jitter >= 0 ? min(jitter, 1) : 0
    self.maximumRetries = maximumRetries
  }

  /// The wait before retry number `attempt`, counted from 1; `nil` to give up. `random` lies in `0..<1`.
  package func delay(beforeAttempt attempt: Int, random: Double) -> Duration? {
    guard attempt <= maximumRetries ?? .max else { return nil }
    var delay: Duration = min(initialDelay, maximumDelay)
    for _ in 1..<attempt where multiplier > 1 {
      guard maximumDelay / delay > multiplier else { return maximumDelay * (1 - jitter * random) }
      delay = delay * multiplier
    }
    return delay * (1 - jitter * random)
  }
}
