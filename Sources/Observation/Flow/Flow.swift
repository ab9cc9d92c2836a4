/// An asynchronous sequence that has Cue's operators: a ``Flow``, a ``Broadcast`` or a ``CurrentValue``.
///
/// Each iterator is a subscription of its own. It begins when the iterator is made, not at the first `next()`, and
/// ends when the iterator is released or its task is cancelled.
public protocol FlowSource<Element, Failure>: AsyncSequence, Sendable where Element: Sendable {
  /// The elements, without the means to send them.
  var flow: Flow<Element, Failure> { get }
}

/// A recipe for a stream of elements, which any number of consumers can subscribe to.
///
/// Operators run synchronously on the sender's thread, so they see elements when and in the order they were sent. The
/// results wait in a buffer for each consumer.
///
/// ```swift
/// for await query in queries.debounce(for: .milliseconds(300)).removeDuplicates() { search(query) }
/// ```
public struct Flow<Element: Sendable, Failure: Error>: FlowSource {
  package let subscribe: @Sendable (Sink<Element, Failure>) -> Void

  package init(subscribe: @escaping @Sendable (Sink<Element, Failure>) -> Void) {
    self.subscribe = subscribe
  }

  /// This flow.
  public var flow: Flow { self }

  /// Subscribes, and returns the iterator that holds the subscription.
  public func makeAsyncIterator() -> Iterator { Iterator(self) }

  /// One consumer's subscription.
  public struct Iterator: AsyncIteratorProtocol, Sendable {
    package let subscription: Inbox
    private let owner: InboxOwner

    init(_ flow: Flow) {
      subscription = Inbox()
      owner = InboxOwner(subscription)
      flow.subscribe(subscription.makeSink())
    }

    /// The next element, or `nil` once the flow has finished or the task is cancelled.
    public mutating func next(isolation actor: isolated (any Actor)?) async throws(Failure) -> Element? {
      // The inbox is fed only by this flow's sink, so both casts hold.
      do {
        guard let element = try await subscription.next(isolation: actor) else { return nil }
        return .some(element as! Element)
      } catch {
        throw error as! Failure
      }
    }

    /// The next element, or `nil` once the flow has finished or the task is cancelled.
    public mutating func next() async throws(Failure) -> Element? {
      try await next(isolation: nil)
    }
  }
}

/// Cancels an inbox when the last copy of its iterator goes.
private final class InboxOwner: Sendable {
  private let inbox: Inbox

  init(_ inbox: Inbox) {
    self.inbox = inbox
  }

  deinit {
    inbox.cancel()
  }
}

/// Lets a hook watch and end the subscription behind an iterator that a task is using.
package protocol SubscribedIterator {
  var subscription: Inbox { get }
}

extension Flow.Iterator: SubscribedIterator {}
