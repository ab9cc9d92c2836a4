import Cue
import CueTesting
import Testing

@Suite(.timeLimit(.standard))
@MainActor
struct CompositionTests {
  private enum Page: Equatable {
    case welcome
    case counter(Int)
  }

  private struct App: Equatable {
    var page: Page = .counter(0)
  }

  private struct Pages: Interactor {
    let ticks: Broadcast<Int>

    var children: Children<App, Never> {
      Child(\.page, case: Page.counter, HookedRunner<Int> { [ticks] in $0.assigning(ticks, to: \.self) })
    }
  }

  private struct Wrapper: Interactor {
    let pages: Pages

    var children: Children<App, Never> { pages.children }
  }

  private struct PassingOn: Middleware {
    func handle(
      _ action: ModelJob, store: isolated ModelJob.Handle, next: (ModelJob) async -> ActionOutcome
    ) async -> ActionOutcome {
      await next(action)
    }
  }

  @Test func aChildInAnEnumLivesAsLongAsItsCase() async throws {
    let ticks: Broadcast<Int> = Broadcast()
    let store: TestStore<App, Never> = TestStore(state: App(), interactor: Pages(ticks: ticks))
    ticks.send(1)
    await store.settle()
    #expect(store.page == .counter(1))
    store.page = .welcome
    ticks.send(2)
    await store.settle()
    #expect(store.page == .welcome)
    #expect(ticks.subscriberCount == 0)
    try await store.finish()
  }

  @Test func anInteractorCanTakeAnothersChildren() async throws {
    let ticks: Broadcast<Int> = Broadcast()
    let store: TestStore<App, Never> = TestStore(state: App(), interactor: Wrapper(pages: Pages(ticks: ticks)))
    ticks.send(1)
    await store.settle()
    #expect(store.page == .counter(1))
    try await store.finish()
  }

  @Test func hooksRunBehindMiddleware() async throws {
    let source: Broadcast<Int> = Broadcast()
    let interactor: HookedRunner<Model> = HookedRunner { $0.assigning(source, to: \.count) }
    let store: ModelTestStore = TestStore(state: Model(), interactor: interactor.intercepted(by: PassingOn()))
    source.send(7)
    await store.settle()
    #expect(store.count == 7)
    try await store.finish()
  }
}
