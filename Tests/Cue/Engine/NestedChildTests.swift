import Cue
import CueTesting
import Testing

@Suite(.timeLimit(.standard))
@MainActor
struct NestedChildTests {
  private struct Town: Equatable {
    var user: String = "guest"
    var home: Family = Family(rows: 2)
    var visit: Family?
    var streets: IdentifiedList<Street> = []

    var homeSheetCount: Int {
      get { home.sheet?.count ?? 0 }
      set { home.sheet?.count = newValue }
    }
  }

  private struct Street: Identifiable, Equatable {
    let id: Int
    var user: String = ""
    var leaf: Leaf = Leaf()
  }

  private struct StreetInteractor: Interactor {
    var children: Children<Street, Never> { Child(\.leaf, Runner()).sharing(\.user, as: \.user) }
  }

  private struct TownInteractor: Interactor {
    let family: FamilyInteractor

    var children: Children<Town, Job<Town>> {
      Child(\.home, family)
      Child(\.visit, family).sharing(\.user, as: \.user)
      Child(\.streets, StreetInteractor()).sharing(\.user, as: \.user)
    }

    func onAction(_ action: Job<Town>, store: isolated Job<Town>.Handle) async throws {
      try await action.body(store)
    }
  }

  private typealias FamilyStore = Store<Family, Job<Family>>

  private let family: FamilyInteractor = FamilyInteractor()

  private func makeTown(_ change: (inout Town) -> Void = { _ in }) -> TestStore<Town, Job<Town>> {
    var town: Town = Town()
    town.home.sheet = Sheet()
    change(&town)
    return TestStore(state: town, interactor: TownInteractor(family: family))
  }

  private func sheet(of store: TestStore<Town, Job<Town>>) -> Store<Sheet, Job<Sheet>>? {
    (store.store.childStore(\.home) as FamilyStore).childStore(\.sheet)
  }

  @Test("The children of a child whose state a reset leaves as it is come back to life")
  func resetToTheSameState() async {
    let store: TestStore<Town, Job<Town>> = makeTown()
    store.reset(to: store.state)
    family.ticks.send(1)
    await store.settle()
    #expect(store.home.sheet == Sheet(count: 1))
  }

  @Test func aWiderAssignmentReplacesAChildWithoutAnIdentifierOnlyIfItChangesIt() async {
    let store: TestStore<Town, Job<Town>> = makeTown()
    let writes: [(replaces: Bool, job: Job<Town>)] = [
      (false, Job { $0.state = Town(user: "member", home: $0.home) }),
      (false, Job { $0.home.sheet?.count += 1 }),
      (false, Job { $0.homeSheetCount = 5 }),
      (true, Job { store in store.home = Self.family(store.home, withSheetCount: 6) }),
      (true, Job { store in store.state = Town(home: Self.family(store.home, withSheetCount: 7)) }),
    ]
    for (index, write) in writes.enumerated() {
      let before: Store<Sheet, Job<Sheet>>? = sheet(of: store)
      await store.dispatch(write.job)
      #expect((sheet(of: store) !== before) == write.replaces, "write \(index)")
    }
  }

  private nonisolated static func family(_ family: Family, withSheetCount count: Int) -> Family {
    var family: Family = family
    family.sheet = Sheet(count: count)
    return family
  }

  @Test func aSharedFieldReachesEveryRowInOneNotificationAndOneUndoStep() {
    let store: TestStore<Town, Job<Town>> = makeTown { for id in 0..<50 { $0.streets.upsert(Street(id: id)) } }
    let history: History<Town> = History(of: \.self, in: store.store)
    let before: Int = store.states.count
    store.user = "member"
    #expect(store.streets.allSatisfy { $0.user == "member" && $0.leaf.user == "member" })
    #expect((store.states.count - before, history.position) == (1, 1))
    history.undo()
    #expect(store.streets.allSatisfy { $0.leaf.user == "guest" })
  }

  @Test("A removed child's clean-up reaches a shared field")
  func sharedCleanUp() async throws {
    let store: TestStore<Town, Job<Town>> = makeTown { $0.visit = Family() }
    (store.store.childStore(\.visit) as FamilyStore?)?.start(
      Job { store in
        store.user = "busy"
        store.finally { $0.user = "idle" }
        try await store.clock.sleep(for: .seconds(1))
      })
    #expect(store.user == "busy")
    store.visit = nil
    #expect(store.user == "idle")
    try await store.finish()
  }

  @Test func aRemovedChildsCleanUpStartsFromTheLatestSharedValue() async throws {
    let store: TestStore<Town, Job<Town>> = makeTown { $0.visit = Family() }
    (store.store.childStore(\.visit) as FamilyStore?)?.start(
      Job { store in
        store.finally { $0.user += "!" }
        try await store.clock.sleep(for: .seconds(1))
      })
    await store.dispatch(Job { $0.update { ($0.user, $0.visit) = ("next", nil) } })
    #expect(store.user == "next!")
  }

  @Test("A removed child keeps its children, with their clean-ups done")
  func closingValue() async throws {
    let store: TestStore<Town, Job<Town>> = makeTown { $0.visit = Family(rows: 2) }
    let visit: FamilyStore = try #require(store.store.childStore(\.visit))
    let row: (Int) -> Store<Leaf, Job<Leaf>>? = { visit.childStore(\.rows, id: $0) }
    row(0)?.start(
      Job { store in
        store.onCancel { $0.count = 5 }
        try await store.clock.sleep(for: .seconds(1))
      })
    let view: View = View { _ = row(0) }
    store.visit = nil
    #expect((view.redraws, visit.rows[id: 0]?.count, row(0)?.count, row(1)?.count) == (0, 5, 5, 0))
    #expect(await row(1)?.start(Job { $0.count = 1 }).outcome == .dropped)
    try await store.finish()
  }
}
