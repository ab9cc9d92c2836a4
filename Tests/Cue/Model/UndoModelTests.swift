import Cue
import Testing

/// `CUE_STEPS=1000000 swift test -c release --filter UndoModel` is the long run.
private let steps: Int = setting("CUE_STEPS", default: 20_000)

/// Mixes a user's steps, a sync's changes and undo, in a list whose few ids keep passing from row to row.
@Suite(.timeLimit(.longForm("CUE_STEPS", perMinute: 20_000)))
@MainActor
struct UndoModelTests {
  /// `serial` says which row it really is, and `edit` which row its last edit was meant for, and when.
  private struct Row: Identifiable {
    var id: Int
    let serial: Int
    var edit: [Int] = []
  }

  private enum Change: CaseIterable {
    case add, delete, edit, renumber
  }

  private enum Step {
    case change(Change, id: Int, newID: Int, isSync: Bool)
    case undo, redo
  }

  private static let length: Int = 25

  @Test func undoTakesNoRowForAnother() {
    for seed in 0...steps / Self.length {
      var random: UInt64 = UInt64(seed)
      func pick(_ count: Int) -> Int {
        random = random &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
        return Int(random >> 33) % count
      }
      var program: [Step] = (0..<Self.length).map { _ in
        switch pick(10) {
        case 0..<3: .undo
        case 3: .redo
        default: .change(Change.allCases[pick(4)], id: pick(3), newID: pick(4), isSync: pick(2) == 0)
        }
      }
      guard fault(in: program) != nil else { continue }
      for index in program.indices.reversed() {
        var shorter: [Step] = program
        shorter.remove(at: index)
        if fault(in: shorter) != nil { program = shorter }
      }
      Issue.record("Seed \(seed): \(fault(in: program) ?? "")\n\(program.map { "\($0)" }.joined(separator: "\n"))")
      return
    }
  }

  private func fault(in program: [Step]) -> String? {
    let store: JobStore<[Row]> = Store(state: [0, 1].map { Row(id: $0, serial: -$0) }, interactor: Runner())
    let history = History(of: \.self, in: store)
    history.ignoreChanges { $0.action != nil }
    var (addedByUser, deletedByUser): (Set<Int>, Set<Int>) = ([], [])
    for (time, step) in zip(1..., program) {
      let before: Set<Int> = Set(store.state.map(\.serial))
      var mayVanish: Set<Int> = before
      switch step {
      case .undo:
        history.undo()
        mayVanish = addedByUser
        deletedByUser.formUnion(Set(store.state.map(\.serial)).subtracting(before))
      case .redo:
        history.redo()
        addedByUser.formUnion(Set(store.state.map(\.serial)).subtracting(before))
        mayVanish = deletedByUser
      case .change(let change, let id, let newID, let isSync):
        let rows: [Row] = changed(store.state, by: change, id: id, newID: newID, at: time)
        if isSync {
          store.start(Job { $0.state = rows })
        } else {
          store[\.self] = rows
          addedByUser.formUnion(Set(rows.map(\.serial)).subtracting(before))
          deletedByUser.formUnion(before.subtracting(rows.map(\.serial)))
        }
      }
      // A new id that is taken back after a sync has changed it again leaves the row twice, and either may go.
      if Set(store.state.map(\.serial)).count < store.state.count { return nil }
      if store.state.contains(where: { ($0.edit.first ?? $0.serial) != $0.serial }) {
        return "A row has another's edit: \(store.state)"
      }
      if !before.subtracting(store.state.map(\.serial)).isSubset(of: mayVanish) {
        return "A row is lost: \(store.state)"
      }
    }
    return nil
  }

  private func changed(_ rows: [Row], by change: Change, id: Int, newID: Int, at time: Int) -> [Row] {
    var rows: [Row] = rows
    switch (change, rows.firstIndex { $0.id == id }) {
    case (.add, nil): rows.append(Row(id: id, serial: time))
    case (.delete, let index?): rows.remove(at: index)
    case (.edit, let index?): rows[index].edit = [rows[index].serial, time]
    case (.renumber, let index?) where !rows.contains { $0.id == newID }: rows[index].id = newID
    default: break
    }
    return rows
  }
}
