import CueObservation

/// A node's place in its tree. Confined to the store's executor.
final class Family {
  private struct Departed {
    weak var node: Node?
  }

  @exclusivity(unchecked) var links: [Link] = []
  /// `nil` for a root.
  @exclusivity(unchecked) var attachment: Attachment?
  /// Removed children whose actions run until finished. Those actions keep them alive.
  private var departed: [Departed] = []

  /// The live children, and the removed ones that are still at work.
  var children: [Node] { links.flatMap(\.liveChildren) + departed.compactMap(\.node) }

  /// Keeps a removed child's unfinished actions within reach of `cancelAll`, `reset` and `workInFlight`.
  func adoptUnfinishedWork(of child: Node) {
    let busy: [Node] = child.subtree.filter { !$0.runs.isEmpty }
    guard !busy.isEmpty else { return }
    child.family?.departed = []
    if departed.count == departed.capacity { departed.removeAll { $0.node?.runs.isEmpty != false } }
    departed += busy.map(Departed.init)
  }
}

// Walking the tree.
extension Node {
  var madeFamily: Family {
    if let family { return family }
    let made: Family = Family()
    family = made
    return made
  }

  var links: [Link] { family?.links ?? [] }
  var attachment: Attachment? { family?.attachment }
  var root: Node { Array(sequence(first: self) { $0.attachment?.link?.parent }).last ?? self }

  /// This node and its ``Family/children`` at any depth, parents first.
  var subtree: [Node] {
    var nodes: [Node] = [self]
    var visited: Int = 0
    while visited < nodes.count {
      nodes += nodes[visited].family?.children ?? []
      visited += 1
    }
    return nodes
  }

  var runsInSubtree: [Run] { subtree.flatMap { $0.runs.all } }

  /// Brings the fields within `range`, or all of them, up to date with the children that have changed.
  @inline(__always)
  func copyInChildren(within range: ByteRange? = nil) {
    guard status.hasStaleFields else { return }
    for link in links where link.hasStaleChildren && range?.overlaps(link.range) ?? true { link.copyInStaleChildren() }
    status.hasStaleFields = links.contains(where: \.hasStaleChildren)
  }
}
