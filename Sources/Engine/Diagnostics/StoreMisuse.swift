import CueObservation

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
      + "Use `store.start` without awaiting its `outcome`, or give it another identifier.")

  static let nothingToDismiss: StoreMisuse = StoreMisuse(
    "`store.dismiss()` was called by a child that its parent cannot remove. "
      + "Hold the child's state in an optional, an IdentifiedList or a ScreenStack, or `emit` an event instead.")

  static func emptyLimit(_ count: Int) -> StoreMisuse {
    StoreMisuse("Its policy is `.limit(\(count))`, under which nothing can run. Use a limit of 1 or more.")
  }

  static func unknownChild(_ keyPath: AnyKeyPath, action: Any.Type) -> StoreMisuse {
    StoreMisuse(
      "No child at \(keyPath) takes \(action) and this kind of id. "
        + "Declare it in the interactor's `children` with the same key path, and pass an id only for a list or a stack."
    )
  }

  static func unmatchableCase(_ keyPath: AnyKeyPath) -> StoreMisuse {
    StoreMisuse(
      "The `case:` of the child at \(keyPath) cannot be recognised, so the child never comes to life. Pass an enum's case, "
        + "or a closure that only wraps the child's state in cases and gives the same value each time.")
  }

  static let writeForAnotherRow: StoreMisuse = StoreMisuse(
    "Its write to a shared field was dropped, because it has been removed and its parent now shows another row. Emit an "
      + "event with the row's id instead, or make a new child for each row.")

  static func unsettledShare(_ type: Any.Type) -> StoreMisuse {
    StoreMisuse(
      "Its shared \(type) never settles, because a setter or `didSet` changes it each time that it is handed over. "
        + "Have those on both sides leave a value that they have set as it is.")
  }

  static func runawayObservers(_ names: [String]) -> StoreMisuse {
    StoreMisuse(
      "These kept changing what they observe for \(FeedbackGuard.roundLimit) rounds, so the loop was cut: "
        + "\(names.joined(separator: "; ")). Make each write only when the value is not yet what it wants.")
  }

  static func overlap(_ keyPath: AnyKeyPath?) -> StoreMisuse {
    StoreMisuse(
      "Cue: overlapping access: \(name(of: keyPath)) was used through the store inside `update`, `finally`, `post` or a "
        + "setter, which was changing the state. Use the closure's argument, `$0`, or read the value into a constant first."
    )
  }

  static func overtakenWrite(_ keyPath: AnyKeyPath?) -> StoreMisuse {
    StoreMisuse(
      "Its change to \(name(of: keyPath)) was dropped, because the same value was written while the change was waiting "
        + "for its right side. \(awaitFirst)")
  }

  static func cannotBeFenced(_ keyPath: AnyKeyPath?) -> StoreMisuse {
    StoreMisuse(
      "Its change to \(name(of: keyPath)) waited while it was inside a dictionary or an object in a long array, where it "
        + "cannot be fenced. \(awaitFirst)")
  }

  private static let awaitFirst: String =
    "Await first and write afterwards, as in `let text = await load(); store.draft?.text = text`."

  private static func name(of keyPath: AnyKeyPath?) -> String { keyPath.map { "\($0)" } ?? "the state" }
}
