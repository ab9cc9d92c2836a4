import CueSupport

/// A stream of events that cannot fail: each consumer gets each element sent after it subscribed.
///
/// ```swift
/// let messages = Broadcast<String>()
/// var iterator = messages.makeAsyncIterator()
/// messages.send("hello")
/// ```
public typealias Broadcast<Element: Sendable> = FailableBroadcast<Element, Never>

/// A ``Broadcast`` that can end with an error.
///
/// Send from any thread; all consumers see one order. Releasing it finishes it.
public final class FailableBroadcast<Element: Sendable, Failure: Error>: FlowSource {
  private let hub: Hub<Element, Failure>

  /// Makes a broadcast that loses nothing, however far behind a consumer is.
  public init() {
    hub = Hub(current: nil, buffering: .lossless, onDrop: nil)
  }

  /// Makes a broadcast with a bound for each consumer. `onDrop` gets each element that a consumer will not see.
  public init(buffering: Buffering, onDrop: @escaping @Sendable (Element) -> Void) {
    hub = Hub(current: nil, buffering: buffering, onDrop: onDrop)
  }

  /// Makes a broadcast that keeps its latest `count` elements for subscribers that ask for them.
  package init(keepingLatest count: Int) {
    hub = Hub(current: nil, buffering: .lossless, onDrop: nil, keptCount: count)
  }

  deinit {
    hub.finish(nil)
  }

  /// The elements, without the means to send them.
  public var flow: Flow<Element, Failure> { Flow { self.hub.subscribe($0) } }

  @Sendable package func forgetKept() {
    hub.forgetKept()
  }

  package func flow(includingKept: Bool) -> Flow<Element, Failure> {
    Flow { self.hub.subscribe($0, includingKept: includingKept) }
  }

  /// How many consumers are subscribed now.
  public var subscriberCount: Int { hub.subscriberCount }

  /// Subscribes, and returns the iterator that holds the subscription.
  public func makeAsyncIterator() -> Flow<Element, Failure>.Iterator { flow.makeAsyncIterator() }

  /// Sends an element to the current consumers, without waiting for any. It does nothing once finished.
  public func send(_ element: Element) {
    hub.send { _ in element }
  }

  /// Waits until every consumer has room, then sends, so that nothing is dropped for this element.
  ///
  /// In a lossless broadcast a consumer has room when it has taken all earlier elements. One behind a `buffer` has that
  /// buffer's rule instead, and may drop it.
  /// - Throws: `CancellationError`, with nothing sent, if the task is cancelled.
  public nonisolated(nonsending) func sendWhenReady(_ element: Element) async throws {
    await hub.waitForRoom(isolation: #isolation)
    try await Task.yieldAndThrowIfCancelled()
    hub.send(mayOverflow: false) { _ in element }
  }

  /// Ends the stream, with an error or without, after the elements already sent. Later subscribers end at once.
  public func finish(throwing failure: Failure? = nil) {
    hub.finish(failure)
  }
}
