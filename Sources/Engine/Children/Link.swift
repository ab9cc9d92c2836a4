import CueObservation
import CueSupport

/// Keeps the children in one field of a parent in line with that field. Confined to the store's executor.
///
/// A child owns its state. Its writes mark it stale, and the parent copies it in before anyone uses that field. A
/// parent's writes are reconciled with the children by key, in the commit.
final class Link {
  private struct PendingWrite {
    let baseline: Baseline?
    let kind: ParentWrite
  }

  /// The parent owns its links, and removes its children before it goes.
  unowned(unsafe) let parent: Node
  let declaration: ChildDeclaration
  let range: ByteRange
  /// Whether the field is the child's state itself, so that the child's byte ranges hold in the parent too.
  let isInline: Bool
  let hasOwnKeys: Bool
  let sharedFields: SharedFields?
  /// Told when a child appears.
  @exclusivity(unchecked) var appearanceBeacon: Beacon?
  /// Told when the ids, or their order, change.
  @exclusivity(unchecked) var idsBeacon: Beacon?
  /// Whether copying a child in is a write of the parent, because it runs a setter or changes another child's state.
  @exclusivity(unchecked) private(set) var hasWritesToAnnounce: Bool = false

  private let isStored: Bool
  /// The positions among the parent's links of the others that may hold the same state.
  private let overlapping: [Int]
  @exclusivity(unchecked) private var live: LiveChildren
  @exclusivity(unchecked) private var staleChildren: [Node] = []
  private var births: Int = 0
  private var hasReportedCase: Bool = false
  /// Set from the parent's write until it is reconciled.
  @exclusivity(unchecked) private var pendingWrite: PendingWrite?

  init(_ declaration: ChildDeclaration, parent: Node, overlapping: [Int]) {
    self.parent = parent
    self.declaration = declaration
    self.overlapping = overlapping
    range = declaration.field.range
    live = LiveChildren(holdsMany: declaration.field.holdsMany)
    hasOwnKeys = declaration.field.hasOwnKeys
    isStored = declaration.field.isStored
    isInline = isStored && declaration.field.isPermanent
    sharedFields = SharedFields(declaration.sharingRules)
  }

  var field: any ChildField { declaration.field }
  var hasStaleChildren: Bool { !staleChildren.isEmpty }
  var isReconciled: Bool { pendingWrite == nil }
  /// False while a change of the field could concern no child and no view.
  var isInUse: Bool { !live.isEmpty || declaration.isEager || idsBeacon != nil || appearanceBeacon != nil }
  /// Whether a child's write can wait to be copied in until the parent uses the field.
  var canWait: Bool { isStored && overlapping.isEmpty && isReconciled }
  /// Whether its children's writes can reach nothing in the parent but their own states.
  var isIndependent: Bool { isStored && overlapping.isEmpty && sharedFields == nil }

  /// In the order they came to life.
  var liveChildren: [Node] { live.all }

  /// Where some bytes of a child's state lie in its parent's, as nearly as is known.
  func range(ofChilds bytes: ByteRange) -> ByteRange {
    isInline ? ByteRange(start: range.start + bytes.start, count: bytes.end - bytes.start) : range
  }

  // MARK: Coming and going

  func activate() {
    reportCaseIfItCannotMatch()
    guard declaration.isEager else { return }
    for key in field.keys(in: parent) { _ = child(at: key) }
  }

  /// The child at `key`, brought to life if need be.
  func child(at key: AnyHashable) -> Node? {
    if let known = live[key] { return known }
    guard !parent.status.isClosed, let child = makeChild(at: key) else { return nil }
    parent.runtime.withActionStartsDeferred {
      parent.runtime.withCommitsDeferred {
        let shares: [Share] = declaration.sharingRules.map { Share($0, parent: parent, child: child) }
        child.attachment?.shares = shares
        for share in shares { share.handDown(isCertain: false) }
        Engine(child).activate()
      }
    }
    return child
  }

  /// A child that is closed from the start, for a view of a closed parent.
  func makeClosedChild(at key: AnyHashable) -> Node? {
    if let known = live[key] { return known }
    guard let child = makeChild(at: key) else { return nil }
    parent.runtime.withActionStartsDeferred {
      remove(child, reason: .removed)
      Engine(child).activate()
    }
    return child
  }

  /// Removes the child's state from the parent's. Returns false if the field cannot do without it.
  func dismiss(_ child: Node) -> Bool { child.attachment.map { field.remove($0.key, from: parent) } ?? true }

