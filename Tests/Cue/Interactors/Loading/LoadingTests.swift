import Cue
import CueTesting
import Foundation
import Testing

@testable import CueInteractors

@Suite(.timeLimit(.standard))
@MainActor
struct LoadingTests {
  private let gate: ServiceGate<Int, Int> = ServiceGate(ignoresCancellation: true)
  private let outcomes: Recorder<ActionOutcome> = Recorder()
  private let store: TestStore<Shelf, ShelfJob> = TestStore(
    state: Shelf(), interactor: Parent { Child(\.sheet, Runner<Shelf.Sheet>()) })

  private func start(_ job: ShelfJob) async {
    store.start(job)
    await store.settle()
  }

  private func answer(_ value: Int) async throws {
    try gate.answer(with: value)
    await store.settle()
  }

  @Test func theLastValueStaysThroughAReloadAndAFailureWhichIsNoIssue() async throws {
    await start(.load(from: gate, outcomes: outcomes))
    try await store.expectChange { $0.items = .loading }
    try gate.answer(with: 1)
    try await store.expectChange { $0.items = .loaded(1) }
    await start(.load(from: gate, outcomes: outcomes))
    try await store.expectChange { $0.items = .loading(last: 1) }
    try gate.fail(with: Oops())
    try await store.expectChange { $0.items = .failed(Oops(), last: 1) }
    try await store.finish()
    #expect(outcomes.values == [.finished, .failed(Oops())])
  }

  @Test(arguments: [CancellationError(), URLError(.cancelled)] as [any Error])
  func aCancelledLoadGoesBackToWhatItFound(error: any Error) async throws {
    store.items = .failed(Oops(), last: 1)
    await start(.load(from: gate, outcomes: outcomes))
    #expect(store.items.error == nil)
    try gate.fail(with: error)
    try await store.expectSettled { $0.items = .failed(Oops(), last: 1) }
    #expect(outcomes.values == [.cancelled])
  }

  @Test func misuseInsideALoadIsAnIssueToo() async {
    await start(Job { store in await store.update(loading: \.items) { try await store.emit(awaiting: { $0 }) } })
    #expect(store.items.error is StoreMisuse && store.takeIssues().map { $0.error is StoreMisuse } == [true])
  }

  @Test func aSupersededLoadLeavesTheSpinnerToItsSuccessor() async throws {
    for _ in 1...2 { await start(.load(from: gate, id: "load")) }
    try await answer(1)
    #expect(store.items == .loading)
    try await answer(2)
    #expect(store.items == .loaded(2))
  }

  @Test func aSpinnerThatWasSetByHandEndsWithTheFirstLoad() async {
    store.items = .loading
    await start(.load(from: gate))
    store.cancelAll()
    #expect(store.items == .notAsked)
  }

  @Test func theOperationIsIsolatedAndLoadsLeaveNoCleanUps() async {
    final class Counter { var count: Int = 0 }
    let live: JobStore<Shelf> = Store(state: Shelf(), interactor: Runner())
    await live.dispatch(
      Job { store in
        let counter: Counter = Counter()
        for _ in 1...100 {
          await store.update(loading: \.items) {
            await Task.detached {}.value
            MainActor.assertIsolated()
            counter.count += 1
            return counter.count + (store.items.value ?? 0)
          }
        }
        #expect(store.token.cleanUpCount == 0)
      })
    #expect(live.items == .loaded(5_050))
  }

  @Test func aHookLoadsAndItsSpinnerStopsWithIt() async throws {
    let source: Broadcast<Int> = Broadcast()
    let hooked: TestStore<Shelf, ShelfJob> = TestStore(
      state: Shelf(),
      interactor: HookedRunner { [gate] store in
        HookStream(source) { number in await store.update(loading: \.items) { try await gate.call(number) } }
      })
    for number in 1...2 { source.send(number) }
    try await hooked.expectSettled { $0.items = .loading }
    try gate.answer(with: 1)
    try await hooked.expectSettled { $0.items = .loading(last: 1) }
    hooked.store.stopHooks()
    #expect(hooked.items == .loaded(1))
  }

  @Test func whatIsAbsentIsNotAskedFor() async throws {
    store.sheet = nil
    await start(
      Job { [gate, outcomes] store in
        outcomes.add(await store.update(loading: \.items, in: \.sheet) { try await gate.call(0) })
        outcomes.add(await store.update(loading: \.image, in: \.rows, id: 9) { try await gate.call(0) })
      })
    #expect(outcomes.values == [.dropped, .dropped])
  }

