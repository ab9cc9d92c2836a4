import CueEngine
import CueObservation
import CueSupport

/// The hooks of one store or child. Confined to the store's executor.
final class HookSet: LongRunningWork {
  /// The interactor's.
  var declared: [HookRecord] = []
  /// Those that feed the store from outside. A reset or a pause leaves them running.
  var feeds: Roster<HookRecord> = Roster()
  var holds: HoldCounts = HoldCounts()

  func suspendForReset(sparing spared: RunToken?) {
    for hook in declared { hook.suspendForReset(sparing: spared) }
  }

  func resumeAfterReset() {
    for hook in declared where hook.life.isSuspended { hook.start() }
  }

  func close(reason: CallOffReason) {
    for hook in declared + feeds.members { hook.stop(reason: reason) }
    for hook in declared { hook.status.finish() }
    // The test for errors may hold a handle, and so the store.
    for hook in declared { hook.retry = nil }
  }
}

extension Engine {
  /// The interactor's hooks.
  package var hooks: [HookRecord] { hookSet?.declared ?? [] }

  var hookSet: HookSet? { longRunningWork as? HookSet }

  /// Makes `hooks` the interactor's. They are known to `beforeStarting`, and subscribed when that has returned.
  package func declareHooks(_ hooks: [HookRecord], beforeStarting: () -> Void) {
    transaction {
      if !hooks.isEmpty { madeHookSet.declared = hooks }
      beforeStarting()
      if !hooks.isEmpty { whenSettled { for hook in hooks { hook.start() } } }
    }
  }

  /// Runs a hook that is not the interactor's, until `lifetime` ends.
  package func addFeed(_ hook: HookRecord, during lifetime: Lifetime) {
    guard !isClosed else { return }
    hook.isPausable = false
    let key: Int = madeHookSet.feeds.add(hook)
    outsideWrites { hook.start() }
    lifetime.onEnd { [owner = WeakEngine(self)] in
      owner.engine?.post { owner.engine?.hookSet?.feeds.remove(key)?.stop() }
    }
  }

  /// Visits the hooks of this store and its children, none of which handles an element until all are visited.
  package func forEachHook(_ body: (HookRecord) -> Void) {
    transaction(readingMail: true) { subtree.flatMap(\.hooks).forEach(body) }
  }

  /// The record of one of the interactor's hooks. Anything else is reported.
  package func hook<Hook: Hashable>(_ hook: Hook) -> HookRecord? {
    if let record = hooks.first(where: { $0.subject as? Hook == hook }) { return record }
    if !isClosed { report(StoreMisuse.unknownHook(hook), from: "a request for a hook") }
    return nil
  }

  package func statuses(of hook: some Hashable) -> Flow<HookStatus, Never> {
    self.hook(hook)?.status.flow ?? Flow(elements: [.stopped])
  }

  /// The hooks that are far into a feedback loop.
  func namesOfFedHooks(including hook: HookRecord) -> [String] {
    hooks.filter { $0 === hook || max($0.nextRound, $0.currentRun?.feedbackRound ?? 0) >= FeedbackGuard.roundLimit / 2 }
      .map { Dump.line($0.subject) }
  }

  var madeHookSet: HookSet {
    let hooks: HookSet = hookSet ?? HookSet()
    longRunningWork = hooks
    return hooks
  }
}
