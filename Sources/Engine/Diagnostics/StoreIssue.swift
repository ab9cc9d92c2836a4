import CueSupport

/// An error that reached a store's error handler.
public struct StoreIssue: Sendable, CustomStringConvertible {
  /// What a handler or a hook's source threw, or a ``StoreMisuse``.
  public let error: any Error
  /// The action or hook that it came from, in words.
  public let source: String

  /// One line that names the source and the error.
  public var description: String { "\(source): \(Dump.describe(error))" }
}
