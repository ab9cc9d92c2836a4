import Cue
import CueSupport

/// What handlers, observers and views report to a program's run, from any thread.
final class Ledger: Sendable {
  /// What happened in one step.
  struct Step {
    /// The contents that each observer was given, by the observer's number.
    var heard: [Int: [[Int]]] = [:]
    var toldViews: Set<Int> = []
    var events: [Int] = []
    var foundCancelled: Bool = false
  }

  struct Entries {
    var step: Step = Step()
    /// The handlers that have reached their gates, until those are opened.
    var waiting: [Int] = []
    var issues: [StoreIssue] = []
    /// Whether an observer has sent a `BackgroundStore` an action that a read under way may not see.
    var hasPosted: Bool = false
  }

  private let entries: Locked<Entries> = Locked(Entries())

  var waiting: [Int] { entries.withLock { $0.waiting } }
  var issues: [StoreIssue] { entries.withLock { $0.issues } }

  func write(_ change: (inout Entries) -> Void) {
    entries.withLock(change)
  }

  /// Returns a part of the entries, and leaves `blank` in its place.
  func take<Value>(_ part: WritableKeyPath<Entries, Value>, leaving blank: Value) -> Value {
    entries.withLock { entries in
      defer { entries[keyPath: part] = blank }
      return entries[keyPath: part]
    }
  }
}
