import CueSupport

/// A copy of a node's state, in which its descendants' states can be changed with no effect on the store.
struct StateCopy {
  /// A change of the state of the node that `steps` lead to.
  struct Change {
    let steps: ArraySlice<Descent.Step>
    let body: (HeapValue) -> Void
  }

  let state: HeapValue
  /// False for a removed child, or one below it. It no longer copies its children in, so their own states are used.
  var isInTree: Bool = true

  /// Has the effect of making the changes one by one, in order.
  ///
  /// It batches them, as each write of a field that holds many children may cost a pass over them all.
  func make(_ changes: [Change]) {
    var batch: Batch = Batch()
    for change in changes {
      if !batch.accepts(change) { makeBatch(exchange(&batch, with: Batch()).changes) }
      if change.steps.isEmpty { change.body(state) } else { batch.append(change) }
    }
    makeBatch(batch.changes)
  }

  private func makeBatch(_ changes: [Change]) {
    for (link, changes) in Self.groups(of: changes, by: \.link) {
      let states: [(key: AnyHashable, state: HeapValue)] = Self.groups(of: changes, by: \.child)
        .compactMap { makeInOneChild($0.changes) }
      if !states.isEmpty { link.field.store(states, inCopy: state) }
    }
  }

  /// Settles the child's shared fields, and returns its new state if this copy has a place for that.
  private func makeInOneChild(_ changes: [Change]) -> (key: AnyHashable, state: HeapValue)? {
    guard let (link, attachment, child) = changes.first?.steps.first else { return nil }
    let isHeld: Bool = isInTree && attachment.isInParentsState
    guard let childState = isHeld ? link.field.state(at: attachment.key, inCopy: state) : child.state.copy() else {
      return nil
    }
    let rules: [any SharingRule] = link.declaration.sharingRules
    for rule in rules { rule.fill(childState, fromCopy: state) }
    let oldValues: [HeapValue] = rules.map { $0.value(inChildState: childState) }
    StateCopy(state: childState, isInTree: isHeld).make(
      changes.map { Change(steps: $0.steps.dropFirst(), body: $0.body) })
    for (rule, old) in zip(rules, oldValues) {
      let new: HeapValue = rule.value(inChildState: childState)
      if rule.layout.likeness(of: old, to: new) != .identical { rule.rebase(new, from: old, ontoCopy: state) }
    }
    return isHeld ? (attachment.key, childState) : nil
  }

  /// The changes by the link or the child of their first step, in the order in which those first occur.
  private static func groups<Owner: AnyObject>(
    of changes: [Change], by owner: (Descent.Step) -> Owner
  ) -> [(owner: Owner, changes: [Change])] {
    var groups: [(owner: Owner, changes: [Change])] = []
    var positions: [ObjectIdentifier: Int] = [:]
    for change in changes {
      guard let owner = change.steps.first.map(owner) else { continue }
      let position: Int = positions[ObjectIdentifier(owner)] ?? groups.count
      if position == groups.count { groups.append((owner, [])) }
      positions[ObjectIdentifier(owner)] = position
      groups[position].changes.append(change)
    }
    return groups
  }
}

/// Changes to children that have the same effect when they are grouped by link, and then by child.
private struct Batch {
  private(set) var changes: [StateCopy.Change] = []
  private var children: Set<ObjectIdentifier> = []

  func accepts(_ change: StateCopy.Change) -> Bool {
    guard let last = changes.last?.steps.first, let next = change.steps.first else { return false }
    guard next.link === last.link else { return next.link.isIndependent && last.link.isIndependent }
    // Grouping would move it ahead of a sibling's change, which it may meet in a shared field.
    return next.link.sharedFields == nil || next.child === last.child
      || !children.contains(ObjectIdentifier(next.child))
  }

  mutating func append(_ change: StateCopy.Change) {
    changes.append(change)
    if let child = change.steps.first?.child { children.insert(ObjectIdentifier(child)) }
  }
}
