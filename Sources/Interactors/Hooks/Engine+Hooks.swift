import CueHooks
import CueObservation
import CueSupport

extension Engine {
  final func makeHook(
    _ subject: any Hashable & Sendable, describe: @escaping (isolated MutatingStore<State, Action>) -> HookStream
  ) -> HookRecord {
    // A hook is described only while its node is alive and open.
    HookRecord(subject, node: self) { [unowned self] run in
      MutatingStore(engine: self, run: run).onExecutor(describe)
    }
  }

  /// Starts an action for each element of a source from outside, until `lifetime` ends. A reset leaves it running.
  package final func feed<Source: AsyncSequence & Sendable>(
    from source: Source, during lifetime: Lifetime, site: CallSite,
    as action: @escaping @Sendable (Source.Element) -> Action?
  ) where Source.Element: Sendable {
    let hook: HookRecord = makeHook(Feed(site: site.description)) { store in
      store.dispatching(source, fileID: site.fileID, line: site.line) { lifetime.hasEnded ? nil : action($0) }
    }
    let key: Int = madeExtras.feeds.add(hook)
    runtime.outsideWrites { hook.start() }
    lifetime.onEnd { [weak self] in
      self?.runtime.post { [weak self] in self?.extras?.feeds.remove(key)?.stop(reason: .stopped) }
    }
  }
}

private struct Feed: Hashable, CustomStringConvertible {
  let site: String

  var description: String { "feed at \(site)" }
}

extension Node {
  package final var hooks: [HookRecord] { extras?.hooks ?? [] }

  /// Visits the hooks of this node and its children, none of which handles an element until all are visited.
  package final func forEachHook(_ body: (HookRecord) -> Void) {
    runtime.holdingStarts { subtree.flatMap(\.hooks).forEach(body) }
  }

  /// The record of one of the interactor's hooks. Anything else is reported.
  package final func hook<Hook: Hashable & Sendable>(_ hook: Hook) -> HookRecord? {
    if let record = hooks.first(where: { $0.subject as? Hook == hook }) { return record }
    if !isClosed { runtime.report(StoreMisuse.unknownHook(hook), from: "a request for a hook") }
    return nil
  }

  package final func statuses(of hook: some Hashable & Sendable) -> Flow<HookStatus, Never> {
    self.hook(hook)?.status.flow ?? Flow(elements: [.stopped])
  }

  /// The hooks that are far into a feedback loop.
  final func namesOfFedHooks(including hook: HookRecord) -> [String] {
    hooks.filter { $0 === hook || max($0.nextRound, $0.run?.hookRound ?? 0) >= FeedbackGuard.roundLimit / 2 }
      .map { Dump.line($0.subject) }
  }
}
