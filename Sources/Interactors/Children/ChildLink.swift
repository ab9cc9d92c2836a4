import CueObservation
import CueSupport

final class ChildLink<State: Sendable, Action: Sendable, Field, ChildState: Sendable>: Link {
  private typealias ChildNode = StateNode<ChildState>

  /// How a parent's write bears on whether a child without an id is still the same child.
  private enum Assignment {
    /// A change in place, which keeps it.
    case none
    /// An assignment to something that holds the field, which keeps it if its state is the same.
    case enclosing
    /// An assignment to the field itself, which replaces it.
    case direct
  }

  private let field: WritableKeyPath<State, Field>
  private let offset: Int?
  private let shape: Shape<Field, ChildState>
  private let plan: ChildPlan<State, Action, ChildState>
  private let isEager: Bool
  private lazy var isSame: Sameness<ChildState> = Sameness()
  private var live: [AnyHashable: ChildNode] = [:]
  private var births: Int = 0
  /// Set from the parent's write until it is reconciled.
  private var write: (journal: JournalToken?, assignment: Assignment)?

  init(
    parent: Engine<State, Action>, keyPath: WritableKeyPath<State, Field>, shape: Shape<Field, ChildState>,
    plan: ChildPlan<State, Action, ChildState>
  ) {
    var visited: Set<ObjectIdentifier> = []
    (field, offset, self.shape, self.plan) = (keyPath, ByteRange(keyPath)?.start, shape, plan)
    isEager = plan.isEager(visited: &visited)
    super.init(
      parent: parent, keyPath: keyPath, range: StateNode.range(of: keyPath),
      isInline: shape.isPermanent && offset != nil)
  }

  private var engine: Engine<State, Action> { unsafeDowncast(parent, to: Engine<State, Action>.self) }

  override var liveChildren: [Node] {
    live.values.sorted { $0.extras?.attachment?.order ?? 0 < $1.extras?.attachment?.order ?? 0 }
  }

  override func activate() {
    guard isEager else { return }
    for key in readField(shape.keys) { _ = child(at: key) }
  }

  override func willWrite(to written: AnyKeyPath, kind: WriteKind, by accessor: Accessor) {
    if write == nil {
      write = (nil, .none)
      // Starting a journal through a computed property would run its setter.
      if let start = shape.startJournal, offset != nil {
        let token: JournalToken = JournalToken()
        changeField { start(&$0, token) }
        write?.journal = token
      }
    }
    guard kind != .inPlace, write?.assignment != .direct else { return }
    if written == keyPath && !accessor.isParent {
      write?.assignment = .direct
    } else if (written as? PartialKeyPath<State>).flatMap(MemoryLayout<State>.offset) != nil {
      // A computed property's setter may well change the field in place.
      write?.assignment = .enclosing
    }
  }

  override func reconcile() {
    guard let (token, assignment) = write.take() else { return }
    let journal: (keys: [AnyHashable], isStructural: Bool)? = token.flatMap { token in
      changeField { shape.endJournal?(&$0, token) }
    }
    if journal?.isStructural ?? true { tell(&structure) }
    var keys: [AnyHashable] = journal?.keys ?? liveChildren.compactMap { $0.extras?.attachment?.key }
    if journal == nil && (isEager || appearance != nil) { keys += readField(shape.keys).filter { live[$0] == nil } }
    for key in keys where !parent.isClosed { reconcile(key, after: assignment) }
  }

  override func pull() {
    guard write == nil else { return }
    for child in exchange(&staleChildren, with: []) {
      guard let attachment = child.extras?.attachment, attachment.link === self else { continue }
      if child.runtime.openWrites > 0 { child.runtime.checkOverlap(child.whole.offset(by: child.base), keyPath: field) }
      if child.hasStaleFields { child.refresh(child.whole) }
      attachment.isStale = false
      copyIn(unsafeDowncast(child, to: ChildNode.self), attachment)
    }
  }