  @Test func anOptionalIsLoadedIntoButItsReplacementIsNot() async throws {
    let load: ShelfJob = Job { [gate] in await $0.update(loading: \.items, in: \.sheet) { try await gate.call(0) } }
    await start(load)
    store.sheet = Shelf.Sheet()
    try await answer(1)
    #expect(store.sheet?.items == .notAsked)
    await start(load)
    try await answer(2)
    #expect(store.sheet?.items == .loaded(2))
  }

  @Test func cancelledLoadsLeaveADictionaryTheKeysThatItHad() async {
    store.images = [1: .notAsked]
    for key in [1, 2, 2] {
      await start(Job { [gate] in await $0.update(loading: \.images[key]) { try await gate.call(0) } })
    }
    #expect(store.images == [1: .loading, 2: .loading])
    store.cancelAll()
    #expect(store.images == [1: .notAsked])
  }

  @Test func copiesInEnumsAndCollectionsStopSpinningWithTheLoad() async throws {
    await start(.loadRow(from: gate))
    let row: Shelf.Row = try #require(store.rows.first)
    store.path = [.about, .text("a"), .row(row), .pair(count: 3, row)]
    store.images[5] = row.image
    try await answer(1)
    let idle: Shelf.Row = Shelf.Row(id: 1)
    #expect(store.path == [.about, .text("a"), .row(idle), .pair(count: 3, idle)] && store.images == [5: .notAsked])
    #expect(store.rows.first?.image == .loaded(1) && row.image.isLoading)
  }

  @Test func aChildThatIsReplacedByItsOwnCopyStopsSpinning() async throws {
    let load: Job<Shelf.Sheet> = Job { [gate] in await $0.update(loading: \.items) { try await gate.call(0) } }
    await start(Job { $0.start(load, to: \.sheet) })
    var sheet: Shelf.Sheet = try #require(store.sheet)
    sheet.title = "new"
    store.sheet = sheet
    await store.settle()
    #expect(sheet.items.isLoading && store.sheet == Shelf.Sheet(title: "new"))
  }

  @Test func aResetKeepsOnlyTheSpinnersThatWereSetByHand() async {
    await start(.load(from: gate))
    store.reset(to: Shelf(items: store.items, spare: .loading))
    #expect(store.state == Shelf(spare: .loading))
  }

  @Test func aChainThatWaitsIsMergedWithALoadsEnd() async throws {
    store.items = .loaded(1)
    await start(.load(from: gate))
    await start(Job { [gate] in $0.items.value? = try await gate.call(1) })
    try gate.fail(with: Oops())
    await store.settle()
    try await answer(2)
    #expect(store.items == .failed(Oops(), last: 2))
    try await store.finish()
  }

  @Test func aCalledOffLoopOfLoadsAsksForNothingAndIsSlowedDown() async throws {
    let isOver: Latch = Latch()
    await start(
      Job { [gate, outcomes] store in
        while store.items.value == nil && !isOver.isOpen {
          outcomes.add(await store.update(loading: \.items) { try await gate.call(0) })
        }
        #expect(!store.items.isLoading)
      })
    store.cancelAll()
    try await answer(1)
    #expect(gate.requests.isEmpty && outcomes.values == Array(repeating: .cancelled, count: 101))
    isOver.open()
    await store.advance(by: .seconds(1))
  }

  @Test func theNewestLoadThatEndsWinsUnderEverySchedule() async throws {
    let report: ExplorationReport = try await explore(schedules: 5_000) { schedule in
      let store: TestStore<Shelf, ShelfJob> = TestStore(state: Shelf(), interactor: Runner(), schedule: schedule)
      let outcomes: Recorder<ActionOutcome> = Recorder()
      let tasks: [ActionTask] = [1, 2].map { number in
        store.start(
          Job { store in
            let outcome: ActionOutcome = await store.update(loading: \.items) {
              await schedule.pause()
              return number
            }
            if number == 2 { outcomes.add(outcome) }
          })
      }
      schedule.atAnyPoint { tasks[1].cancel() }
      try await store.finish()
      try #require(store.items == .loaded(outcomes.values == [.finished] ? 2 : 1))
    }
    #expect(report.isExhaustive)
  }

  @Test func aCopyStopsLoadingWithTheLoadOfASheetThatHasClosed() async throws {
    let store = TestStore(
      state: Shelf(), interactor: Parent { Child(\.sheet, Runner<Shelf.Sheet>()).sharing(\.items, as: \.items) })
    store.store.childStore(\.sheet, action: Job<Shelf.Sheet>.self)?.start(
      Job(untilFinished: true) { [gate] store in
        store.dismiss()
        await store.update(loading: \.items) { try await gate.call(1) }
      })
    await store.settle()
    store.spare = store.items
    try #require(store.spare.isLoading)
    try gate.answer(with: 1)
    await store.settle()
    #expect(store.items == .loaded(1) && !store.spare.isLoading)
  }
}
