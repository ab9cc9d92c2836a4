import Cue
import CueSupport
import Testing

/// One program's run against a tree of stores.
@MainActor
final class TreeRun {
  private typealias JobStore<State: Sendable> = Store<State, Job<State>>

  private let root: JobStore<Trunk>
  private let watch: SharingWatch
  private let births: Recorder<String> = Recorder()
  private let faults: Recorder<String> = Recorder()
  private let end: Latch = Latch()
  private var tokens: [SubscriptionToken] = []
  /// The last name that the observer of a grandchild was given.
  private var observedName: String?
  private let recordedState: Locked<Trunk?> = Locked(nil)

  private init(watching watch: SharingWatch) {
    self.watch = watch
    root = Store(state: Trunk(), interactor: TrunkLogic(births: births)) { [faults] in faults.add($0.description) }
  }

  /// How the stores first differ from the model, if they do. Steps that are not possible are passed over.
  static func disagreement(in program: [TreeStep], watching watch: SharingWatch) async -> String? {
    let tree: TreeRun = TreeRun(watching: watch)
    defer {
      tree.tokens = []
      tree.end.open()
    }
    if watch == .observers { tree.observe() }
    if watch == .recording { tree.record() }
    var truth: Truth = Truth()
    for step in program {
      guard truth.apply(step) else { continue }
      await tree.perform(step)
      // Actions start in order, so those that the step has started have run when this one has.
      await tree.run(on: tree.root) { _ in }
      let readsChildren: Bool = watch == .children || watch == .observers
      if watch != .endOnly, let text = tree.difference(from: truth, readingChildren: readsChildren) { return text }
    }
    return tree.difference(from: truth, readingChildren: true)
  }

  // MARK: Checking

  private func difference(from truth: Truth, readingChildren: Bool) -> String? {
    let expected: TreeContents = truth.contents
    if let state = recordedState.withLock({ $0 }), let text = TreeContents(state).difference(from: expected) {
      return "In the recording, \(text)."
    }
    if readingChildren, let text = contentsOfChildren().difference(from: expected) {
      return "In the children, \(text)."
    }
    let state: Trunk = root.state
    if let text = TreeContents(state).difference(from: expected) { return "In the root, \(text)." }
    let isIndexed: Bool = truth.rows.enumerated().allSatisfy { state.rows.index(id: $1.id) == $0 }
    guard isIndexed, state.rows.ids == truth.rows.map(\.id) else { return "The list's ids are not its rows'." }
    guard births.values == truth.births else {
      return "Interactors were made from \(births.values), not \(truth.births)."
    }
    if let observedName, observedName != truth.user.name { return "An observer last heard \(observedName)." }
    return faults.values.first
  }

  private func contentsOfChildren() -> TreeContents {
    var contents: TreeContents = TreeContents()
    for seat in [Seat.left, .right] { contents.add(bough(seat)?.state, at: seat) }
    for seat in Seat.left.descendants + Seat.right.descendants + [.twin] { contents.add(twig(seat)?.state, at: seat) }
    for seat in [Seat.sheet] + root.childIDs(of: \.path).indices.map(Seat.page) {
      contents.add(form(seat)?.state, at: seat)
    }
    contents.rows = root.childIDs(of: \.rows).compactMap(row).map { [$0.id, $0.value, remark(of: $0).value] }
    var other: TreeContents = TreeContents()
    other.add(otherTwin.state, at: .twin)
    if other.seats[.twin] != contents.seats[.twin] { faults.add("The two children over one field differ.") }
    contents.seats[.root] = TreeContents.Holder(user: root.user.contents, own: root.own)
    contents.pagesAreEdits = root.path.map(\.isEdit)
    contents.heard = root.heard
    return contents
  }

  private func observe() {
    tokens = [
      root.observe(keepingHistory: 0) { [unowned self] state, _ in
        if !TreeContents(state).isOfOneMind { faults.add("An observer was given a state whose parts disagree.") }
        checkAgreement(in: "an observer of the root's state")
      },
      root.observe(\.rows) { [unowned self] _ in checkAgreement(in: "an observer of the rows") },
    ]
    let token: SubscriptionToken? = twig(.leftInner)?.observe(\.user.name) { [unowned self] name in
      observedName = name
      checkAgreement(in: "an observer of a grandchild")
    }
    if let token { tokens.append(token) }
  }

  private func record() {
    root.engine.listen(during: Lifetime(), needingWholeState: true) { [weak self] event in
      if let state = event.wholeState as? Trunk { self?.recordedState.withLock { $0 = state } }
    }
  }

