import Cue
import CueTesting
import Testing

struct Leaf: Identifiable, Equatable, Sendable {
  var id: Int = 0
  var count: Int = 0
  var user: String = ""
  var canary: Canary?
}

struct Sheet: Equatable, Sendable {
  var count: Int = 0
}

enum Screen: Equatable, Sendable {
  case first(Sheet)
  case second(state: Sheet)
  case plain
}

struct Family: Equatable, Sendable {
  var user: String = "guest"
  var left: Leaf = Leaf()
  var right: Leaf = Leaf()
  var sheet: Sheet?
  var destination: Screen?
  var rows: IdentifiedList<Leaf> = []
  var path: ScreenStack<Screen> = []
  var log: [String] = []

  init(rows count: Int = 0) {
    for id in 0..<count { rows.upsert(Leaf(id: id)) }
  }
}

struct FamilyInteractor: Interactor {
  /// Each sheet and screen adds these to its count, through a hook.
  var ticks: Broadcast<Int> = Broadcast()

  private var listener: HookedRunner<Sheet> { HookedRunner { store in HookStream(ticks) { store.count += $0 } } }

  var children: Children<Family, Job<Family>> {
    Child(\.left, Runner()).sharing(\.user, as: \.user)
    Child(\.right, Runner()).sharing(\.user, as: \.user)
    Child(\.sheet, listener)
    Child(\.destination, case: Screen.first, listener)
    Child(\.destination, case: Screen.second, listener)
    Child(\.rows, Runner()).on(String.self) { event, row in Job { $0.log.append("\(row.id) \(event)") } }
    Child(\.path, case: Screen.first, listener)
    Child(\.path, case: Screen.second, listener)
  }

  func onAction(_ action: Job<Family>, store: isolated Job<Family>.Handle) async throws {
    try await action.body(store)
  }
}

@Suite(.timeLimit(.standard))
@MainActor
struct ChildTests {
  private typealias LeafStore = Store<Leaf, Job<Leaf>>
  private typealias SheetStore = Store<Sheet, Job<Sheet>>

  private let interactor: FamilyInteractor = FamilyInteractor()

  private func makeFamily(rows: Int = 0) -> TestStore<Family, Job<Family>> {
    TestStore(state: Family(rows: rows), interactor: interactor)
  }

