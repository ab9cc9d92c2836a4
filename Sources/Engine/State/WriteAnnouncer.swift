import CueObservation

/// Tells a node's observers, children, ancestors and log of a write, in two steps.
///
/// `announce` only notes whom the write concerns. `commit` follows in the drain, once no write is open, and schedules
/// their notifications.
struct WriteAnnouncer {
  let node: Node

  private var runtime: Runtime { node.runtime }

  @inline(__always)
  func announce(_ write: FieldWrite, by accessor: Accessor) {
    guard node.observers.mayConcern(write.range) else { return }
    let observers: FieldObservers? = node.observers.existing
    if write.stage.hasOldValues {
      if observers?.hasPendingSubscriptions == true { Subscriptions(node: node).update() }
      node.copyInChildren(within: write.range)
    }
    var needsCommit: Bool = false
    if !accessor.isParent {
      if let link = node.attachment?.link {
        // A child is committed ahead of its ancestors, so that the event of a write comes before any news of it.
        if runtime.isRecording || observers != nil || link.idsBeacon != nil {
          runtime.scheduleCommit(of: node, by: accessor)
        }
        while !announceToAncestors(write, by: accessor) {}
      }
      if runtime.isRecording { needsCommit = Recorder(node: node).note(write.stage, by: accessor) }
    }
    if let observers, observers.note(write) {
      if insists(on: write, by: accessor), let keyPath = write.keyPath { observers.insist(on: keyPath) }
      needsCommit = true
    }
    if let family = node.family {
      for link in family.links where link.range.overlaps(write.range) {
        if write.stage.hasOldValues { link.parentWillWrite(write, by: accessor) }
        needsCommit = true
      }
    }
    if needsCommit {
      runtime.scheduleCommit(of: node, by: accessor)
    } else if node.attachment == nil {
      Subscriptions(node: node).updateMask()
    }
  }

  @inline(__always)
  func commit() {
    node.status.awaitsCommit = false
    if let family = node.family {
      for link in family.links { link.reconcile() }
      node.copyInChildren()
      if let link = family.attachment?.link, link.idsBeacon != nil { link.noticeNewID(of: node) }
    }
    if node.pendingRecord != nil { Recorder(node: node).recordWrite() }
    guard let observers = node.observers.existing else { return }
    observers.commit { runtime.schedule($0) }
    if observers.mask != node.observers.observedBytesMask.load(ordering: .relaxed) {
      Subscriptions(node: node).updateMask()
    }
  }

  /// A change in place always tells, and a view must drop an edit that a setter has refused.
  private func insists(on write: FieldWrite, by accessor: Accessor) -> Bool {
    !write.isStored && (write.kind == .inPlace || (accessor.isBinding && write.kind != .throughSetter))
  }

  /// Marks the node stale all the way up, and has the ancestors' observers take note.
  ///
  /// Returns false if it has to be done again: letting new observers in copies the children in, which undoes the marks.
  @inline(never)
  private func announceToAncestors(_ original: FieldWrite, by accessor: Accessor) -> Bool {
    var child: Node = node
    var range: ByteRange = original.range
    while let attachment = child.attachment, let link = attachment.link {
      let parent: Node = link.parent
      range = link.range(ofChilds: range)
      if let observers = parent.observers.existing {
        if Subscriptions(node: parent).update() { return false }
        var write: FieldWrite = original
        write.range = range
        if observers.note(write) { runtime.scheduleCommit(of: parent, by: accessor) }
      }
      if original.stage.isCertain && !attachment.isStale { link.markAsStale(child, attachment) }
      child = parent
    }
    return true
  }
}