  private func checkAgreement(in place: String) {
    let children: TreeContents = contentsOfChildren()
    if let text = children.difference(from: TreeContents(root.state)) {
      faults.add("In \(place), the children differ from the root: \(text).")
    } else if !children.isOfOneMind {
      faults.add("In \(place), shared fields disagree.")
    }
  }

  // MARK: Finding stores

  private var otherTwin: Store<Twig, OtherTwinLogic.Order> { root.childStore(\.twin) }

  private func bough(_ seat: Seat) -> JobStore<Bough>? {
    switch seat {
    case .left, .leftInner, .leftPopup: root.childStore(\.left) as JobStore<Bough>
    default: root.childStore(\.right)
    }
  }

  private func twig(_ seat: Seat) -> JobStore<Twig>? {
    switch seat {
    case .twin: root.childStore(\.twin) as JobStore<Twig>
    case .leftInner, .rightInner: bough(seat).map { $0.childStore(\.inner) as JobStore<Twig> }
    default: bough(seat)?.childStore(\.popup, action: Job<Twig>.self)
    }
  }

  private func form(_ seat: Seat) -> JobStore<EntryForm>? {
    guard case .page(let depth) = seat else { return root.childStore(\.sheet) }
    guard let id = root.childIDs(of: \.path).dropFirst(depth).first else { return nil }
    return root.childStore(\.path, id: id, case: EntryPage.detail)
      ?? root.childStore(\.path, id: id, case: EntryPage.edit)
  }

  private func row(_ id: Int) -> JobStore<TreeEntry>? { root.childStore(\.rows, id: id) }

  private func remark(of row: JobStore<TreeEntry>) -> JobStore<Remark> { row.childStore(\.remark) }

  // MARK: Acting

  private func run<State>(
    on store: JobStore<State>?, _ body: @escaping @Sendable (isolated Job<State>.Handle) throws -> Void
  ) async {
    guard let store else { return faults.add("A child has no store.") }
    await store.dispatch(Job { try body($0) })
  }

  private func perform(_ step: TreeStep) async {
    switch step {
    case .act(let seat, let deed):
      switch seat {
      case .root: await perform(deed, on: root)
      case .left, .right: await perform(deed, on: bough(seat))
      case .sheet, .page: await perform(deed, on: form(seat)) { $0.entry.value += Truth.mark }
      default: await perform(deed, on: twig(seat))
      }
    case .reset(let seat, let own):
      switch seat {
      case .left, .right: await run(on: bough(seat)) { $0.reset(to: Bough(own: own)) }
      case .sheet, .page:
        await run(on: form(seat)) { $0.reset(to: EntryForm(own: own, entry: TreeEntry(id: $0.entry.id))) }
      default: await run(on: twig(seat)) { $0.reset(to: Twig(own: own)) }
      }
    case .rootSetsUser(let seat, let user):
      await run(on: root) { store in
        switch seat {
        case .left: store.left.user = user
        case .leftInner: store.left.inner.user = user
        case .leftPopup: store.left.popup?.user = user
        case .right: store.right?.user = user
        case .rightInner: store.right?.inner.user = user
        case .rightPopup: store.right?.popup?.user = user
        case .twin: store.twin.user = user
        default: store.sheet?.user = user
        }
      }
    case .leftSetsUser(.leftInner, let user): await run(on: bough(.left)) { $0.inner.user = user }
    case .leftSetsUser(_, let user): await run(on: bough(.left)) { $0.popup?.user = user }
    case .otherTwin(let order): await otherTwin.dispatch(order)
    case .present(.right, let own): await run(on: root) { $0.right = Bough(own: own) }
    case .present(let seat, let own): await run(on: bough(seat)) { $0.popup = Twig(own: own) }
    case .remove(.right): await run(on: root) { $0.right = nil }
    case .remove(.sheet): await run(on: root) { $0.sheet = nil }
    case .remove(.page(0)): await run(on: root) { $0.path.popToRoot() }
    case .remove(.page(let depth)):
      await run(on: root) { store in
        if let id = store.path.ids.dropFirst(depth).first { store.path.pop(from: id) }
      }
    case .remove(let seat): await run(on: bough(seat)) { $0.popup = nil }
    case .openSheet(let id): await run(on: root) { $0.sheet = EntryForm(entry: TreeEntry(id: id)) }
    case .push(let id, let isEdit):
      let form: EntryForm = EntryForm(entry: TreeEntry(id: id))
      await run(on: root) { $0.path.push(isEdit ? .edit(form) : .detail(form)) }
    case .formSetsValue(let seat, let value, let spelling):
      await write(value, to: \.entry.value, within: \.entry, of: form(seat), spelling) { $0.value = value }
    case .formChangesID(let seat, let id): await run(on: form(seat)) { $0.entry.id = id }
    case .rootSetsSheetsValue(let value): await run(on: root) { $0.sheet?.entry.value = value }
    case .setValue(let id, let value, let writer): await set(value, ofRow: id, by: writer)
    case .insert(let id, let value, let offset):
      await run(on: root) { try $0.rows.insert(TreeEntry(id: id, value: value), at: offset) }
    case .append(let ids): await run(on: root) { try $0.rows.append(contentsOf: ids.map { TreeEntry(id: $0) }) }
    case .delete(let id, byItself: true): await run(on: row(id)) { $0.dismiss() }
    case .delete(let id, byItself: false): await run(on: root) { $0.rows.remove(id: id) }
    case .deleteAt(let offsets): await run(on: root) { $0.rows.remove(atOffsets: offsets) }
    case .rowChangesID(let id, let new, let value):
      await run(on: row(id)) { store in
        store.id = new
        store.value = value
      }
    case .chain(let target, let value, let does, let waitsFor):
      await assign(value, to: target, doing: does, waitingFor: waitsFor)
    case .method(let seat, let does):
      switch seat {
      case .root: refill(Trunk.paths.scrap, of: root, doing: does)
      case .left, .right: refill(Bough.paths.scrap, of: bough(seat), doing: does)
      case .sheet: refill(EntryForm.paths.scrap, of: form(seat), doing: does)
      default: refill(Twig.paths.scrap, of: twig(seat), doing: does)
      }
    case .rowsMethod(let id, let does): refill(\.scrap, of: row(id), doing: does)
    }
  }

