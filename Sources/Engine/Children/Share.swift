import CueObservation
import CueSupport

/// One child's side of one shared field. Writes say which way the value has to go, and the commit takes it there.
///
/// Confined to the store's executor.
final class Share {
  /// What the writes since the last commit call for. Among the child's own writes, the highest wins.
  enum Due: Comparable {
    case nothing
    /// The child's field may have been written.
    case handUpIfChanged
    case handUp
    /// The child's field was changed in place.
    case handUpEdit
    case handDown
  }

  /// How often the value may be handed over in one commit, before setters are taken to disagree for ever.
  private static let roundLimit: Int = 32

  let rule: any SharingRule
  private(set) var due: Due = .nothing
  /// Strong, for a child that is removed with work left. Any other child drops its shares when it is removed.
  private let parent: Node
  private unowned(unsafe) let child: Node
  /// What both sides had when they were last settled.
  private var agreed: HeapValue
  /// What the child's state came with, before it was given the parent's value.
  private let placeholder: HeapValue
  /// Whether that may be a copy of the parent's value, as in a restored state, or an old one that an undo has brought back.
  /// It then says little of a fresh one.
  private let mayBeBornWithCopy: Bool
  /// Whether the parent has given the child another row since the child was last settled.
  private var wasMoved: Bool = false
  /// Whether the child has been removed, and the parent's field has since come to hold another row.
  private var isCutOff: Bool = false
  private var lineage: RowLineage = RowLineage()
  private var rounds: (commit: Int, count: Int) = (0, 0)

  init(_ rule: any SharingRule, parent: Node, child: Node) {
    self.rule = rule
    self.parent = parent
    self.child = child
    placeholder = rule.value(inChild: child)
    agreed = placeholder
    mayBeBornWithCopy =
      !rule.isByID
      && (parent.runtime.pending.listenerCount > 0
        || rule.layout.likeness(of: placeholder, to: rule.parentField(of: parent)) == .identical)
  }

  /// Notes a write of the child's own. Returns whether it concerns this field.
  func noteChildsWrite(_ write: FieldWrite, by accessor: Accessor) -> Bool {
    guard rule.childRange.overlaps(write.range) else { return false }
    if case .store(.reset) = accessor {
      due = .handDown
    } else if case .store(.sharing) = accessor, mayChangeID(write) {
      due = max(due, .handUpEdit)
    } else if write.isCertainlyTo(rule.childRange, by: accessor) {
      due = max(due, write.kind == .inPlace ? .handUpEdit : .handUp)
    } else {
      due = max(due, .handUpIfChanged)
    }
    return true
  }

  /// Notes that the parent has changed the child's state, which may now have another value in this field.
  func noteParentsWrite(_ extent: ParentWrite.Extent) {
    let value: HeapValue = rule.value(inChild: child)
    guard differ(value, agreed) else { return }
    if isMove(to: value, isEdit: false) { wasMoved = true }
    let parentHasChanged: Bool = rule.value(inParent: parent, matching: agreed).map { differ($0, agreed) } ?? false
    due = !parentHasChanged && isEdit(to: value, extent) ? .handUp : .handDown
  }

  /// `update { $0.form.user = "" }` and `update { $0.form = Form() }` leave the same state behind, so no store can tell
  /// them apart. A value that a fresh state may hold must not replace the parent's: it is refused, with a warning.
  private func isEdit(to value: HeapValue, _ extent: ParentWrite.Extent) -> Bool {
    guard extent == .unknown else { return extent == .edit }
    guard mayBeFresh(value) else { return true }
    if !rule.isByID { rule.warnOfRefusedWrite(toChildAt: child.attachment?.path ?? "") }
    return false
  }

  /// Whether a state that was made without regard to the parent's value could have this one.
  func mayBeFresh(_ value: HeapValue) -> Bool {
    if rule.isByID { return !rule.layout.haveSameID(value, agreed) }
    return !differ(value, placeholder) || (mayBeBornWithCopy && isBlank(value.contents))
  }

  /// Takes back a value that a reset has replaced. Reading the parent's would copy the child in as it is.
  func restoreAfterReset() {
    guard due == .handDown else { return }
    let current: HeapValue = rule.value(inChild: child)
    guard !rule.isByID || rule.layout.haveSameID(current, agreed), differ(agreed, current) else { return }
    rule.write(agreed, toChild: child)
    due = .handDown
  }

  /// Hands the value up as part of a write of the parent's whole state, ahead of a setter that may change it again.
  func handUpAheadOfSetter() {
    guard due != .nothing && due != .handDown && rule.isStoredInParent else { return }
    let value: HeapValue = rule.value(inChild: child)
    guard differ(value, agreed), mayHandOver() else { return }
    let old: HeapValue = exchange(&agreed, with: value)
    let isEdit: Bool = exchange(&due, with: .handDown) == .handUpEdit
    rule.store(keepingOtherShares(value, from: old), changedFrom: isEdit ? old : nil, inParent: parent)
  }

  /// Settles one child's shares. A row goes up before a list that holds it, which is then merged onto it, unless only
  /// that list has the row yet.
  static func settle(_ shares: [Share]) {
    if shares.count > 1 {
      for share in shares where share.rule.isByID && share.due != .nothing && share.isInParent { share.settle() }
      for share in shares where !share.rule.isByID { share.settle() }
    }
    for share in shares { share.settle() }
  }

