import CueObservation
import CueSupport

/// The parent's side of the fields that it shares with the children of one ``Link``. Confined to the store's executor.
final class SharedFields {
  /// What the writes since the last commit have done to one of the parent's fields.
  private enum Touch {
    case untouched
    /// `before` lets one comparison stand for those of all the children.
    case possiblyChanged(before: HeapValue?)
    case changed
  }

  let rules: [any SharingRule]
  private var touches: [Touch]
  /// Removed children that still have clean-ups or actions to finish.
  private var departed: WeakList<Node> = WeakList()
  /// Those whose child's state the parent has changed.
  private var disturbed: [Share] = []

  /// `nil` if there are no rules.
  init?(_ rules: [any SharingRule]) {
    guard !rules.isEmpty else { return nil }
    self.rules = rules
    touches = rules.map { _ in .untouched }
  }

  var parentMask: UInt64 { rules.reduce(0) { $0 | $1.parentRange.mask } }

  /// Notes a write of the parent's own. Returns whether it concerns any of the fields.
  func noteParentsWrite(_ write: FieldWrite, by accessor: Accessor, in parent: Node) -> Bool {
    note(write.range) { rule, touch in
      // A write to a collection says nothing of one element, and keeping the collection would have the write copy it.
      guard !rule.isByID else { return .possiblyChanged(before: nil) }
      if write.isCertainlyTo(rule.parentRange, by: accessor) { return .changed }
      // A setter may turn a child's value back into the old one, which that child then has to be given.
      if case .store(.sharing) = accessor, !write.isStored { return .possiblyChanged(before: nil) }
      guard case .untouched = touch else { return touch }
      return .possiblyChanged(before: write.stage.hasOldValues ? rule.parentField(of: parent) : nil)
    }
  }

  /// Notes that some child has written these bytes of the parent. Returns whether they concern any of the fields.
  func noteChildsWrite(to range: ByteRange) -> Bool {
    note(range) { _, touch in if case .untouched = touch { .possiblyChanged(before: nil) } else { touch } }
  }

  /// Whether the rule's field of the parent may have a value that has not been handed down.
  func isWritten(_ rule: any SharingRule) -> Bool {
    zip(rules, touches).contains { other, touch in if case .untouched = touch { false } else { other === rule } }
  }

  func parentDidChange(_ child: Node, _ extent: ParentWrite.Extent) {
    for share in child.attachment?.shares ?? [] {
      share.noteParentsWrite(extent)
      if share.due != .nothing { disturbed.append(share) }
    }
  }

  /// Takes the parent's edits of its children's fields up to the parent's own.
  func handUpEdits() {
    for share in disturbed where share.due != .handDown { share.settle() }
  }

  /// Gives every child the parent's values.
  func handDown(to liveChildren: @autoclosure () -> [Node], from parent: Node) {
    for share in exchange(&disturbed, with: []) { share.settle() }
    for (index, rule) in rules.enumerated() {
      var isCertain: Bool = true
      switch exchange(&touches[index], with: .untouched) {
      case .untouched: continue
      case .possiblyChanged(let before?):
        if rule.layout.likeness(of: before, to: rule.parentField(of: parent)) == .identical { continue }
      case .possiblyChanged(nil): isCertain = false
      case .changed: break
      }
      for child in liveChildren() + departed.elements {
        guard let shares = child.attachment?.shares, !shares.isEmpty else { continue }
        shares[index].handDown(isCertain: isCertain)
      }
    }
  }

  /// Keeps a removed child up to date for as long as it has shares.
  func keepSharing(with child: Node) {
    departed.append(child) { $0.attachment?.shares.isEmpty == false }
  }

  /// Stops sharing these bytes of the parent with removed children, whose work was meant for what they held before.
  func cutOffDeparted(from range: ByteRange) {
    for child in departed.elements {
      for share in child.attachment?.shares ?? [] where share.rule.parentRange.overlaps(range) { share.cutOff() }
    }
  }

  private func note(_ range: ByteRange, _ update: (any SharingRule, Touch) -> Touch) -> Bool {
    var isConcerned: Bool = false
    for (index, rule) in rules.enumerated() where rule.parentRange.overlaps(range) {
      touches[index] = update(rule, touches[index])
      isConcerned = true
    }
    return isConcerned
  }
}
