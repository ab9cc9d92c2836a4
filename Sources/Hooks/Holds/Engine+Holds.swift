import CueEngine

extension Engine {
  /// Whether any view is showing this very store or child. Its relatives have no say.
  package var isOnScreen: Bool { hookSet?.holds.isOnScreen == true }

  /// Whether a pause, here or in an ancestor, keeps `hook` from running.
  func isPausing(_ hook: HookRecord) -> Bool {
    HoldCounts.pauses { kind in sequence(first: self) { $0.parent }.contains { $0.hookSet?.holds.has(kind) == true } }
      && hook.isPausable
  }

  /// Counts holds in or out, and has the hooks follow. None of them handles an element until all have.
  func addHolds(_ difference: Int, of kind: HookHold.Kind) {
    guard !isClosed else { return }
    let set: HookSet = madeHookSet
    let old: HoldCounts = set.holds
    set.holds.add(difference, to: kind)
    let new: HoldCounts = set.holds
    guard new.has(kind) != old.has(kind) else { return }
    transaction {
      if kind == .screen { announce(new.isOnScreen ? "came on screen" : "left the screen") }
      if new.isPaused != old.isPaused { announce(new.isPaused ? "paused its hooks" : "resumed its hooks") }
      for hook in kind == .screen ? hooks : subtree.flatMap(\.hooks) { hook.followHolds() }
    }
  }

  private func announce(_ change: String) {
    if isRecording { record(.lifecycle(change), by: authorOfStore) }
  }
}
