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
    let own: Descent = Descent(to: node)
    _ = StateAccess(node: own.top).prepareRead(own.top.state.whole, of: nil, by: nil)
    let state: HeapValue = own.top.state.copy()
    // Children first, as what a parent's real state keeps of theirs must be real already.
    let descents: [(Descent, StandIn)] = standIns.map { (Descent(to: $0.node), $0) }
    for (descent, standIn) in descents.sorted(by: { $0.0.steps.count > $1.0.steps.count })
    where descent.top === own.top {
      descent.change(in: state, standIn.reveal)
    }
    let value: Value = own.state(in: state).map { $0[as: State.self][keyPath: keyPath] } ?? read(keyPath, by: nil)
    return (value, standIns.map(\.lifetime))
  }
}

/// The way down to a node from the top of its tree, for use on copies of the top's state.
private struct Descent {
  private(set) var top: Node
  private(set) var steps: ArraySlice<(link: Link, key: AnyHashable)> = []

  init(to node: Node) {
    top = node
    while let attachment = top.attachment, let link = attachment.link {
      steps.insert((link, attachment.key), at: 0)
      top = link.parent
    }
  }

  /// `nil` if the copy does not hold the node.
  func state(in topState: HeapValue) -> HeapValue? {
    steps.reduce(topState) { outer, step in outer.flatMap { step.link.field.state(at: step.key, inCopy: $0) } }
  }

  /// Changes the node's state in the copy, and hands up the shared fields that this changes.
  func change(in topState: HeapValue, _ body: (HeapValue) -> Void) {
    var rest: Descent = self
    guard let step = rest.steps.popFirst() else { return body(topState) }
    guard let inner = step.link.field.state(at: step.key, inCopy: topState) else { return }
    let rules: [any SharingRule] = step.link.declaration.sharingRules
    let oldValues: [HeapValue] = rules.map { $0.value(inChildState: inner) }
    rest.change(in: inner, body)
    step.link.field.overwrite(at: step.key, with: inner, inCopy: topState)
    for (rule, old) in zip(rules, oldValues) {
      let new: HeapValue = rule.value(inChildState: inner)
      if rule.layout.likeness(of: old, to: new) != .identical { rule.store(new, inCopy: topState) }
    }
  }
}
