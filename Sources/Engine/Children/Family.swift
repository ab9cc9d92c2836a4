import CueObservation
import CueSupport

/// A node's place in its tree. Confined to the store's executor.
final class Family {
  @exclusivity(unchecked) private(set) var links: [Link] = []
  /// Whether any of the links has.
  @exclusivity(unchecked) private(set) var hasSharedFields: Bool = false
  /// `nil` for a root.
  @exclusivity(unchecked) var attachment: Attachment?
  /// Removed children whose actions run until finished. Those actions keep them alive.
  private var departed: WeakList<Node> = WeakList()

  /// The live children, and the removed ones that are still at work.
  var children: [Node] { links.flatMap(\.liveChildren) + departed.elements }

  func declare(_ declarations: [ChildDeclaration], of parent: Node) {
    links = declarations.indices.map { position in
      let range: ByteRange = declarations[position].field.range
      let others: [Int] = declarations.indices.filter { $0 != position && declarations[$0].field.range.overlaps(range) }
      return Link(declarations[position], parent: parent, overlapping: others)
    }
    hasSharedFields = declarations.contains(where: \.hasSharedFields)
  }

  /// Whether these bytes of the node's state hold a child, or a field that is shared in either direction.
  func hasChildOrSharedField(in range: ByteRange) -> Bool {
    attachment?.shares.contains { $0.rule.childRange.overlaps(range) } == true
      || links.contains { link in
        link.range.overlaps(range) || link.declaration.sharingRules.contains { $0.parentRange.overlaps(range) }
      }
  }

  /// Notes for the shared fields, on either side of this node, that a descendant has written these bytes.
  /// Returns whether they concern any.
  func noteDescendantsWrite(_ write: FieldWrite) -> Bool {
    let isShared: Bool =
      hasSharedFields && links.reduce(false) { $1.sharedFields?.noteChildsWrite(to: write.range) == true || $0 }
    guard let attachment, !attachment.shares.isEmpty else { return isShared }
    return attachment.noteForShares(write, by: .store(.sharing)) || isShared
  }

  /// Keeps a removed child's unfinished actions within reach of `cancelAll`, `reset` and `workInFlight`.
  /// Returns whether it has any.
  func adoptUnfinishedWork(of child: Node) -> Bool {
    guard !child.runs.isEmpty || !child.links.isEmpty else { return false }
    let busy: [Node] = child.subtree.filter { !$0.runs.isEmpty }
    guard !busy.isEmpty else { return false }
    child.family?.departed = WeakList()
    for node in busy { departed.append(node) { !$0.runs.isEmpty } }
    return true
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
