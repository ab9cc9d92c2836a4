import Cue
import CueSupport

/// A step that each command, or each event, passes through in order: `BusMiddleware<any Command>` or
/// `BusMiddleware<any BusEvent>`.
public struct BusMiddleware<Message: Sendable>: Sendable {
  /// What becomes of a message.
  public enum Verdict {
    /// It goes on to the next step.
    case pass
    /// Another takes its place, and starts at the first step. At most 16 replacements may follow one another.
    case replace(Message)
    /// It goes no further.
    case drop
  }

  private static var replacementLimit: Int { 16 }

  private let judge: @Sendable (Message) throws -> Verdict

  /// Makes a step. An error that it throws stops the message.
  public init(_ judge: @escaping @Sendable (Message) throws -> Verdict) {
    self.judge = judge
  }

  /// Writes a line for each message, to `output` or else to `DebugStore.print`. Secrets are left out.
  public static func logging(to output: (@Sendable (String) -> Void)? = nil) -> BusMiddleware {
    BusMiddleware { message in
      (output ?? DebugStore.print)(Dump.line(message))
      return .pass
    }
  }

  /// What comes out of the chain, or `nil` if a step dropped it.
  static func run(_ chain: [BusMiddleware], on first: Message) throws -> Message? {
    var message: Message = first
    restart: for _ in 0...replacementLimit {
      for step in chain {
        switch try step.judge(message) {
        case .pass: continue
        case .drop: return nil
        case .replace(let replacement):
          message = replacement
          continue restart
        }
      }
      return message
    }
    throw CommandBusError(
      description: "Middleware replaced \(Dump.line(first)) more than \(replacementLimit) times in a row. "
        + "A replacement starts the chain again, so have the middleware pass what it has already replaced.")
  }
}

extension BusMiddleware where Message == any BusEvent {
  /// Tells `report` of each command that fails, and passes the event on.
  public static func reportingFailures(to report: @escaping @Sendable (any Command, any Error) -> Void) -> BusMiddleware
  {
    BusMiddleware { event in
      if let (command, error) = (event as? any MayBeFailure)?.failure { report(command, error) }
      return .pass
    }
  }
}

private protocol MayBeFailure {
  var failure: (any Command, any Error)? { get }
}

extension CommandEvent: MayBeFailure {
  fileprivate var failure: (any Command, any Error)? {
    if case .failed(let error) = phase { (command, error) } else { nil }
  }
}
