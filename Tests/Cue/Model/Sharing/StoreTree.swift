import Cue

/// The stores of one program, and what has gone wrong among them.
@MainActor
final class StoreTree {
  let root: JobStore<Trunk>
  let births: Recorder<String> = Recorder()
  let faults: Recorder<String> = Recorder()

  init() {
    root = Store(state: Trunk(), interactor: TrunkLogic(births: births)) { [faults] in faults.add($0.description) }
  }

  var otherTwin: Store<Twig, OtherTwinLogic.Order> { root.childStore(\.twin) }

  func bough(_ seat: Seat) -> JobStore<Bough>? {
    switch seat {
    case .left, .leftInner, .leftPopup: root.childStore(\.left) as JobStore<Bough>
    default: root.childStore(\.right)
    }
  }

  func twig(_ seat: Seat) -> JobStore<Twig>? {
    switch seat {
    case .twin: root.childStore(\.twin) as JobStore<Twig>
    case .leftInner, .rightInner: bough(seat).map { $0.childStore(\.inner) as JobStore<Twig> }
    default: bough(seat)?.childStore(\.popup, action: Job<Twig>.self)
    }
  }

  func form(_ seat: Seat) -> JobStore<EntryForm>? {
    guard case .page(let depth) = seat else { return root.childStore(\.sheet) }
    guard let id = root.childIDs(of: \.path).dropFirst(depth).first else { return nil }
    return root.childStore(\.path, id: id, case: EntryPage.detail)
      ?? root.childStore(\.path, id: id, case: EntryPage.edit)
  }

  func row(_ id: Int) -> JobStore<TreeEntry>? { root.childStore(\.rows, id: id) }

  func remark(of row: JobStore<TreeEntry>) -> JobStore<Remark> { row.childStore(\.remark) }
}
