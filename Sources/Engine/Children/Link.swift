import CueObservation

/// Keeps the children in one field of a parent in line with that field. Confined to the store's executor.
///
/// A child owns its state. Its writes mark it stale, and the parent copies it in when it next uses that field, or at
/// once if the field is observed. A parent's writes are reconciled with the children by key.
final class Link {
  private struct PendingWrite {
    let journal: JournalToken?
    var kind: ParentWrite
  }

  /// The parent owns its links, and removes its children before it goes.
  unowned(unsafe) let parent: Node
  let declaration: ChildDeclaration
  let range: ByteRange
  /// Told when a child appears.
  var appearanceBeacon: Beacon?
  /// Told when the ids, or their order, change.
  @exclusivity(unchecked) var idsBeacon: Beacon?

  private let isInline: Bool
  private var live: [AnyHashable: Node] = [:]
  @exclusivity(unchecked) private var staleChildren: [Node] = []
  private var births: Int = 0
  /// Set from the parent's write until it is reconciled.
  private var pendingWrite: PendingWrite?

  init(_ declaration: ChildDeclaration, parent: Node) {
    self.parent = parent
    self.declaration = declaration
    range = declaration.field.range
    isInline = declaration.field.isInline
  }

  var field: any ChildField { declaration.field }
  var hasStaleChildren: Bool { !staleChildren.isEmpty }
  var isReconciled: Bool { pendingWrite == nil }

  /// In the order they came to life.
  var liveChildren: [Node] { live.values.sorted { $0.attachment?.order ?? 0 < $1.attachment?.order ?? 0 } }

  /// Where some bytes of a child's state lie in its parent's, as nearly as is known.
  func range(ofChilds bytes: ByteRange) -> ByteRange {
    isInline ? ByteRange(start: range.start + bytes.start, count: bytes.end - bytes.start) : range
  }

  // MARK: Coming and going

  func activate() {
    guard declaration.isEager else { return }
    for key in field.keys(in: parent) { _ = child(at: key) }
  }

  /// The child at `key`, brought to life if need be.
  func child(at key: AnyHashable) -> Node? {
    if let known = live[key] { return known }
    guard !parent.status.isClosed else { return nil }
    _ = StateAccess(node: parent).prepareRead(range, of: field.keyPath, by: nil)
    if let known = live[key] { return known }
    guard let child = makeChild(at: key) else { return nil }
    parent.runtime.withActionStartsDeferred {
      child.attachment?.shares = declaration.shares.map { $0(parent, child) }
      Engine(child).activate()
    }
    return child
  }

  /// A child that is closed from the start, for a view of a closed parent.
  func makeClosedChild(at key: AnyHashable) -> Node? {
    if let known = live[key] { return known }
    _ = StateAccess(node: parent).prepareRead(range, of: field.keyPath, by: nil)
    guard let child = makeChild(at: key) else { return nil }
    remove(child, reason: .removed)
    Engine(child).activate()
    return child
  }

  /// Removes the child's state from the parent's. Returns false if the field cannot do without it.
  func dismiss(_ child: Node) -> Bool {
    // A child that has changed its own id gets its new key when it is copied in.
    parent.copyInChildren(within: range)
    return child.attachment.map { field.remove($0.key, from: parent) } ?? true
  }

  func removeChildren(reason: CallOffReason) {
    for child in liveChildren { remove(child, reason: reason) }
    staleChildren = []
  }

  // MARK: From a child to the parent

  func markAsStale(_ child: Node, _ attachment: Attachment) {
    attachment.isStale = true
    staleChildren.append(child)
    parent.status.hasStaleFields = true
  }

  /// It tells no one: the parent's observers have heard of the children's writes already.
  func copyInStaleChildren() {
    guard isReconciled else { return }
    for child in exchange(&staleChildren, with: []) {
      guard let attachment = child.attachment, attachment.link === self else { continue }
      _ = StateAccess(node: child).prepareRead(child.state.whole, of: field.keyPath, by: nil)
      attachment.isStale = false
      let key: AnyHashable = field.store(child, at: attachment.key, in: parent)
      guard key != attachment.key else { continue }
      live[key] = live.removeValue(forKey: attachment.key)
      attachment.key = key
      tell(idsBeacon)
      Subscriptions(node: parent).updateSoon()
    }
  }