  override func checkKey(of child: Node) {
    guard let key = shape.ownKey?(unsafeDowncast(child, to: ChildNode.self).pointer) else { return }
    if key != child.extras?.attachment?.key { parent.refresh(range) }
  }

  override func removeChildren(reason: CallOffReason) {
    for child in liveChildren { remove(child, reason: reason) }
    staleChildren = []
  }

  override func prepareForReset() {
    if !shape.isPermanent { removeChildren(reason: .reset) }
  }

  override func takes(action: Any.Type, id: (any Hashable)?) -> Bool {
    action == plan.actionType && id.map { ObjectIdentifier(type(of: $0)) } == shape.keyType.map(ObjectIdentifier.init)
  }

  override func child(id: (any Hashable)?) -> Node? {
    child(at: Self.key(for: id))
  }

  override func remnant(id: (any Hashable)?) -> Node? {
    if let known = live[Self.key(for: id)] { return known }
    guard let child = makeChild(at: Self.key(for: id)) else { return nil }
    remove(child, reason: .removed)
    child.activate()
    return child
  }

  override func listens(to event: Any.Type) -> Bool { plan.listeners.contains { $0.type == event } }

  override func tellParent(_ event: any Sendable, from child: Node, run: Run) {
    guard !parent.isClosed else { return }
    let state: ChildState = unsafeDowncast(child, to: ChildNode.self).readState(by: nil)
    for action in plan.listeners.compactMap({ $0.action(event, state) }) {
      engine.accept(engine.makeRun(action, site: run.site), from: run, isAwaited: false)
    }
  }

  override func dismiss(_ child: Node) -> Bool {
    guard let remove = shape.remove else { return false }
    // A child that has changed its own id gets its new key when it is pulled.
    if parent.hasStaleFields { parent.refresh(range) }
    if let key = child.extras?.attachment?.key { engine.change(field, by: .store(.dismissal)) { remove(&$0, key) } }
    return true
  }

  private static func key(for id: (any Hashable)?) -> AnyHashable {
    id.map { AnyHashable($0) } ?? Shape<Field, ChildState>.onlyKey
  }

  private func child(at key: AnyHashable) -> ChildNode? {
    if let known = live[key] { return known }
    guard !parent.isClosed else { return nil }
    _ = parent.prepareRead(range, of: field, by: nil)
    if let known = live[key] { return known }
    guard let child = makeChild(at: key) else { return nil }
    bringToLife(child)
    return child
  }

  private func makeChild(at key: AnyHashable) -> ChildNode? {
    guard let copy = fetch(key) else { return nil }
    defer { withExtendedLifetime(copy) {} }
    let state: UnsafePointer<ChildState> = UnsafePointer(copy.base.assumingMemoryBound(to: ChildState.self))
    let child: ChildNode = plan.makeNode(state, parent.runtime)
    births += 1
    child.madeExtras.attachment = Attachment(
      link: self, key: key, showsKey: shape.keyType != nil, order: births, caseName: shape.caseName(state))
    child.updateConcern()
    live[key] = child
    return child
  }

  private func bringToLife(_ child: ChildNode) {
    parent.runtime.holdingStarts {
      if !plan.shares.isEmpty {
        let lifetime: Lifetime = Lifetime()
        child.extras?.attachment?.sharing = lifetime
        child.extras?.attachment?.shares = plan.shares.map { $0(engine, child, lifetime) }
      }
      child.activate()
    }
  }

  private func reconcile(_ key: AnyHashable, after assignment: Assignment) {
    if let child = live[key] {
      guard !handDown(to: child, at: key, after: assignment) else {
        for share in child.extras?.attachment?.shares ?? [] { share.handDown() }
        return
      }
      remove(child, reason: .removed)
    }
    guard isEager || appearance != nil, fetch(key) != nil else { return }
    tell(&appearance)
    if isEager { _ = child(at: key) }
  }

