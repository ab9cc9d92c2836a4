import Cue

@MainActor
var historyWorkloads: [Workload] {
  let beside: Workload = Workload(
    name: "An append beside a History of another field", target: 1.2, count: 16_000,
    subject: { await appends(hasHistory: true, count: $0) },
    baseline: ("without one", { await appends(hasHistory: false, count: $0) }))
  let places: [(name: String, row: Int)] = [("first", 0), ("middle", rowCount / 2), ("last", rowCount - 1)]
  let undo: Workload = Workload(
    name: "An undo across a left-out change, among 100,000 rows", count: rowCount, rounds: 5,
    subject: { await undoAcrossSync(rows: $0) }, baseline: ("among 10,000", { await undoAcrossSync(rows: $0 / 10) }))
  return [beside, undo]
    + places.flatMap { name, row in
      [
        editWorkload("an Array", name, of: \.array) { $0.array[row].count += 1 },
        editWorkload("an IdentifiedList", name, of: \.list) { $0.list[id: row]?.count += 1 },
      ]
    }
}

private let rowCount: Int = 100_000
/// The default of `History`.
private let limit: Int = 100

private struct Card: Identifiable {
  let id: Int
  var isDone: Bool = false
  var title: String = "A title that is too long to be stored inline"
  var count: Int = 0
}

private struct Board {
  var query: String = ""
  var array: [Card] = []
  var list: IdentifiedList<Card> = []
}

private struct Changing: Interactor {
  typealias Change = @Sendable (isolated MutatingStore<Board, PlainAction>) -> Void

  let change: Change

  func onAction(_ action: PlainAction, store: isolated MutatingStore<Board, PlainAction>) async throws { change(store) }
}

@MainActor
private func appends(hasHistory: Bool, count: Int) async -> Double {
  let store: Store<Board, PlainAction> = Store(state: Board(), interactor: Changing { $0.array.append(Card(id: 0)) })
  let history: History<String>? = hasHistory ? History(of: \.query, in: store) : nil
  defer { check(store.array.count == count && history?.canUndo != true) }
  return await startedActions(on: store, count: count)
}

@MainActor
private func undoAcrossSync(rows count: Int) async -> Double {
  let cards: IdentifiedList<Card> = IdentifiedList((0..<count).map { Card(id: $0) }) { first, _ in first }
  let store: Store<Board, PlainAction> = Store(
    state: Board(list: cards), interactor: Changing { $0.list[id: 0]?.count += 1 })
  let history: History<IdentifiedList<Card>> = History(of: \.list, in: store)
  history.ignoreChanges { $0.action != nil }
  store.list[id: count - 1]?.isDone = true
  store.start(.increment)
  defer { check(store.list[id: 0]?.count == 1 && store.list[id: count - 1]?.isDone == false) }
  return await time(per: 1) { history.undo() }
}

@MainActor
private func editWorkload<Rows: Sendable>(
  _ kind: String, _ place: String, of rows: WritableKeyPath<Board, Rows>, _ change: @escaping Changing.Change
) -> Workload {
  Workload(
    name: "An edit under a History of \(kind) of 100,000, \(place) row", target: 2, count: 200, rounds: 5,
    subject: { count in
      let cards: [Card] = (0..<rowCount).map { Card(id: $0) }
      let board: Board = Board(array: cards, list: IdentifiedList(cards) { first, _ in first })
      let store: Store<Board, PlainAction> = Store(state: board, interactor: Changing(change: change))
      let history: History<Rows> = History(of: rows, in: store, limit: limit)
      defer { check(history.position == min(count, limit)) }
      return await startedActions(on: store, count: count)
    },
    baseline: ("a copy of an Array", { await keptCopies(count: $0) }))
}

/// It keeps as many copies as a history does, because fresh memory is much of what a copy costs.
@MainActor
private func keptCopies(count: Int) async -> Double {
  var array: [Card] = (0..<rowCount).map { Card(id: $0) }
  var kept: [[Card]] = Array(repeating: [], count: limit)
  defer { check(array[0].count == count && kept[(count - 1) % limit][0].count == count - 1) }
  return await time(per: count) {
    for index in 0..<count {
      kept[index % limit] = array
      array[0].count += 1
    }
  }
}