  func removeChildren(reason: CallOffReason) {
    for child in liveChildren {
      // A stale copy may lack its collections, and nothing would replace it once the child has gone. An earlier child's
      // clean-ups may have made this one stale.
      parent.copyInChildren(within: range)
      remove(child, reason: reason)
    }
    // An observer of a removal may have brought another child to life, and written it.
    staleChildren.removeAll { $0.attachment?.link !== self }
    if staleChildren.isEmpty { hasWritesToAnnounce = false }
  }

  // MARK: From a child to the parent

  /// Returns whether the parent has to copy the child in during the commit.
  func markAsStale(_ child: Node, _ attachment: Attachment) -> Bool {
    if !exchange(&attachment.isStale, with: true) {
      staleChildren.append(child)
      parent.status.hasStaleFields = true
    }
    if !isStored || (!overlapping.isEmpty && concernsOtherChildren(at: attachment.key)) { hasWritesToAnnounce = true }
    return hasWritesToAnnounce
  }

  /// The parent's observers have heard of the children's writes already.
  func copyInStaleChildren() {
    guard isReconciled else { return }
    var stale: [KeyedChild] = []
    for child in exchange(&staleChildren, with: []) {
      guard let attachment = child.attachment, attachment.link === self else { continue }
      _ = StateAccess(node: child).prepareReadAsItIs(child.state.whole, of: field.keyPath, by: nil)
      attachment.isStale = false
      attachment.unsharedBytesMask = 0
      stale.append((child, attachment.key))
    }
    if exchange(&hasWritesToAnnounce, with: false) {
      // A setter is like an assignment of an equal value: it may change anything or nothing.
      let write: FieldWrite = FieldWrite(
        range: range, keyPath: field.keyPath, isStored: false, valueType: Any.self, kind: .throughSetter)
      WriteAnnouncer(node: parent).announce(write, by: .child)
      for share in stale.flatMap({ $0.node.attachment?.shares ?? [] }) where !isStored { share.handUpAheadOfSetter() }
    }
    guard !stale.isEmpty else { return }
    refile(field.store(stale, in: parent))
  }

  /// Copies the children in if this one has changed its own id.
  func noticeNewID(of child: Node, _ attachment: Attachment) {
    // An id cannot be read while a field is out on loan. The end of that change has the child settled again.
    guard hasOwnKeys, !parent.runtime.writes.loans.contains(where: { $0.node === child }) else { return }
    // The id may be computed from a stale copy's field.
    child.copyInChildren()
    if !field.isKey(attachment.key, of: child) { parent.copyInChildren(within: range) }
  }

  /// Two cases of one enum exclude each other, unless they are the same case.
  private func concernsOtherChildren(at key: AnyHashable) -> Bool {
    overlapping.contains { position in
      let other: Link = parent.links[position]
      return !(field.isEnumCase && other.field.isEnumCase && other.range == range) || other.live[key] != nil
    }
  }

  /// They may take each other's keys, so all give up their old ones first.
  private func refile(_ moved: [KeyedChild]) {
    for case let attachment? in moved.map({ $0.node.attachment }) { live[attachment.key] = nil }
    var displaced: [Node] = []
    for (child, key) in moved {
      if let holder = exchange(&live[key], with: child) { displaced.append(holder) }
      child.attachment?.key = key
      for beacon in [idsBeacon, appearanceBeacon, child.attachment?.presenceBeacon] { tell(beacon) }
    }
    for child in displaced { remove(child, reason: .removed) }
  }

  // MARK: From the parent to its children

  func parentWillWrite(_ write: FieldWrite, by accessor: Accessor) {
    let kind: ParentWrite = ParentWrite(write, to: field, by: accessor)
    if let earlier = pendingWrite {
      pendingWrite = PendingWrite(baseline: earlier.baseline, kind: max(earlier.kind, kind))
      return
    }
    // A journal is lost with a collection that is replaced, and two over one collection would spoil each other.
    let prefersJournal: Bool =
      write.kind == .inPlace && !accessor.isRelative && !overlapping.contains { parent.links[$0].isStored }
    pendingWrite = PendingWrite(baseline: field.makeBaseline(in: parent, preferringJournal: prefersJournal), kind: kind)
  }

