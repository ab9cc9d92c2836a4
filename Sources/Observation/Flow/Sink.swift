import CueSupport

/// The receiving end of a subscription.
///
/// A source never makes two calls at once or re-entrantly, calls `finish` at most once, and lets go of the sink when
/// `lifetime` ends. Whoever made the lifetime ends it on `finish`.
package struct Sink<Element: Sendable, Failure: Error>: Sendable {
  package let lifetime: Lifetime
  package let send: @Sendable (Element, Ticket) -> Void
  package let finish: @Sendable (Failure?) -> Void

  package init(
    lifetime: Lifetime, send: @escaping @Sendable (Element, Ticket) -> Void,
    finish: @escaping @Sendable (Failure?) -> Void
  ) {
    self.lifetime = lifetime
    self.send = send
    self.finish = finish
  }

  /// A sink that shares this one's lifetime and end, and handles elements its own way.
  func receiving<Input>(_ send: @escaping @Sendable (Input, Ticket) -> Void) -> Sink<Input, Failure> {
    Sink<Input, Failure>(lifetime: lifetime, send: send, finish: finish)
  }
}

/// Travels with an element through the operators, so that its source's bound applies in the consumer's buffer.
package struct Ticket: Sendable {
  package static let lossless: Ticket = Ticket(lane: nil)

  let lane: Lane?
  /// False for an element whose sender waited for room: it neither is refused nor pushes another out.
  var mayOverflow: Bool = true
  var reportDrop: (@Sendable () -> Void)?
  /// Called if the consumer goes without having read the element.
  var giveBack: (@Sendable () -> Void)?
}