  /// Whatever reads the field's place in the state meanwhile finds a freed buffer, which a sanitizer reports.
  private func refill<State>(
    _ path: WritableKeyPath<State, [Int]> & Sendable, of store: JobStore<State>?, doing steps: [TreeStep]
  ) {
    guard let store else { return faults.add("A child has no store.") }
    func refill(_ scrap: inout [Int]) {
      scrap = []
      steps.forEach(performDirectly)
      scrap = Array(1...3)
    }
    store[dynamicMember: path] = Array(4...5)
    refill(&store[dynamicMember: path])
    if store[dynamicMember: path] != [1, 2, 3] && !store.engine.isClosed { faults.add("A method's change was lost.") }
  }

  private func assign(_ number: Int, to target: ChainTarget, doing direct: [TreeStep], waitingFor later: [TreeStep])
    async
  {
    let doDirect: @Sendable () -> Void = { [self] in MainActor.assumeIsolated { direct.forEach(performDirectly) } }
    let hasEnded: Latch = Latch()
    @Sendable nonisolated(nonsending) func value() async -> Int {
      defer { hasEnded.open() }
      doDirect()
      if !later.isEmpty { await Task { @MainActor in for step in later { await perform(step) } }.value }
      return number
    }
    switch target {
    case .own(.leftPopup): await root.dispatch(Job { $0.left.popup?.own = await value() })
    case .own(.right): await root.dispatch(Job { $0.right?.own = await value() })
    case .own(.rightInner): await root.dispatch(Job { $0.right?.inner.own = await value() })
    case .own(.rightPopup): await root.dispatch(Job { $0.right?.popup?.own = await value() })
    case .own: await root.dispatch(Job { $0.sheet?.own = await value() })
    case .ownOfPopup(let seat): await bough(seat)?.dispatch(Job { $0.popup?.own = await value() })
    case .userID(.leftPopup): await root.dispatch(Job { $0.left.popup?.user.id = await value() })
    case .userID(.rightInner): await root.dispatch(Job { $0.right?.inner.user.id = await value() })
    case .userID: await root.dispatch(Job { $0.sheet?.user.id = await value() })
    case .sheetsRemark: await root.dispatch(Job { $0.sheet?.entry.remark.value = await value() })
    case .remark(let id): await root.dispatch(Job { $0.rows[id: id]?.remark.value = await value() })
    }
    // The wait for an action ends as soon as that is called off.
    await hasEnded.wait()
  }

