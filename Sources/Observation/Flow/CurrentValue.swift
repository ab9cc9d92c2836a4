/// A value that any thread can read, set and follow: each consumer gets the current value, then each later one.
///
/// ```swift
/// let isOnline = CurrentValue(false)
/// isOnline.send(true)
/// ```
public typealias CurrentValue<Element: Sendable> = FailableCurrentValue<Element, Never>

/// A ``CurrentValue`` that can end with an error. Releasing it finishes it.
public final class FailableCurrentValue<Element: Sendable, Failure: Error>: FlowSource {
  private let hub: Hub<Element, Failure>

  /// Makes a current value. `onDrop` gets each value that a consumer skips because of `buffering`.
  public init(_ value: Element, buffering: Buffering = .state, onDrop: (@Sendable (Element) -> Void)? = nil) {
    hub = Hub(current: .some(value), buffering: buffering, onDrop: onDrop)
  }

  deinit {
    hub.finish(nil)
  }

  /// The latest value.
  public var value: Element {
    guard let current = hub.current else { preconditionFailure("A replaying hub always holds an element.") }
    return current
  }

  /// The values, without the means to send them.
  public var flow: Flow<Element, Failure> { Flow { self.hub.subscribe($0) } }

  /// How many consumers are subscribed now.
  public var subscriberCount: Int { hub.subscriberCount }

  /// Subscribes, and returns the iterator that holds the subscription.
  public func makeAsyncIterator() -> Flow<Element, Failure>.Iterator { flow.makeAsyncIterator() }

  /// Replaces the value and sends it. It does nothing once finished.
  public func send(_ value: Element) {
    // The old value is released after the lock is, since its deinit may come back here.
    var old: Element?
    hub.send { current in
      old = exchange(&current, with: .some(value))
      return .some(value)
    }
    withExtendedLifetime(old) {}
  }

  /// Ends the stream, with an error or without. ``value`` stays readable; later subscribers end at once.
  public func finish(throwing failure: Failure? = nil) {
    hub.finish(failure)
  }
}