  /// Gives a child the state that its parent has for it. Returns false if that state is gone or is another child's.
  private func handDown(to child: ChildNode, at key: AnyHashable, after assignment: Assignment) -> Bool {
    guard let copy = fetch(key) else { return false }
    defer { withExtendedLifetime(copy) {} }
    let state: UnsafePointer<ChildState> = UnsafePointer(copy.base.assumingMemoryBound(to: ChildState.self))
    let hasID: Bool = ChildState.self is any Identifiable.Type
    let isAnonymous: Bool = !hasID && !shape.isPermanent && shape.keyType == nil
    if hasID ? !haveOneID(state, child.pointer) : isAnonymous && assignment == .direct { return false }
    guard !Sameness.isCopy(state, of: child.pointer) else { return true }
    let kind: WriteKind =
      isSame.compare(state, child.pointer) ? .repeating : assignment == .none ? .inPlace : .replacing
    if isAnonymous && kind == .replacing { return false }
    _ = child.beginWrite(child.whole, of: child.identity, kind: kind, by: .parent)
    child.pointer.update(from: state, count: 1)
    child.runtime.endWrite()
    return true
  }

  private func haveOneID(_ first: UnsafePointer<ChildState>, _ second: UnsafePointer<ChildState>) -> Bool {
    (first.pointee as? any Identifiable)?.hasID(of: second.pointee) == true
  }

  private func copyIn(_ child: ChildNode, _ attachment: Attachment) {
    let key: AnyHashable = changeField { shape.write(&$0, attachment.key, child.pointer.pointee) }
    guard key != attachment.key else { return }
    live[attachment.key] = nil
    live[key] = child
    attachment.key = key
    tell(&structure)
    parent.admitObserversSoon()
  }

  private func remove(_ child: Node, reason: CallOffReason) {
    guard let attachment = child.extras?.attachment, attachment.link === self else { return }
    live[attachment.key] = nil
    if live.isEmpty { live = [:] }
    attachment.sharing?.end()
    let shares: [any Share] = exchange(&attachment.shares, with: [])
    attachment.detach()
    // A view of a parent that is closing goes on showing its children.
    if !parent.isClosed { tell(&attachment.presence) }
    // Its clean-ups may put a shared field back, and must start from the latest value to do so.
    for share in shares {
      share.handUp()
      share.handDown()
    }
    child.close(reason: reason)
    for share in shares { share.handUp() }
    parent.adoptUnfinishedWork(of: child)
  }

  private func tell(_ beacon: inout Beacon?) {
    if let beacon = beacon.take() { parent.runtime.schedule(beacon.delivery) }
  }

  private func readField<Result>(_ body: (Field) -> Result) -> Result {
    guard let offset else { return readComputedField(body) }
    return body((parent.base + offset).assumingMemoryBound(to: Field.self).pointee)
  }

  private func readComputedField<Result>(_ body: (Field) -> Result) -> Result {
    body(engine.pointer.pointee[keyPath: field])
  }

  /// The parent's state for a child, on the heap. A debug build gives each temporary its own room on the stack, so code
  /// that may handle a large state works through a pointer, in functions that make one copy at most.
  private func fetch(_ key: AnyHashable) -> StateCopy? {
    let state: UnsafeMutablePointer<ChildState?> = .allocate(capacity: 1)
    readField { state.initialize(to: shape.read($0, key)) }
    // An optional that has a value has it at its own address.
    let copy: StateCopy = StateCopy(owning: state)
    return Self.hasValue(state) ? copy : nil
  }

  private static func hasValue(_ state: UnsafePointer<ChildState?>) -> Bool {
    if case .some = state.pointee { true } else { false }
  }

  /// Changes the field without telling anyone: its observers have heard of the child's writes already.
  private func changeField<Result>(_ body: (inout Field) -> Result) -> Result {
    guard let offset else { return body(&engine.pointer.pointee[keyPath: field]) }
    return body(&(parent.base + offset).assumingMemoryBound(to: Field.self).pointee)
  }
}

extension Identifiable {
  fileprivate func hasID(of other: Any) -> Bool { id == (other as? Self)?.id }
}
