import CueObservation

extension Runtime {
  /// Fences `runs` and the actions they await, then runs their clean-ups, newest first, and frees their identifiers.
  ///
  /// Returns false if none of them was left to call off.
  @discardableResult
  func callOff(_ runs: [Run], reason: CallOffReason, sparing spared: Run? = nil) -> Bool {
    guard !runs.isEmpty else { return false }
    if replySenders.hasOpenReplies { announceAnswers() }
    var doomed: [Run] = []
    var unvisited: [Run] = runs
    while let run = unvisited.popLast() {
      guard spared?.isRepresented(by: run) != true, run.state.callOff(reason) else { continue }
      run.signal.revoke()
      doomed.append(run)
      run.waits?.awaited.forEachMember { inner in
        guard inner.waits?.isIndependent != true else { return }
        if run.kind == .middlewareChain || !inner.state.runsUntilFinished { unvisited.append(inner) }
      }
    }
    guard !doomed.isEmpty else { return false }
    if doomed.count > 1 { doomed.sort { $0.serial > $1.serial } }
    outsideWrites { [self] in withActionStartsDeferred { end(doomed) } }
    return true
  }

  private func end(_ doomed: [Run]) {
    for run in doomed where run.state.phase == .running {
      if let node = run.node { Fence(node: node).givePrivateCopy(to: run) }
    }
    for run in doomed {
      run.runCleanUps(includingCancelOnly: true)
      run.task?.cancel()
      run.retire(.cancelled)
    }
  }
}

extension Run {
  /// Passes a waiting caller's cancellation on, from any thread. It fences nothing that has started.
  ///
  /// It goes through the mailbox so that a long chain of awaited actions is not cancelled by recursion.
  final func cancelForCaller() {
    signal.markAsCancelledByCaller()
    runtime.post { [self] in
      switch state.responseToCallersCancellation {
      case .cancelTask: task?.cancel()
      case .callOff: runtime.callOff([self], reason: .cancelled)
      case .nothing: break
      }
    }
  }

  /// Whether `other` is this run, the run that this one shares, or the action that this one's middleware passed on.
  fileprivate final func isRepresented(by other: Run) -> Bool {
    if other === self || other.waits?.leader === self { return true }
    return other.kind == .middlewareChain
      && other.waits?.awaited.members.contains { $0.kind != .middlewareChain && isRepresented(by: $0) } == true
  }
}

extension Run: LoopBrake {
  /// How many waits may fail at once, so that a handler which is on its way out is not held up.
  private static let freeWaits: Int = 100

  final var isEngaged: Bool { !signal.isLive }

  final nonisolated(nonsending) func slowDown() async {
    let excess: Int = signal.remote.failedWaits.add(1, ordering: .relaxed).newValue - Self.freeWaits
    guard excess > 0 else { return }
    let timekeeper: any Timekeeper = runtime.timekeeper
    let pause: Duration = .milliseconds(1 << min(excess - 1, 10))
    await timekeeper.waitForAlarm(at: timekeeper.elapsed + pause)
  }
}
