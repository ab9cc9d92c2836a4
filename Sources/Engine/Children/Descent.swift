import CueSupport

/// The way down from one node to another, for use on copies of the upper one's state.
///
/// It also leads to a child that has been removed and is still at work, since that goes on sharing its fields.
struct Descent {
  typealias Step = (link: Link, attachment: Attachment, child: Node)

  private(set) var steps: ArraySlice<Step> = []

  /// `nil` if `bottom` is not, and never was, below `top`.
  init?(from top: Node, to bottom: Node) {
    var node: Node = bottom
    while node !== top {
      guard let attachment = node.attachment, let link = attachment.presentOrFormerLink else { return nil }
      steps.insert((link, attachment, node), at: 0)
      node = link.parent
    }
  }

  /// What the copy has under the lower node's keys, if anything.
  func state(in copy: HeapValue) -> HeapValue? {
    steps.reduce(copy) { outer, step in outer.flatMap { step.link.field.state(at: step.attachment.key, inCopy: $0) } }
  }
}
