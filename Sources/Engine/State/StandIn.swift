import CueSupport

/// A state that a store or child shows for a while in place of its real one. Confined to the store's executor.
struct StandIn {
  let node: Node
  let lifetime: Lifetime
  /// Turns a copy of the node's state into the real one.
  let reveal: (HeapValue) -> Void
}

// What is saved must be the real state, since the process may end before that is back.
extension Engine {
  /// Notes that the state is a stand-in until the returned closure is first called.
  /// - Parameter real: Turns the state that is shown into the real one. It must not read or write the store's state.
  package func beginStandIn<State>(real: @escaping (_ shown: State) -> State) -> () -> Void {
    let (pending, lifetime): (PendingWork, Lifetime) = (node.runtime.pending, Lifetime())
    let key: Int = pending.standIns.add(
      StandIn(node: node, lifetime: lifetime) { $0.update { (state: inout State) in state = real(state) } })
    return {
      _ = pending.standIns.remove(key)
      lifetime.end()
    }
  }

  /// A field as it is behind the stand-ins of this store's whole tree, and how long each of those lasts.
  package func readBehindStandIns<State, Value>(
    _ keyPath: KeyPath<State, Value>
  ) -> (value: Value, standIns: [Lifetime]) {
    let standIns: [StandIn] = node.runtime.existingPending?.standIns.members ?? []
    guard !standIns.isEmpty else { return (read(keyPath, by: nil), []) }
    var top: Node = node
    while let parent = top.attachment?.link?.parent { top = parent }
    _ = StateAccess(node: top).prepareRead(top.state.whole, of: nil, by: nil)
    let state: HeapValue = top.state.copy()
    let descents: [(Descent, StandIn)] = standIns.compactMap { standIn in
      Descent(from: top, to: standIn.node).map { ($0, standIn) }
    }
    // Children first, as what a parent's real state keeps of theirs must be real already.
    for (descent, standIn) in descents.sorted(by: { $0.0.steps.count > $1.0.steps.count }) {
      descent.change(in: state, standIn.reveal)
    }
    let own: HeapValue? = Descent(from: top, to: node)?.state(in: state)
    return (own.map { $0[as: State.self][keyPath: keyPath] } ?? read(keyPath, by: nil), standIns.map(\.lifetime))
  }
}

/// The way down from one node to another, for use on copies of the upper one's state.
///
/// It also leads to a child that has been removed and is still at work, since that goes on sharing its fields.
private struct Descent {
  private(set) var steps: ArraySlice<(link: Link, attachment: Attachment, child: Node)> = []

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

  /// Changes the lower node's state in the copy, and hands up the shared fields that this changes.
  func change(in copy: HeapValue, _ body: (HeapValue) -> Void) {
    var rest: Descent = self
    guard let (link, attachment, child) = rest.steps.popFirst() else { return body(copy) }
    let state: HeapValue? =
      attachment.isInParentsState ? link.field.state(at: attachment.key, inCopy: copy) : child.state.copy()
    guard let state else { return }
    let rules: [any SharingRule] = link.declaration.sharingRules
    let oldValues: [HeapValue] = rules.map { $0.value(inChildState: state) }
    rest.change(in: state, body)
    if attachment.isInParentsState { link.field.overwrite(at: attachment.key, with: state, inCopy: copy) }
    for (rule, old) in zip(rules, oldValues) {
      let new: HeapValue = rule.value(inChildState: state)
      if rule.layout.likeness(of: old, to: new) != .identical { rule.replace(old, with: new, inCopy: copy) }
    }
  }
}
