import Cue

extension ActionTask {
  /// The outcome, or `nil` if the action has yet to end.
  @MainActor var outcomeSoFar: ActionOutcome? {
    get async { hasEnded ? await outcome : nil }
  }
}
