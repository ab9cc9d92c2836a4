import CueEngine
import CueSupport

/// Logs what stores do: each action, hook firing, outcome and error, and each write as a diff that names its author.
///
/// ```swift
/// DebugStore.enableLogging()
/// ```
public enum DebugStore {
  private struct Settings {
    var filter: LogFilter?
    var sink: (@Sendable (String) -> Void)?
  }

  /// The only process-wide state in Cue.
  private static let settings: Locked<Settings> = Locked(Settings())

  /// Where each entry goes. It is called on the store's executor, outside any write, and may dispatch.
  ///
  /// The default writes to standard error, in colour if that is a terminal and `NO_COLOR` is not set.
  public static var print: @Sendable (String) -> Void {
    get { settings.withLock { $0.sink } ?? printToStandardError }
    set { settings.withLock { $0.sink = newValue } }
  }

  /// Logs every store that is made from now on.
  public static func enableLogging(_ filter: LogFilter = LogFilter()) {
    settings.withLock { $0.filter = filter }
  }

  /// Stops the logging that ``enableLogging(_:)`` began.
  public static func disableLogging() {
    settings.withLock { $0.filter = nil }
  }

  static func attachIfEnabled(to engine: Engine, of state: Any.Type) {
    guard settings.withLock({ $0.filter != nil }) else { return }
    let lifetime: Lifetime = Lifetime()
    engine.listen(during: lifetime) { event in
      guard let filter = settings.withLock({ $0.filter }) else { return lifetime.end() }
      if filter.includes(event) { print(entry(for: event, in: state)) }
    }
  }

  static func log(
    _ engine: Engine, of state: Any.Type, during lifetime: Lifetime, filter: LogFilter, to sink: ((String) -> Void)?
  ) {
    engine.listen(during: lifetime) { if filter.includes($0) { (sink ?? print)(entry(for: $0, in: state)) } }
  }

  static func colored(_ entry: String) -> String {
    entry.split(separator: "\n").map { line in
      line.hasPrefix("-")
        ? "\u{1B}[31m\(line)\u{1B}[0m" : line.hasPrefix("+") ? "\u{1B}[32m\(line)\u{1B}[0m" : "\(line)"
    }.joined(separator: "\n")
  }

  private static func entry(for event: StoreEvent, in state: Any.Type) -> String { "[\(state)] \(event)" }

  @Sendable private static func printToStandardError(_ entry: String) {
    Platform.printError(Platform.standardErrorTakesColor ? colored(entry) : entry)
  }
}

/// Which events a log shows.
///
/// ```swift
/// LogFilter(.all.subtracting(.write)) { $0.author.action as? TimerAction != .tick }
/// ```
public struct LogFilter: Sendable {
  private let kinds: StoreEvent.Kind
  private let isIncluded: @Sendable (StoreEvent) -> Bool

  /// Shows the events of `kinds` that satisfy `isIncluded`.
  public init(
    _ kinds: StoreEvent.Kind = .all, where isIncluded: @escaping @Sendable (StoreEvent) -> Bool = { _ in true }
  ) {
    self.kinds = kinds
    self.isIncluded = isIncluded
  }

  func includes(_ event: StoreEvent) -> Bool { kinds.contains(event.kind) && isIncluded(event) }
}
