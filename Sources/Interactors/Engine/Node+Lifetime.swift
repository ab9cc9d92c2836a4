import CueObservation
import CueSupport

extension Node {
  /// Calls off every action of this store and its children, other than `spared`.
  package final func cancelAll(sparing spared: Run?) {
    runtime.callOff(subtree.flatMap(\.runs), reason: .cancelled, sparing: spared)
  }

  /// Calls off the action that events know by `id`, if it is still in flight.
  package final func callOffAction(id: Int) {
    runtime.callOff(root.subtree.flatMap(\.runs).filter { $0.serial == id }, reason: .undone)
  }

  /// Ends the life of the root store. It may be called from any thread.
  package final func release() {
    if !runtime.isReleased.exchange(true, ordering: .relaxed) { runtime.post { self.shutDown() } }
  }

  /// Ends the life of the root store, on its executor.
  package final func shutDown() {
    runtime.isReleased.store(true, ordering: .relaxed)
    close(reason: .released)
    runtime.removeListeners()
  }

  /// Calls off all that does not run until finished, here and in the children, and ends the publishers.
  final func close(reason: CallOffReason) {
    guard !isClosed else { return }
    isClosed = true
    runtime.holdingStarts {
      if extras?.links.isEmpty == false {
        // What the children wrote, in their clean-ups too, may yet be saved, or read by an action that outlives this.
        runtime.callOff(subtree.flatMap(\.runs).filter { !$0.isSheltered }, reason: reason)
        if hasStaleFields { refresh(whole) }
      }
      for link in extras?.links ?? [] { link.removeChildren(reason: reason) }
      for hook in allHooks { hook.stop(reason: reason) }
      runtime.callOff(runs.filter { !$0.isSheltered }, reason: reason)
      for hook in extras?.hooks ?? [] { hook.status.finish() }
      extras?.hooks = []
      extras?.feeds = Roster()
      admitObservers()
      makeObservers().finish(deliver: runtime.schedule)
      runtime.schedule(Delivery { [events = makeEvents()] _ in events.finish() })
    }
  }

  /// The first half of a reset: nothing is left running but `spared`, and only children in plain fields are left.
  /// Returns the hooks to start again once the state is replaced.
  final func clearForReset(sparing spared: Run?) -> [HookRecord] {
    let hooks: [HookRecord] = subtree.flatMap { $0.extras?.hooks ?? [] }.filter { $0.status.value != .stopped }
    for hook in hooks { hook.suspend(reason: .reset, sparing: spared) }
    // The reset may come from an observer of a clean-up, with other runs' clean-ups still to come.
    for run in subtree.flatMap(\.runs) where run.calledOffBecause != nil { run.runCleanUps(includingCancelOnly: true) }
    // An observer of a clean-up may dispatch with old data, so this goes on until nothing new turns up.
    while true {
      let doomed: [Run] = subtree.flatMap(\.runs).filter { $0.calledOffBecause == nil }
      runtime.callOff(doomed, reason: .reset, sparing: spared)
      guard doomed.contains(where: { $0.calledOffBecause != nil }) else { break }
    }
    for node in subtree {
      for link in node.extras?.links ?? [] { link.prepareForReset() }
      node.madeEvents.load()?.forgetUnheard()
    }
    return hooks
  }

  /// Inside an observer, other observers hear of the writes in `body` only later, when the state has been replaced. What
  /// they dispatch then carries old data, and is called off.
  final func fencingObservers<Result>(of body: () -> Result) -> Result {
    guard runtime.isDelivering else { return body() }
    var lastSpared: Int = 0
    runtime.schedule(Delivery { [runtime] _ in lastSpared = runtime.lastSerial })
    let result: Result = body()
    runtime.schedule(
      Delivery { [self] _ in runtime.callOff(subtree.flatMap(\.runs).filter { $0.serial > lastSpared }, reason: .reset)
      })
    return result
  }

  private final var allHooks: [HookRecord] { extras.map { $0.hooks + $0.feeds.members } ?? [] }
}