  @Test("Siblings and their parent do not share identifiers")
  func siblingIdentifiers() async throws {
    let store: TestStore<Family, Job<Family>> = makeFamily()
    for child: LeafStore in [store.store.childStore(\.left), store.store.childStore(\.right)] {
      child.start(
        Job(id: "x") { store in
          try await store.clock.sleep(for: .seconds(1))
          store.count = 1
        })
    }
    store.cancel(id: "x")
    await store.advance(by: .seconds(1))
    #expect((store.left.count, store.right.count) == (1, 1))
    #expect(
      store.store.childStore(\.left, action: Job<Leaf>.self) === store.store.childStore(\.left, action: Job<Leaf>.self))
  }

  @Test("Old work does not reach the child that takes its place", arguments: [true, false])
  func dismissRace(passesThroughNil: Bool) async throws {
    let (latch, started): (Latch, Recorder<ActionTask>) = (Latch(), Recorder())
    let store: TestStore<Family, Job<Family>> = makeFamily()
    await store.dispatch(
      Job { store in
        store.sheet = Sheet()
        let late: Job<Sheet> = Job { store in
          store.finally { $0.count = -1 }
          await latch.wait()
          store.count = 99
        }
        started.add(store.start(late, to: \.sheet))
        if passesThroughNil { store.sheet = nil }
        store.sheet = Sheet(count: 1)
      })
    latch.open()
    try await store.finish()
    #expect(await started.values.first?.outcome == .cancelled)
    #expect(store.sheet == Sheet(count: 1))
    #expect(interactor.ticks.subscriberCount == 1)
  }

  @Test("A dismissed child keeps its last value, and nothing revives it")
  func lateSend() async throws {
    let cleanUps: Recorder<Int> = Recorder()
    let store: TestStore<Family, Job<Family>> = makeFamily()
    store.sheet = Sheet()
    let child: SheetStore = try #require(store.store.childStore(\.sheet))
    child.count = 5
    child.start(
      Job { store in
        store.finally { cleanUps.add($0.count) }
        store.dismiss()
        store.count = 6
      })
    #expect(await child.start(Job { $0.count = 7 }).outcome == .dropped)
    child.count = 8
    child.count += 1
    #expect((child.count, store.sheet, cleanUps.values) == (5, nil, [5]))
    #expect(interactor.ticks.subscriberCount == 0)
    try await store.finish()
  }

  @Test("Only the edited row hears, whoever edits it")
  func oneRow() async throws {
    let store: Store<Family, Job<Family>> = Store(state: Family(rows: 1_000), interactor: interactor)
    let rows: [LeafStore] = store.childIDs(of: \.rows).compactMap { store.childStore(\.rows, id: $0) }
    var woken: [Int] = []
    let tokens: [SubscriptionToken] = rows.map { $0.observe(\.self) { woken.append($0.id) } }
    let list: View = View { _ = store.childIDs(of: \.rows) }
    let lookUp: View = View { _ = store.childStore(\.rows, id: 1, action: Job<Leaf>.self) }
    woken = []
    await rows[3].dispatch(Job { $0.count = 1 })
    await store.dispatch(Job { $0.rows[id: 4]?.count = 1 })
    await store.dispatch(Job { $0.update { $0.rows[id: 5]?.count = 1 } })
    #expect(list.redraws == 0)
    await store.dispatch(Job { try $0.rows.append(Leaf(id: 1_000)) })
    await store.dispatch(Job { $0.rows = try IdentifiedList($0.rows.reversed()) })
    #expect((woken, list.redraws, lookUp.redraws) == ([3, 4, 5], 2, 0))
    #expect(store.rows.filter { $0.count == 1 }.map(\.id) == [5, 4, 3])
    SubscriptionToken(tokens).cancel()
  }

  @Test("Closed rows leave no store and no state")
  func rowCache() async {
    final class Weak { weak var object: AnyObject? }
    let store: Store<Family, Job<Family>> = Store(state: Family(), interactor: interactor)
    var (latches, stores): ([Latch], [Weak]) = ([], [])
    for round in 0..<10 {
      for id in round * 100..<(round + 1) * 100 {
        latches.append(Latch())
        stores.append(Weak())
        store.rows.upsert(Leaf(id: id, canary: Canary(latches[id])))
        let row: LeafStore? = store.childStore(\.rows, id: id)
        row?.count = 1
        stores[id].object = row
      }
      #expect(stores.last?.object != nil)
      store.rows.removeAll()
    }
    #expect(stores.allSatisfy { $0.object == nil })
    #expect(latches.allSatisfy { $0.isOpen })
  }

  @Test("Dropping a child's store cancels nothing; dropping the root's does")
  func droppedStore() async throws {
    let clock: VirtualClock = VirtualClock()
    var store: TestStore<Family, Job<Family>>? = TestStore(state: Family(rows: 1), interactor: interactor, clock: clock)
    let tasks: [ActionTask?] = [1, 5].map { seconds in
      (store?.store.childStore(\.rows, id: 0) as LeafStore?)?.start(
        Job { try await $0.clock.sleep(for: .seconds(seconds)) })
    }
    await clock.advance(by: .seconds(1))
    store = nil
    #expect(await tasks[0]?.outcome == .finished)
    #expect(await tasks[1]?.outcome == .cancelled)
  }

  @Test("A save outlives its screen, and does not bring it back")
  func saveOutlives() async throws {
    let store: TestStore<Family, Job<Family>> = makeFamily(rows: 1)
    let row: LeafStore = try #require(store.store.childStore(\.rows, id: 0))
    let save: ActionTask = row.start(
      Job(untilFinished: true) { store in
        store.dismiss()
        try await store.clock.sleep(for: .seconds(1))
        store.count = 1
      })
    #expect(await save.outcome == .finished)
    #expect(store.rows.isEmpty)
  }

  @Test(
    "A save that has outlived its screen can report, is listed, and ends with a reset",
    arguments: [true, false])
  func departedSave(isReset: Bool) async throws {
    let store: TestStore<Family, Job<Family>> = makeFamily(rows: 1)
    store.store.childStore(\.rows, id: 0, action: Job<Leaf>.self)?.start(
      Job(untilFinished: true) { store in
        store.dismiss()
        try? await store.clock.sleep(for: .seconds(1))
        store.emit("saved")
      })
    #expect(store.store.workInFlight.actions.map(\.author.path) == ["rows[0]"])
    if isReset { store.reset(to: Family()) }
    await store.advance(by: .seconds(1))
    #expect(store.log == (isReset ? [] : ["0 saved"]))
    try await store.finish()
  }

  @Test func parentAndChildTalk() async throws {
    let store: TestStore<Family, Job<Family>> = makeFamily(rows: 3)
    await store.dispatch(
      Job { store in
        let report: Job<Leaf> = Job { store in
          store.count += 1
          store.emit("done")
        }
        await store.dispatch(report, to: \.rows, id: 2)
        store.rows[id: 2]?.count += 10
        await store.dispatch(report, to: \.rows, id: 2)
        if await store.dispatch(report, to: \.rows, id: 9) == .dropped { store.log.append("no row 9") }
      })
    #expect(store.log == ["2 done", "2 done", "no row 9"])
    #expect(store.states.compactMap { $0.rows[id: 2]?.count }.drop { $0 == 0 } == [1, 1, 11, 12, 12, 12])
    try await store.finish()
  }

  @Test func aParentsObserversHearOnlyOfWhatTheyRead() async {
    let store: Store<Family, Job<Family>> = Store(state: Family(), interactor: interactor)
    let left: LeafStore = store.childStore(\.left)
    await left.dispatch(Job { $0.count = 1 })
    let views: [View] = [View { _ = store.left }, View { _ = store[\.left.user] }, View { _ = store.right }]
    await left.dispatch(Job { $0.count = 2 })
    #expect((views.map(\.redraws), store.left.count) == ([1, 0, 0], 2))
  }

  @Test func aDeepLinkBringsTheRightChildrenToLife() async throws {
    let store: TestStore<Family, Job<Family>> = makeFamily()
    var link: Family = Family()
    link.path = [.first(Sheet()), .plain, .second(state: Sheet(count: 10))]
    link.destination = .second(state: Sheet())
    let sheet: View = View { _ = store.store.childStore(\.destination, case: Screen.second, action: Job<Sheet>.self) }
    await store.dispatch(Job { [link] in $0.state = link })
    interactor.ticks.send(1)
    await store.settle()
    #expect(store.path == [.first(Sheet(count: 1)), .plain, .second(state: Sheet(count: 11))])
    #expect((store.destination, sheet.redraws) == (.second(state: Sheet(count: 1)), 1))
    #expect(store.store.childStore(\.destination, case: Screen.first, action: Job<Sheet>.self) == nil)
    let bottom: SheetStore = try #require(store.store.childStore(\.path, id: store.path.ids[0], case: Screen.first))
    bottom.start(Job { $0.dismiss() })
    #expect((store.path.count, interactor.ticks.subscriberCount) == (0, 1))
  }

  @Test func aResetReplacesChildrenAndKeepsThoseInFields() async throws {
    let store: TestStore<Family, Job<Family>> = makeFamily(rows: 1)
    let (left, row): (LeafStore, LeafStore?) = (store.store.childStore(\.left), store.store.childStore(\.rows, id: 0))
    let tasks: [ActionTask?] = [left, row].map { child in
      child?.start(
        Job { store in
          store.finally { $0.count = -1 }
          try await store.clock.sleep(for: .seconds(1))
        })
    }
    store.reset(to: Family(rows: 1))
    for task in tasks { #expect(await task?.outcome == .cancelled) }
    #expect(store.state.rows == Family(rows: 1).rows)
    #expect((left.count, left.user) == (0, "guest"))
    #expect(
      left === store.store.childStore(\.left, action: Job<Leaf>.self)
        && row !== store.store.childStore(\.rows, id: 0, action: Job<Leaf>.self))
  }

  @Test func aSharedFieldFollowsWhoeverWritesIt() async {
    let store: TestStore<Family, Job<Family>> = makeFamily()
    let (left, right): (LeafStore, LeafStore) = (store.store.childStore(\.left), store.store.childStore(\.right))
    #expect((left.user, right.user) == ("guest", "guest"))
    left.user = "member"
    #expect((store.user, right.user, store.right.user) == ("member", "member", "member"))
    store.left = Leaf(count: 1)
    #expect((left.user, left.count, store.user) == ("member", 1, "member"))
  }

  @Test func aRowThatChangesItsOwnIdentifierStaysTheSameChild() async throws {
    let store: Store<Family, Job<Family>> = Store(state: Family(rows: 2), interactor: interactor)
    let row: LeafStore = try #require(store.childStore(\.rows, id: 0))
    let list: View = View { _ = store.childIDs(of: \.rows) }
    row.count = 1
    row.id = 7
    #expect(list.redraws == 1)
    #expect(row === store.childStore(\.rows, id: 7, action: Job<Leaf>.self))
    #expect(store.childIDs(of: \.rows) == [7, 1])
  }

  @Test func misuseIsNamed() async {
    let store: TestStore<Family, Job<Family>> = makeFamily()
    _ = store.store.childStore(\.user, action: Int.self)
    (store.store.childStore(\.left) as LeafStore).start(Job { $0.dismiss() })
    let text: String = await failureText { try await store.finish() }
    #expect(text.contains("Declare it in the interactor's `children`") && text.contains("its parent cannot remove"))
  }

  @Test func aChildIsTestedAlone() async {
    let store: TestStore<Leaf, Job<Leaf>> = TestStore(state: Leaf(), interactor: Runner())
    await store.dispatch(
      Job { store in
        store.emit("done")
        store.dismiss()
      })
    #expect(store.wasDismissed && store.emitted(String.self) == ["done"])
  }

  @Test func exploreAndBackgroundStoreWorkWithChildren() async throws {
    let addToEach: @Sendable (Schedule?) -> Job<Family> = { schedule in
      Job { store in
        let add: Job<Leaf> = Job { store in
          await schedule?.pause()
          store.count += 1
        }
        for id in store.rows.ids { store.start(add, to: \.rows, id: id) }
      }
    }
    var results: Set<[Int]> = []
    try await explore { schedule in
      let store: TestStore<Family, Job<Family>> = TestStore(
        state: Family(rows: 2), interactor: interactor, schedule: schedule)
      store.start(addToEach(schedule))
      schedule.atAnyPoint { store.rows.upsert(Leaf(id: 1, count: 10)) }
      try await store.finish()
      results.insert(store.rows.map(\.count))
    }
    #expect(results == [[1, 10], [1, 11]])
    let background: BackgroundStore<Family, Job<Family>> = BackgroundStore(
      state: Family(rows: 2), interactor: interactor)
    await background.dispatch(addToEach(nil))
    #expect(await background.rows.map(\.count) == [1, 1])
  }
}
