/// Why an action or a hook lost the right to write.
package enum CallOffReason: String, Sendable {
  case superseded = "a newer action replaced it"
  case cancelled = "it was cancelled"
  case reset = "the store was reset"
  case released = "its store was released"
  case removed = "its child was removed"
  case conditionEnded = "its condition stopped holding"
  case undone = "its step was undone"
  case stopped = "its hook was stopped or restarted"
}

extension Runtime {
  /// Fences `runs` and the actions they await, then runs their clean-ups, newest first, and frees their places.
  func callOff(_ runs: [Run], reason: CallOffReason, sparing spared: Run? = nil) {
    var doomed: [Run] = []
    var unvisited: [Run] = runs
    while let run = unvisited.popLast() {
      guard run.phase != .over, run.calledOffBecause == nil, spared.map(run.standsFor) != true else { continue }
      run.revoke()
      run.calledOffBecause = reason
      doomed.append(run)
      run.extras?.awaited.forEachMember { if run.isGate || !$0.runsUntilFinished { unvisited.append($0) } }
    }
    guard !doomed.isEmpty else { return }
    if doomed.count > 1 { doomed.sort { $0.serial > $1.serial } }
    outsideWrites { [self] in
      holdingStarts {
        for run in doomed where run.phase == .running { run.node?.givePrivateCopy(to: run) }
        for run in doomed {
          run.runCleanUps(includingCancelOnly: true)
          run.interrupt()
          run.retire(.cancelled)
        }
      }
    }
  }
}

extension Run {
  /// Whether this is `run`, a caller's share in it, or the gate of either.
  fileprivate final func standsFor(_ run: Run) -> Bool {
    if self === run || extras?.leader === run { return true }
    return isGate && extras?.awaited.members.contains { !$0.isGate && $0.standsFor(run) } == true
  }
}
