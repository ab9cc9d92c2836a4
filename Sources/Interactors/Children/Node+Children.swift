import CueObservation

extension Node {
  final var path: String { extras?.attachment?.path ?? "" }

  package final var root: Node { Array(sequence(first: self) { $0.extras?.attachment?.link?.parent }).last ?? self }

  /// The `Store` that stands for this child.
  package final var front: AnyObject? {
    get { extras?.attachment?.front }
    set { if extras?.attachment?.link != nil { extras?.attachment?.front = newValue } }
  }

  /// Keeps a removed child's unfinished actions within reach of `cancelAll`, `reset` and `workInFlight`.
  final func adoptUnfinishedWork(of child: Node) {
    let busy: [Node] = child.subtree.filter { $0.hasRuns }
    guard !busy.isEmpty else { return }
    child.extras?.departed = []
    let extras: Extras = madeExtras
    if extras.departed.count == extras.departed.capacity { extras.departed.removeAll { $0.node?.hasRuns != true } }
    extras.departed += busy.map(Departed.init)
  }

  /// Copies in the children, within `range`, that have changed.
  final func refresh(_ range: ByteRange) {
    var isStale: Bool = false
    for link in extras?.links ?? [] where !link.staleChildren.isEmpty {
      if link.range.overlaps(range) { link.pull() }
      if !link.staleChildren.isEmpty { isStale = true }
    }
    hasStaleFields = isStale
  }

  /// Marks this child stale all the way up before it is written, and has ancestors' observers take note.
  final func warnAncestors(of written: ByteRange, kind: WriteKind, by accessor: Accessor) {
    var (child, range): (Node, ByteRange) = (self, written)
    while let attachment = child.extras?.attachment, let link = attachment.link {
      let parent: Node = link.parent
      range =
        link.isInline ? ByteRange(start: link.range.start + range.start, count: range.end - range.start) : link.range
      if let observers = parent.observers {
        if observers.hasNews && runtime.openWrites == 0 {
          // Letting them in pulls the children, which undoes the marks made so far.
          parent.admitObservers()
          (child, range) = (self, written)
          continue
        }
        if observers.willWrite(range, kind: kind) { parent.scheduleCommit(by: accessor) }
      }
      if !attachment.isStale {
        attachment.isStale = true
        link.staleChildren.append(child)
        parent.hasStaleFields = true
      }
      child = parent
    }
  }

  /// The child at `keyPath` that takes `action`, if it is there. A child that was never declared is reported.
  ///
  /// With `isTracked`, a view that is reading hears when the answer changes, and a closed node gives closed children.
  package final func child(
    at keyPath: AnyKeyPath, id: (any Hashable)?, action: Any.Type, isTracked: Bool = false,
    where matches: (Node, _ caseName: String?) -> Bool = { _, _ in true }
  ) -> Node? {
    let links: [Link] = extras?.links.filter { $0.keyPath == keyPath && $0.takes(action: action, id: id) } ?? []
    if links.isEmpty && !isClosed {
      runtime.report(StoreMisuse.unknownChild(keyPath, action: action), from: "a request for a child")
    }
    for link in links {
      let wantsRemnant: Bool = isClosed && isTracked
      guard let child = wantsRemnant ? link.remnant(id: id) : link.child(id: id),
        let attachment = child.extras?.attachment, attachment.link != nil || wantsRemnant,
        matches(child, attachment.caseName)
      else { continue }
      if isTracked { Beacon.access(&attachment.presence) }
      return child
    }
    for link in links where isTracked { Beacon.access(&link.appearance) }
    return nil
  }

  /// Has a view hear when the ids of a collection of children change. Returns false if it holds no children.
  package final func trackStructure(of keyPath: AnyKeyPath) -> Bool {
    guard let link = extras?.links.first(where: { $0.keyPath == keyPath }) else { return false }
    Beacon.access(&link.structure)
    return true
  }

  /// Asks the parent to remove this child.
  package final func dismiss(reportingAs source: @escaping () -> String) {
    runtime.outsideWrites { [self] in
      guard let link = extras?.attachment?.link, !link.dismiss(self) else { return }
      runtime.report(StoreMisuse.nothingToDismiss, from: source())
    }
  }
}