  private var isInParent: Bool { rule.value(inParent: parent, matching: rule.value(inChild: child)) != nil }

  func settle() {
    switch exchange(&due, with: .nothing) {
    case .nothing: break
    case .handUpIfChanged: handUp(isCertain: false, isEdit: false)
    case .handUp: handUp(isCertain: true, isEdit: false)
    case .handUpEdit: handUp(isCertain: true, isEdit: true)
    case .handDown: handDown(isCertain: false)
    }
  }

  /// With `isCertain`, the parent's value is known to have changed, which spares comparing a large one.
  /// `row` says which element is meant, if that is not the one that the child has.
  func handDown(isCertain: Bool, matching row: HeapValue? = nil) {
    guard !isCutOff else { return }
    let current: HeapValue = rule.value(inChild: child)
    agreed = rule.value(inParent: parent, matching: row ?? current) ?? row ?? current
    if differ(agreed, current, isCertain: isCertain) && mayHandOver() { rule.write(agreed, toChild: child) }
  }

  private func handUp(isCertain: Bool, isEdit: Bool) {
    let value: HeapValue = rule.value(inChild: child)
    guard differ(value, agreed, isCertain: isCertain) else { return }
    var isEdit: Bool = isEdit
    if hasAnotherID(value) {
      isEdit = !isMove(to: value, isEdit: isEdit)
      // What an undo brings back of another row may be older than what the list has, and no row can take another's id.
      if isUndoing && (!isEdit || isInParent) { return handDown(isCertain: false, matching: lineage.latest(of: value)) }
      noteOtherID(in: value, isEdit: isEdit)
    }
    let old: HeapValue = exchange(&agreed, with: value)
    guard !isCutOff else {
      return child.runtime.report(StoreMisuse.writeForAnotherRow, from: child.attachment?.path ?? "")
    }
    if mayHandOver() {
      rule.write(keepingOtherShares(value, from: old), changedFrom: isEdit ? old : nil, toParent: parent)
    }
  }

  /// Another share, of this child or a sibling, may have just handed up a part of the same value, as with a list and one
  /// of its rows. That has to stay.
  private func keepingOtherShares(_ value: HeapValue, from old: HeapValue) -> HeapValue {
    let isWritten: Bool = child.attachment?.presentOrFormerLink?.sharedFields?.isWritten(rule) == true
    return isWritten ? rule.rebase(value, from: old, ontoParent: parent) : value
  }

  // MARK: Moving to another row

  /// Whether the child's field has been assigned another row, and not just given a new id, since this was last asked.
  func takeMove() -> Bool {
    guard rule.isByID else { return false }
    if exchange(&wasMoved, with: false) { return true }
    return due != .nothing && isMove(to: rule.value(inChild: child), isEdit: due == .handUpEdit)
  }

  func cutOff() {
    isCutOff = true
  }

  /// Whether a descendant's write is an edit of this value in place, after which a new id is still the same row's.
  private func mayChangeID(_ write: FieldWrite) -> Bool {
    write.kind == .inPlace && write.keyPath != nil && rule.childRange.contains(write.range)
      && rule.layout.identifiable != nil
  }

  private var isUndoing: Bool { if case .history? = child.runtime.pending.origin?.storeWrite { true } else { false } }

  private func hasAnotherID(_ value: HeapValue) -> Bool { rule.isByID && !rule.layout.haveSameID(value, agreed) }

  /// Whether the value is another row, as opposed to the same one with its old id or a new one.
  private func isMove(to value: HeapValue, isEdit: Bool) -> Bool {
    guard hasAnotherID(value) else { return false }
    guard isUndoing else { return !isEdit }
    return !rule.layout.haveSameID(lineage.latest(of: value), agreed)
  }

  private func noteOtherID(in value: HeapValue, isEdit: Bool) {
    if isEdit {
      // Only a commit that a history hears of has an origin.
      if child.runtime.pending.origin != nil { lineage.noteNewID(of: agreed, in: value) }
      return
    }
    if lineage.noteMove(to: value) { child.runtime.pending.origin?.reusesID = true }
    if !isInParent && rule.value(inParent: parent, matching: agreed) != nil {
      rule.warnOfLeavingTheList(byChildAt: child.attachment?.path ?? "")
    }
  }

  /// Counts a round, and reports the first that is past the limit.
  private func mayHandOver() -> Bool {
    let commit: Int = child.runtime.pending.commitCount
    rounds = (commit, rounds.commit == commit ? rounds.count + 1 : 1)
    if rounds.count == Self.roundLimit + 1 {
      child.runtime.report(
        StoreMisuse.unsettledShare(rule.layout.operations.valueType), from: child.attachment?.path ?? "")
    }
    return rounds.count <= Self.roundLimit
  }

  private func differ(_ first: HeapValue, _ second: HeapValue, isCertain: Bool = false) -> Bool {
    if isCertain { return !rule.layout.haveSameBytes(first, second) }
    return rule.layout.likeness(of: first, to: second) != .identical
  }
}

extension FieldWrite {
  /// Whether it is someone's write to just these bytes, as opposed to a wider one or the echo of a shared value.
  func isCertainlyTo(_ bytes: ByteRange, by accessor: Accessor) -> Bool {
    if case .store(.sharing) = accessor { return false }
    return stage.isCertain && isStored && keyPath != nil && bytes.contains(range) && kind != .identicalValue
  }
}
