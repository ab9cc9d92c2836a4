import CueObservation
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

extension Runtime {
  /// Hands an error to the error handler, in order with notifications and never in the middle of a write.
  package func report(_ error: any Error, from source: String) {
    let issue: StoreIssue = StoreIssue(error: error, source: source)
    if isRecording { record(.issue(issue), by: StoreEvent.Author(role: .store, label: source)) }
    let origin: ObserverOrigin = ObserverOrigin(describe: { "the error handler" })
    schedule(
      Delivery { [onError] feedback in
        feedback.call(origin) { onError?(issue) ?? Platform.printError("Cue: \(issue)") }
      })
    catchUp()
  }
}