  /// Does one of the generator's direct writes through a store, without an action.
  private func performDirectly(_ step: TreeStep) {
    switch step {
    case .act(.root, let deed): performDirectly(deed, on: root)
    case .act(let seat, let deed) where seat == .left || seat == .right: performDirectly(deed, on: bough(seat))
    case .act(let seat, let deed) where seat == .sheet || seat == .page(0): performDirectly(deed, on: form(seat))
    case .act(let seat, let deed): performDirectly(deed, on: twig(seat))
    case .formSetsValue(let seat, let value, _): form(seat)?.entry.value = value
    case .rootSetsSheetsValue(let value): root.sheet?.entry.value = value
    case .setValue(let id, let value, .parent): root.rows[id: id]?.value = value
    case .setValue(let id, let value, .row): row(id)?.value = value
    case .setValue(let id, let value, _): row(id).map(remark)?.value = value
    case .append(let ids): try? root.rows.append(contentsOf: ids.map { TreeEntry(id: $0) })
    case .delete(let id, _): root.rows.remove(id: id)
    case .openSheet(let id): root.sheet = EntryForm(entry: TreeEntry(id: id))
    case .push(let id, _): root.path.push(.detail(EntryForm(entry: TreeEntry(id: id))))
    case .present(.right, let own): root.right = Bough(own: own)
    case .present(let seat, let own): bough(seat)?.popup = Twig(own: own)
    case .remove(.right): root.right = nil
    case .remove(.sheet): root.sheet = nil
    case .remove(let seat): bough(seat)?.popup = nil
    default: faults.add("\(step) needs an action.")
    }
    if watch == .children { checkAgreement(in: "a chain's right side") }
  }

  private func performDirectly<State: AccountHolder>(_ deed: Deed, on store: JobStore<State>?) {
    switch deed {
    case .setUser(let user, _): store?[dynamicMember: State.paths.user] = user
    case .setOwn(let own): store?[dynamicMember: State.paths.own] = own
    default: faults.add("\(deed) needs an action.")
    }
  }

  private func perform<State: AccountHolder>(
    _ deed: Deed, on store: JobStore<State>?, cleanUp: @escaping @Sendable (inout State) -> Void = { _ in }
  ) async {
    switch deed {
    case .setUser(let user, let spelling):
      await write(user.name, to: State.paths.name, within: State.paths.user, of: store, spelling) { $0 = user }
    case .setOwn(let own): await run(on: store) { $0[dynamicMember: State.paths.own] = own }
    case .shout: await run(on: store) { $0.emit(Shout()) }
    case .dismiss: await run(on: store) { $0.dismiss() }
    case .hold:
      store?.start(
        Job { [end] store in
          store.finally { state in
            state.user.name += "+"
            cleanUp(&state)
          }
          await end.wait()
        })
    }
  }

  /// Writes `part` to `partPath` if the spelling is in place, and otherwise gives all of `field` its changed value.
  private func write<State, Field: Sendable, Part: Sendable>(
    _ part: Part, to partPath: WritableKeyPath<State, Part> & Sendable,
    within field: WritableKeyPath<State, Field> & Sendable,
    of store: JobStore<State>?, _ spelling: Spelling, _ change: @escaping @Sendable (inout Field) -> Void
  ) async {
    switch spelling {
    case .inPlace: await run(on: store) { $0[dynamicMember: partPath] = part }
    case .update: await run(on: store) { $0.update { change(&$0[keyPath: field]) } }
    case .assignment:
      await run(on: store) { store in
        var value: Field = store[dynamicMember: field]
        change(&value)
        store[dynamicMember: field] = value
      }
    case .wholeState:
      await run(on: store) { store in
        var state: State = store.state
        change(&state[keyPath: field])
        store.state = state
      }
    case .binding:
      if let store { change(&store[dynamicMember: field]) }
    }
  }

  private func set(_ value: Int, ofRow id: Int, by writer: RowWriter) async {
    switch writer {
    case .parent: await run(on: root) { $0.rows[id: id]?.value = value }
    case .row: await run(on: row(id)) { $0.value = value }
    case .rowsChild: await run(on: row(id).map(remark)) { $0.value = value }
    case .upsert:
      await run(on: root) { store in
        guard var entry = store.rows[id: id] else { return }
        entry.value = value
        store.rows.upsert(entry)
      }
    case .wholeList:
      await run(on: root) { store in
        store.rows = try IdentifiedList(
          store.rows.map { $0.id == id ? TreeEntry(id: id, value: value, remark: $0.remark) : $0 })
      }
    }
  }
}
