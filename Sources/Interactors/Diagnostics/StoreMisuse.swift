import CueObservation
import CueSupport

/// A use of a store that cannot work. It goes to the store's error handler, and the store goes on.
public struct StoreMisuse: Error, Equatable, CustomStringConvertible {
  /// The cause and the cure.
  public let description: String

  package init(_ description: String) {
    self.description = description
  }

  static let lateHandle: StoreMisuse = StoreMisuse(
    "Its `store` was used after the handler had ended, probably from a stray Task or callback; nothing was changed. "
      + "Await the work in the handler, or move it to an action of its own with `store.start`.")

  static let awaitsOwnIdentifier: StoreMisuse = StoreMisuse(
    "It would wait for ever, because the action that holds its identifier is waiting for it. "
      + "Use `store.start` instead of awaiting the dispatch, or give it another identifier.")

  static let watchOutsideHook: StoreMisuse = StoreMisuse(
    "`store.watch` restarts a hook, and was called in an action. Read the field directly, or call it in `onHook`.")

  static let nothingToDismiss: StoreMisuse = StoreMisuse(
    "`store.dismiss()` was called by a child that its parent cannot remove. "
      + "Hold the child's state in an optional, an IdentifiedList or a ScreenStack, or `emit` an event instead.")

  static func emptyLimit(_ count: Int) -> StoreMisuse {
    StoreMisuse("Its policy is `.limit(\(count))`, under which nothing can run. Use a limit of 1 or more.")
  }

  static func unknownHook(_ hook: some Sendable) -> StoreMisuse {
    StoreMisuse(
      "\(Dump.line(hook)) of type \(type(of: hook)) is not a hook of this store. Pass a case of its interactor's `Hook`."
    )
  }

  static func unknownChild(_ keyPath: AnyKeyPath, action: Any.Type) -> StoreMisuse {
    StoreMisuse(
      "No child at \(keyPath) takes \(action) and this kind of id. "
        + "Declare it in the interactor's `children` with the same key path, and pass an id only for a list or a stack."
    )
  }

  static func runawayObservers(_ names: [String]) -> StoreMisuse {
    StoreMisuse(
      "These kept changing what they observe for \(FeedbackGuard.roundLimit) rounds, so the loop was cut: "
        + "\(names.joined(separator: "; ")). Make each write only when the value is not yet what it wants.")
  }

  static func runawayHook(_ names: [String]) -> StoreMisuse {
    StoreMisuse(
      "These hooks kept changing the fields they listen to for \(FeedbackGuard.roundLimit) rounds, so this one was "
        + "stopped: \(names.joined(separator: ", ")). Make each write only when the value is not yet what it wants.")
  }

  static func overlap(_ keyPath: AnyKeyPath?) -> StoreMisuse {
    StoreMisuse(
      "Cue: overlapping access: \(keyPath.map { "\($0)" } ?? "the state") was used while the same part of the state was "
        + "being changed. Read it into a constant first, as in `let limit = store.items.count; "
        + "store.items.removeAll { $0.rank > limit }`. Inside `update`, `finally` and `post`, use `$0` and not `store`. "
        + "A computed or wrapped property, or one with `didSet`, counts as the whole state.")
  }
}
