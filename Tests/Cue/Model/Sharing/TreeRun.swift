import Cue
import CueSupport
import Testing

/// Checks one program's run against the model.
@MainActor
final class TreeRun {
  private let tree: StoreTree = StoreTree()
  private var tokens: [SubscriptionToken] = []
  /// The last name that the observer of a grandchild was given.
  private var observedName: String?
  private let recordedState: Locked<Trunk?> = Locked(nil)

  private var root: JobStore<Trunk> { tree.root }

  /// How the stores first differ from the model, if they do. Steps that are not possible are passed over.
  static func disagreement(in program: [TreeStep], watching watch: SharingWatch) async -> String? {
    let run: TreeRun = TreeRun()
    let driver: TreeDriver = TreeDriver(of: run.tree) {
      if watch == .children { run.checkAgreement(in: "a chain's right side") }
    }
    defer {
      run.tokens = []
      driver.end.open()
    }
    if watch == .observers { run.observe() }
    if watch == .recording { run.record() }
    var truth: Truth = Truth()
    for step in program {
      guard truth.apply(step) else { continue }
      await driver.perform(step)
      // Actions start in order, so those that the step has started have run when this one has.
      await driver.run(on: run.root) { _ in }
      let readsChildren: Bool = watch == .children || watch == .observers
      if watch != .endOnly, let text = run.difference(from: truth, readingChildren: readsChildren) { return text }
    }
    return run.difference(from: truth, readingChildren: true)
  }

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
    guard tree.births.values == truth.births else {
      return "Interactors were made from \(tree.births.values), not \(truth.births)."
    }
    if let observedName, observedName != truth.user.name { return "An observer last heard \(observedName)." }
    return tree.faults.values.first
  }

  private func contentsOfChildren() -> TreeContents {
    var contents: TreeContents = TreeContents()
    for seat in [Seat.left, .right] { contents.add(tree.bough(seat)?.state, at: seat) }
    for seat in Seat.left.descendants + Seat.right.descendants + [.twin] {
      contents.add(tree.twig(seat)?.state, at: seat)
    }
    for seat in [Seat.sheet] + root.childIDs(of: \.path).indices.map(Seat.page) {
      contents.add(tree.form(seat)?.state, at: seat)
    }
    contents.rows = root.childIDs(of: \.rows).compactMap(tree.row).map { [$0.id, $0.value, tree.remark(of: $0).value] }
    var other: TreeContents = TreeContents()
    other.add(tree.otherTwin.state, at: .twin)
    if other.seats[.twin] != contents.seats[.twin] { tree.faults.add("The two children over one field differ.") }
    contents.seats[.root] = TreeContents.Holder(user: root.user.contents, own: root.own)
    contents.pagesAreEdits = root.path.map(\.isEdit)
    contents.heard = root.heard
    return contents
  }

  private func observe() {
    tokens = [
      root.observe(keepingHistory: 0) { [unowned self] state, _ in
        if !TreeContents(state).isOfOneMind { tree.faults.add("An observer was given a state whose parts disagree.") }
        checkAgreement(in: "an observer of the root's state")
      },
      root.observe(\.rows) { [unowned self] _ in checkAgreement(in: "an observer of the rows") },
    ]
    let token: SubscriptionToken? = tree.twig(.leftInner)?.observe(\.user.name) { [unowned self] name in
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
      tree.faults.add("In \(place), the children differ from the root: \(text).")
    } else if !children.isOfOneMind {
      tree.faults.add("In \(place), shared fields disagree.")
    }
  }
}