  /// Brings the children in line with the field, if it was written.
  func reconcile() {
    guard let write = pendingWrite.take() else { return }
    parent.runtime.makeAvailable(range.offset(by: parent.state.address), keyPath: field.keyPath)
    if write.kind.isAssignment { parent.runtime.pending.origin?.assignsChild = true }
    let journal: Journal? = write.baseline.flatMap { field.changes(since: $0, in: parent) }
    if journal?.isStructural ?? true { tell(idsBeacon) }
    let noticesNewChildren: Bool = declaration.isEager || appearanceBeacon != nil
    var keys: [AnyHashable] = journal?.touchedKeys ?? liveChildren.compactMap { $0.attachment?.key }
    if journal == nil && noticesNewChildren { keys += field.keys(in: parent).filter { live[$0] == nil } }
    var hasNewChild: Bool = false
    for key in keys {
      // The children of a parent that is closing must hear too, or they would undo each other's clean-ups.
      if let child = live[key] {
        guard !handDown(to: child, at: key, after: write.kind, journal: journal) else { continue }
        remove(child, reason: .removed)
      }
      guard noticesNewChildren, !parent.status.isClosed, state(at: key) != nil else { continue }
      hasNewChild = true
      if declaration.isEager { _ = child(at: key) }
    }
    if hasNewChild { tell(appearanceBeacon) }
  }

  /// Gives a child the state that its parent has for it. Returns false if that state is gone or is another child's.
  private func handDown(to child: Node, at key: AnyHashable, after write: ParentWrite, journal: Journal?) -> Bool {
    guard let state = state(at: key) else { return false }
    parent.runtime.makeAvailable(child.state.whole.offset(by: child.state.address), keyPath: field.keyPath)
    switch ChildFate(of: child, given: state, in: field, after: write) {
    case .replaced: return false
    case .unchanged: return true
    case .changed(let kind):
      let extent: ParentWrite.Extent = write.extent(forChildAt: key, in: field, journal: journal)
      if extent != .edit && showsAnotherRow(child, given: state) { return false }
      StateAccess(node: child).assign(state, kind: kind, by: .parent)
      sharedFields?.parentDidChange(child, extent)
      return true
    }
  }

  /// A state without an id is known by the row that it shares, which work that is meant for another must not reach.
  private func showsAnotherRow(_ child: Node, given state: HeapValue) -> Bool {
    field.childLayout.identifiable == nil && !field.isPermanent
      && declaration.sharingRules.contains { rule in
        rule.isByID && !rule.layout.haveSameID(rule.value(inChild: child), rule.value(inChildState: state))
      }
  }

  private func state(at key: AnyHashable) -> HeapValue? {
    if let state = field.state(at: key, in: parent) { return state }
    reportCaseIfItCannotMatch()
    return nil
  }

  private func reportCaseIfItCannotMatch() {
    guard !field.canMatch, !exchange(&hasReportedCase, with: true) else { return }
    parent.runtime.report(StoreMisuse.unmatchableCase(field.keyPath), from: "a declaration of a child")
  }

  private func makeChild(at key: AnyHashable) -> Node? {
    // In a commit the children that matter have been copied in, and those that have just been written can wait.
    if parent.runtime.drain.canCommit { _ = StateAccess(node: parent).prepareRead(range, of: field.keyPath, by: nil) }
    guard let state = state(at: key) else { return nil }
    let memory: StateMemory = StateMemory(copying: state)
    let setup: FeatureSetup = declaration.makeFeature {
      for rule in declaration.sharingRules { rule.fill(state, from: parent) }
      return state
    }
    let child: Node = Node(state: memory, setup: setup, runtime: parent.runtime)
    births += 1
    child.madeFamily.attachment = Attachment(link: self, key: key, order: births, caseName: field.caseName(of: child))
    Subscriptions(node: child).updateMask()
    live[key] = child
    return child
  }

  private func remove(_ child: Node, reason: CallOffReason) {
    guard let attachment = child.attachment, attachment.link === self else { return }
    // A child that has been displaced has lost its key already.
    if live[attachment.key] === child { live[attachment.key] = nil }
    attachment.detach()
    sharedFields?.keepSharing(with: child)
    // A view of a parent that is closing goes on showing its children.
    if !parent.status.isClosed { tell(attachment.presenceBeacon) }
    // Its clean-ups must find every shared field settled, and each of their own writes must be settled in turn.
    parent.runtime.afterCommit { [parent = parent] in
      Lifecycle(node: child).close(reason: reason)
      if parent.madeFamily.adoptUnfinishedWork(of: child) {
        attachment.formerParent = parent
      } else {
        attachment.shares = []
      }
    }
  }

  private func tell(_ beacon: Beacon?) {
    if let beacon { parent.runtime.schedule(beacon.delivery) }
  }
}
