import Cue

/// Performs a program's steps on a tree of stores.
@MainActor
final class TreeDriver {
  /// Lets go of the actions that are being held.
  let end: Latch = Latch()
  private let tree: StoreTree
  private let afterDirectWrite: () -> Void

  private var root: JobStore<Trunk> { tree.root }

  init(of tree: StoreTree, afterDirectWrite: @escaping () -> Void) {
    self.tree = tree
    self.afterDirectWrite = afterDirectWrite
  }

  func run<State>(
    on store: JobStore<State>?, _ body: @escaping @Sendable (isolated Job<State>.Handle) throws -> Void
  ) async {
    guard let store else { return tree.faults.add("A child has no store.") }
    await store.dispatch(Job { try body($0) })
  }

  func perform(_ step: TreeStep) async {
    switch step {
    case .act(let seat, let deed):
      switch seat {
      case .root: await perform(deed, on: root)
      case .left, .right: await perform(deed, on: tree.bough(seat))
      case .sheet, .page: await perform(deed, on: tree.form(seat)) { $0.entry.value += Truth.mark }
      default: await perform(deed, on: tree.twig(seat))
      }
    case .reset(let seat, let own):
      switch seat {
      case .left, .right: await run(on: tree.bough(seat)) { $0.reset(to: Bough(own: own)) }
      case .sheet, .page:
        await run(on: tree.form(seat)) { $0.reset(to: EntryForm(own: own, entry: TreeEntry(id: $0.entry.id))) }
      default: await run(on: tree.twig(seat)) { $0.reset(to: Twig(own: own)) }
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
    case .leftSetsUser(.leftInner, let user): await run(on: tree.bough(.left)) { $0.inner.user = user }
    case .leftSetsUser(_, let user): await run(on: tree.bough(.left)) { $0.popup?.user = user }
    case .otherTwin(let order): await tree.otherTwin.dispatch(order)
    case .present(.right, let own): await run(on: root) { $0.right = Bough(own: own) }
    case .present(let seat, let own): await run(on: tree.bough(seat)) { $0.popup = Twig(own: own) }
    case .remove(.right): await run(on: root) { $0.right = nil }
    case .remove(.sheet): await run(on: root) { $0.sheet = nil }
    case .remove(.page(0)): await run(on: root) { $0.path.popToRoot() }
    case .remove(.page(let depth)):
      await run(on: root) { store in
        if let id = store.path.ids.dropFirst(depth).first { store.path.pop(from: id) }
      }
    case .remove(let seat): await run(on: tree.bough(seat)) { $0.popup = nil }
    case .openSheet(let id): await run(on: root) { $0.sheet = EntryForm(entry: TreeEntry(id: id)) }
    case .push(let id, let isEdit):
      let form: EntryForm = EntryForm(entry: TreeEntry(id: id))
      await run(on: root) { $0.path.push(isEdit ? .edit(form) : .detail(form)) }
    case .formSetsValue(let seat, let value, let spelling):
      await write(value, to: \.entry.value, within: \.entry, of: tree.form(seat), spelling) { $0.value = value }
    case .formChangesID(let seat, let id): await run(on: tree.form(seat)) { $0.entry.id = id }
    case .rootSetsSheetsValue(let value): await run(on: root) { $0.sheet?.entry.value = value }
    case .setValue(let id, let value, let writer): await set(value, ofRow: id, by: writer)
    case .insert(let id, let value, let offset):
      await run(on: root) { try $0.rows.insert(TreeEntry(id: id, value: value), at: offset) }
    case .append(let ids): await run(on: root) { try $0.rows.append(contentsOf: ids.map { TreeEntry(id: $0) }) }
    case .delete(let id, byItself: true): await run(on: tree.row(id)) { $0.dismiss() }
    case .delete(let id, byItself: false): await run(on: root) { $0.rows.remove(id: id) }
    case .deleteAt(let offsets): await run(on: root) { $0.rows.remove(atOffsets: offsets) }
    case .rowChangesID(let id, let new, let value):
      await run(on: tree.row(id)) { store in
        store.id = new
        store.value = value
      }
    case .chain(let target, let value, let does, let waitsFor):
      await assign(value, to: target, doing: does, waitingFor: waitsFor)
    case .method(let seat, let does):
      switch seat {
      case .root: refill(Trunk.paths.scrap, of: root, doing: does)
      case .left, .right: refill(Bough.paths.scrap, of: tree.bough(seat), doing: does)
      case .sheet: refill(EntryForm.paths.scrap, of: tree.form(seat), doing: does)
      default: refill(Twig.paths.scrap, of: tree.twig(seat), doing: does)
      }
    case .rowsMethod(let id, let does): refill(\.scrap, of: tree.row(id), doing: does)
    }
  }

  /// Whatever reads the field's place in the state meanwhile finds a freed buffer, which a sanitizer reports.
  private func refill<State>(
    _ path: WritableKeyPath<State, [Int]> & Sendable, of store: JobStore<State>?, doing steps: [TreeStep]
  ) {
    guard let store else { return tree.faults.add("A child has no store.") }
    func refill(_ scrap: inout [Int]) {
      scrap = []
      steps.forEach(performDirectly)
      scrap = Array(1...3)
    }
    store[dynamicMember: path] = Array(4...5)
    refill(&store[dynamicMember: path])
    if store[dynamicMember: path] != [1, 2, 3] && !store.engine.isClosed {
      tree.faults.add("A method's change was lost.")
    }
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
    case .ownOfPopup(let seat): await tree.bough(seat)?.dispatch(Job { $0.popup?.own = await value() })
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
    case .act(let seat, let deed) where seat == .left || seat == .right: performDirectly(deed, on: tree.bough(seat))
    case .act(let seat, let deed) where seat == .sheet || seat == .page(0): performDirectly(deed, on: tree.form(seat))
    case .act(let seat, let deed): performDirectly(deed, on: tree.twig(seat))
    case .formSetsValue(let seat, let value, _): tree.form(seat)?.entry.value = value
    case .rootSetsSheetsValue(let value): root.sheet?.entry.value = value
    case .setValue(let id, let value, .parent): root.rows[id: id]?.value = value
    case .setValue(let id, let value, .row): tree.row(id)?.value = value
    case .setValue(let id, let value, _): tree.row(id).map(tree.remark)?.value = value
    case .append(let ids): try? root.rows.append(contentsOf: ids.map { TreeEntry(id: $0) })
    case .delete(let id, _): root.rows.remove(id: id)
    case .openSheet(let id): root.sheet = EntryForm(entry: TreeEntry(id: id))
    case .push(let id, _): root.path.push(.detail(EntryForm(entry: TreeEntry(id: id))))
    case .present(.right, let own): root.right = Bough(own: own)
    case .present(let seat, let own): tree.bough(seat)?.popup = Twig(own: own)
    case .remove(.right): root.right = nil
    case .remove(.sheet): root.sheet = nil
    case .remove(let seat): tree.bough(seat)?.popup = nil
    default: tree.faults.add("\(step) needs an action.")
    }
    afterDirectWrite()
  }

  private func performDirectly<State: AccountHolder>(_ deed: Deed, on store: JobStore<State>?) {
    switch deed {
    case .setUser(let user, _): store?[dynamicMember: State.paths.user] = user
    case .setOwn(let own): store?[dynamicMember: State.paths.own] = own
    default: tree.faults.add("\(deed) needs an action.")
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
    case .row: await run(on: tree.row(id)) { $0.value = value }
    case .rowsChild: await run(on: tree.row(id).map(tree.remark)) { $0.value = value }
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