  /// Copies the children in if this one has changed its own id.
  func noticeNewID(of child: Node) {
    if let key = field.ownKey(of: child), key != child.attachment?.key { parent.copyInChildren(within: range) }
  }

  func listens(to event: any Sendable) -> Bool { declaration.listeners.contains { $0.matches(event) } }

  func tellParent(_ event: any Sendable, from child: Node, run: Run) {
    guard !parent.status.isClosed else { return }
    for token in declaration.listeners.compactMap({ $0.makeRun(event, Engine(child), Engine(parent), run.site) }) {
      Dispatcher(node: parent).accept(token.run, from: run, isAwaited: false)
    }
  }

  // MARK: From the parent to its children

  func parentWillWrite(_ write: FieldWrite, by accessor: Accessor) {
    let kind: ParentWrite = ParentWrite(write, to: field, by: accessor)
    var pending: PendingWrite = pendingWrite ?? PendingWrite(journal: field.startJournal(in: parent), kind: kind)
    pending.kind = max(pending.kind, kind)
    pendingWrite = pending
  }

  /// Brings the children in line with the field, if it was written.
  func reconcile() {
    guard let write = pendingWrite.take() else { return }
    let journal: Journal? = write.journal.flatMap { field.endJournal($0, in: parent) }
    if journal?.isStructural ?? true { tell(idsBeacon) }
    var keys: [AnyHashable] = journal?.touchedKeys ?? liveChildren.compactMap { $0.attachment?.key }
    if journal == nil && noticesNewChildren { keys += field.keys(in: parent).filter { live[$0] == nil } }
    for key in keys where !parent.status.isClosed { reconcile(key, after: write.kind) }
  }

  private var noticesNewChildren: Bool { declaration.isEager || appearanceBeacon != nil }

  private func reconcile(_ key: AnyHashable, after write: ParentWrite) {
    if let child = live[key] {
      guard !handDown(to: child, at: key, after: write) else { return }
      remove(child, reason: .removed)
    }
    guard noticesNewChildren, field.state(at: key, in: parent) != nil else { return }
    tell(appearanceBeacon)
    if declaration.isEager { _ = child(at: key) }
  }

  /// Gives a child the state that its parent has for it. Returns false if that state is gone or is another child's.
  private func handDown(to child: Node, at key: AnyHashable, after write: ParentWrite) -> Bool {
    guard let state = field.state(at: key, in: parent) else { return false }
    switch ChildFate(of: child, given: state, in: field, after: write) {
    case .replaced: return false
    case .changed(let kind): StateAccess(node: child).assign(state, kind: kind, by: .parent)
    case .unchanged: break
    }
    for share in child.attachment?.shares ?? [] { share.handDown() }
    return true
  }

  private func makeChild(at key: AnyHashable) -> Node? {
    guard let state = field.state(at: key, in: parent) else { return nil }
    let child: Node = Node(
      state: StateMemory(copying: state), setup: declaration.makeFeature(), runtime: parent.runtime)
    births += 1
    child.madeFamily.attachment = Attachment(link: self, key: key, order: births, caseName: field.caseName(of: child))
    Subscriptions(node: child).updateMask()
    live[key] = child
    return child
  }

  private func remove(_ child: Node, reason: CallOffReason) {
    guard let attachment = child.attachment, attachment.link === self else { return }
    live[attachment.key] = nil
    if live.isEmpty { live = [:] }
    let shares: [any Share] = exchange(&attachment.shares, with: [])
    for share in shares { share.stopFollowing() }
    attachment.detach()
    // A view of a parent that is closing goes on showing its children.
    if !parent.status.isClosed { tell(attachment.presenceBeacon) }
    // Its clean-ups may put a shared field back, and must start from the latest value to do so.
    for share in shares {
      share.handUp()
      share.handDown()
    }
    Lifecycle(node: child).close(reason: reason)
    for share in shares { share.handUp() }
    parent.madeFamily.adoptUnfinishedWork(of: child)
  }

  private func tell(_ beacon: Beacon?) {
    if let beacon { parent.runtime.schedule(beacon.delivery) }
  }
}
