/// Brings a node and its relatives into agreement after writes, inside the commit and before any value is captured.
///
/// Each step is itself a write to a parent or a child, which has that node settled in its turn.
struct Settlement {
  let node: Node

  func run() {
    guard let family = node.family else { return }
    guard settleChildren(of: family), let attachment = family.attachment else { return }
    attachment.link?.noticeNewID(of: node, attachment)
    // A setter on the child's field must find the shared fields in agreement, and may itself change either side.
    if let link = attachment.link, link.hasWritesToAnnounce, attachment.shares.contains(where: { $0.due != .nothing }) {
      for share in attachment.shares { share.restoreAfterReset() }
      guard settleChildren(of: family) else { return }
      Settlement(node: link.parent).run()
    }
    Share.settle(attachment.shares)
  }

  /// Returns false if it has written the node, which is then settled again.
  @inline(__always)
  private func settleChildren(of family: Family) -> Bool {
    for link in family.links where link.hasWritesToAnnounce { link.copyInStaleChildren() }
    for link in family.links { link.reconcile() }
    guard family.hasSharedFields else { return true }
    for share in family.attachment?.shares ?? [] where share.takeMove() {
      for link in family.links { link.sharedFields?.cutOffDeparted(from: share.rule.childRange) }
    }
    for link in family.links { link.sharedFields?.handUpEdits() }
    // A child must not be written while the parent has a newer state for it.
    guard family.links.allSatisfy(\.isReconciled) else { return false }
    for link in family.links { link.sharedFields?.handDown(to: link.liveChildren, from: node) }
    return true
  }
}
