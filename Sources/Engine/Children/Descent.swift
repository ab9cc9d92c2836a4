import CueSupport

/// The way down from one node to another, for use on copies of the upper one's state.
///
/// It also leads to a child that has been removed and is still at work, since that goes on sharing its fields.
struct Descent {
  private typealias Step = (link: Link, attachment: Attachment, child: Node)

  private var steps: ArraySlice<Step> = []
  /// Whether the way so far has led through no child that the upper node's state has lost.
  private var isInCopy: Bool = true

  /// `nil` if `bottom` is not, and never was, below `top`.
  init?(from top: Node, to bottom: Node) {
    var node: Node = bottom
    while node !== top {
      guard let attachment = node.attachment, let link = attachment.presentOrFormerLink else { return nil }
      steps.insert((link, attachment, node), at: 0)
      node = link.parent
    }
  }

  /// `nil` if the copy does not hold the lower node.
  func state(in copy: HeapValue) -> HeapValue? {
    steps.reduce(copy) { outer, step in outer.flatMap { step.link.field.state(at: step.attachment.key, inCopy: $0) } }
  }

  /// Changes the lower node's state in the copy, and hands up what that does to shared fields.
  func change(in copy: HeapValue, _ body: (HeapValue) -> Void) {
    var rest: Descent = self
    guard let (link, attachment, child) = rest.steps.popFirst() else { return body(copy) }
    rest.isInCopy = isInCopy && attachment.isInParentsState
    guard let state = rest.isInCopy ? link.field.state(at: attachment.key, inCopy: copy) : child.state.copy() else {
      return
    }
    let rules: [any SharingRule] = link.declaration.sharingRules
    let oldValues: [HeapValue] = rules.map { $0.value(inChildState: state) }
    rest.change(in: state, body)
    if rest.isInCopy { link.field.overwrite(at: attachment.key, with: state, inCopy: copy) }
    for (rule, old) in zip(rules, oldValues) {
      let new: HeapValue = rule.value(inChildState: state)
      if rule.layout.likeness(of: old, to: new) != .identical { rule.rebase(new, from: old, ontoCopy: copy) }
    }
  }
}
