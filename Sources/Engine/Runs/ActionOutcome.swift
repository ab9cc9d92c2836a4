/// How an action ended.
public enum ActionOutcome: Sendable {
  /// Its handler returned.
  case finished
  /// It was called off, or its handler threw a cancellation.
  case cancelled
  /// It never ran: its policy or a middleware refused it, or its sender or its store had gone.
  case dropped
  /// Its handler threw. The store's error handler has the error too.
  case failed(any Error)
}

extension ActionOutcome {
  /// The outcome of a handler that threw `error`.
  @usableFromInline
  package init(_ error: any Error) {
    self = error.isCancellation ? .cancelled : .failed(error)
  }
}

extension ActionOutcome: Equatable {
  /// Two failures are equal if their errors have one type and are equal or, failing `Equatable`, read the same.
  public static func == (lhs: ActionOutcome, rhs: ActionOutcome) -> Bool {
    switch (lhs, rhs) {
    case (.finished, .finished), (.cancelled, .cancelled), (.dropped, .dropped): true
    case (.failed(let lhs), .failed(let rhs)):
      type(of: lhs) == type(of: rhs) && ((lhs as? any Equatable)?.equals(rhs) ?? ("\(lhs)" == "\(rhs)"))
    default: false
    }
  }
}

extension Equatable {
  fileprivate func equals(_ other: Any) -> Bool { self == other as? Self }
}

extension Error {
  /// `URLSession` reports cancellation with an error of its own, which is recognised here without Foundation.
  package var isCancellation: Bool { self is CancellationError || (_domain == "NSURLErrorDomain" && _code == -999) }
}
