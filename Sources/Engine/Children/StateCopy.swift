import CueSupport

/// A copy of a node's state, in which its descendants' states can be changed with no effect on the store.
struct StateCopy {
  /// A change of the state of the node that `steps` lead to.
  struct Change {
    let steps: ArraySlice<Descent.Step>
    /// Where two meet in a shared value, the one with the higher rank is made later, and wins.
    let rank: Int
    let body: (HeapValue) -> Void
  }

  /// A child's state before and after its changes.
  private struct ChangedChild {
    let step: Descent.Step
    let rank: Int
    let old: HeapValue
    let new: StateCopy
  }

  let state: HeapValue
  /// False for a child that its ancestors' states have lost. What it holds of its own children is then out of date.
  var isInTree: Bool = true

  /// Makes changes, given by rising rank. Each field is written once for all the children in it, so the cost is linear.
  func make(_ changes: [Change]) {
    var below: [Change] = []
    for change in changes {
      if change.steps.isEmpty {
        makeInChildren(exchange(&below, with: []))
        change.body(state)
      } else {
        below.append(change)
      }
    }
    makeInChildren(below)
  }

  private func makeInChildren(_ changes: [Change]) {
    var children: [ChangedChild] = []
    for (link, changes) in Self.groups(of: changes, by: \.link) {
      let changed: [ChangedChild] = Self.groups(of: changes, by: \.child).compactMap { changedChild(by: $0.changes) }
      let held: [ChangedChild] = changed.filter(\.new.isInTree)
      if !held.isEmpty { link.field.store(held.map { ($0.step.attachment.key, $0.new.state) }, inCopy: state) }
      children += changed
    }
    for child in children.sorted(by: { $0.rank < $1.rank }) { handUpSharedFields(of: child) }
  }

  /// All the changes lie in one child.
  private func changedChild(by changes: [Change]) -> ChangedChild? {
    guard let last = changes.last, let step = last.steps.first else { return nil }
    let isHeld: Bool = isInTree && step.attachment.isInParentsState
    guard let old = isHeld ? step.link.field.state(at: step.attachment.key, inCopy: state) : step.child.state.copy()
    else { return nil }
    let new: StateCopy = StateCopy(state: HeapValue(copying: old.address, old.operations), isInTree: isHeld)
    new.make(changes.map { Change(steps: $0.steps.dropFirst(), rank: $0.rank, body: $0.body) })
    return ChangedChild(step: step, rank: last.rank, old: old, new: new)
  }

  private func handUpSharedFields(of child: ChangedChild) {
    for rule in child.step.link.declaration.sharingRules {
      let (old, new): (HeapValue, HeapValue) = (
        rule.value(inChildState: child.old), rule.value(inChildState: child.new.state)
      )
      if rule.layout.likeness(of: old, to: new) != .identical { rule.rebase(new, from: old, ontoCopy: state) }
    }
  }

  /// The changes by a part of their first step, in the order in which the parts first occur.
  private static func groups<Part: AnyObject>(
    of changes: [Change], by part: (Descent.Step) -> Part
  ) -> [(part: Part, changes: [Change])] {
    var groups: [(part: Part, changes: [Change])] = []
    var positions: [ObjectIdentifier: Int] = [:]
    for change in changes {
      guard let part = change.steps.first.map(part) else { continue }
      let position: Int = positions[ObjectIdentifier(part)] ?? groups.count
      if position == groups.count { groups.append((part, [])) }
      positions[ObjectIdentifier(part)] = position
      groups[position].changes.append(change)
    }
    return groups
  }
}
