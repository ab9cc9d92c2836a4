import Cue
import CueTesting
import Testing

/// What a parent writes to a shared field while the reducer is waiting.
@Suite(.timeLimit(.standard))
@MainActor
struct AsyncReducerSharingTests {
  enum Ending: CaseIterable {
    case result, failure, callOff
  }

  private struct Window {
    var user: String = "ann"
    var isBusy: Bool = false
    var sheet: Model? = Model()
  }

  @Test(arguments: Ending.allCases, [false, true])
  func itStandsWhereTheReducerHasChangedNothing(ending: Ending, showsLoading: Bool) async throws {
    let gate: ServiceGate<Void, Int> = ServiceGate()
    let reducer: AsyncReducer<Model, Void> = AsyncReducer(
      loading: { state, _ in showsLoading ? Model(text: state.text, isLoading: true) : nil },
      reducer: { state, _ in Model(count: try await gate.call(()), text: state.text) })
    let store = TestStore(state: Window(), interactor: Parent { Child(\.sheet, reducer).sharing(\.user, as: \.text) })
    let sheet = try #require(store.store.childStore(\.sheet, action: Void.self))
    sheet.start(())
    await store.settle()
    store.user = "bob"
    switch ending {
    case .result: try gate.answer(with: 7)
    case .failure: try gate.fail(with: Oops())
    case .callOff: sheet.cancelAll()
    }
    await store.settle()
    #expect(store.user == "bob" && store.sheet == Model(count: ending == .result ? 7 : 0, text: "bob"))
    #expect(store.takeIssues().count == (ending == .failure ? 1 : 0))
  }

  @Test func aLoadingStateChangesOnlyTheSharedFieldsThatItSets() async throws {
    let gate: ServiceGate<Void, Void> = ServiceGate()
    let reducer: AsyncReducer<Model, Void> = AsyncReducer(loading: Model(isLoading: true)) { state, _ in
      try await gate.call(())
      return state
    }
    let store = TestStore(
      state: Window(),
      interactor: Parent { Child(\.sheet, reducer).sharing(\.user, as: \.text).sharing(\.isBusy, as: \.isLoading) })
    try #require(store.store.childStore(\.sheet, action: Void.self)).start(())
    await store.settle()
    #expect(store.user == "ann" && store.isBusy)
    store.user += "e"
    try gate.answer(with: ())
    await store.settle()
    #expect(store.user == "anne" && !store.isBusy)
  }

  private struct Home {
    var title: String = "home"
    var form: Model = Model(text: "stale")
  }

  private struct Account {
    var user: String = "ann"
    var home: Home = Home()
  }

  @Test(arguments: [false, true])
  func aFieldThatAnAncestorSharesIsKeptToo(showsLoading: Bool) async throws {
    let gate: ServiceGate<Void, Int> = ServiceGate()
    let reducer: AsyncReducer<Model, Void> = AsyncReducer(loading: showsLoading ? Model(isLoading: true) : nil) {
      state, _ in
      Model(count: try await gate.call(()), text: state.text)
    }
    let home: Parent<Home> = Parent { Child(\.form, reducer) }
    let store = TestStore(state: Account(), interactor: Parent { Child(\.home, home).sharing(\.user, as: \.form.text) })
    store.store.childStore(\.home, action: Job<Home>.self).childStore(\.form, action: Void.self).start(())
    await store.settle()
    #expect(store.user == "ann" && store.home.form.isLoading == showsLoading)
    store.user = "bob"
    try gate.answer(with: 7)
    await store.settle()
    #expect(store.user == "bob" && store.home.form == Model(count: 7, text: "bob"))
  }

  enum Route: CaseIterable {
    case widerField, setter, sibling
  }

  private struct Wing {
    var home: Home = Home()
    var watched: Model = Model() { didSet { changes += 1 } }
    var changes: Int = 0
    var preview: Model = Model()
  }

  private struct House {
    var user: String = "ann"
    var home: Home = Home()
    var wing: Wing = Wing()
  }

  @Test(arguments: Route.allCases)
  func itStandsHoweverTheFieldIsShared(route: Route) async throws {
    let gate: ServiceGate<Void, Int> = ServiceGate()
    let reducer: AsyncReducer<Model, Void> = AsyncReducer { state, _ in
      Model(count: try await gate.call(()), text: state.text)
    }
    let path: WritableKeyPath<Wing, Model> & Sendable = route == .setter ? \.watched : \.home.form
    let wing: Parent<Wing> = Parent {
      Child(path, reducer)
      if route == .sibling { Child(\.preview, Runner<Model>()).sharing(\.home.form.text, as: \.text) }
    }
    let logic: Parent<House> = Parent {
      switch route {
      case .widerField: Child(\.wing, wing).sharing(\.home, as: \.home)
      case .setter: Child(\.wing, wing).sharing(\.user, as: \.watched.text)
      case .sibling: Child(\.wing, wing)
      }
    }
    let store = TestStore(state: House(), interactor: logic)
    store.store.childStore(\.wing, action: Job<Wing>.self).childStore(path, action: Void.self).start(())
    await store.settle()
    switch route {
    case .widerField: store.home.form.text = "bob"
    case .setter: store.user = "bob"
    case .sibling: store.wing.preview.text = "bob"
    }
    try gate.answer(with: 7)
    await store.settle()
    #expect(store.wing[keyPath: path] == Model(count: 7, text: "bob"))
  }

  /// A feature with a child, whose actions an async reducer handles.
  private struct Forwarding: Interactor {
    let reducer: AsyncReducer<Window, Void>

    var children: Children<Window, Void> { Child(\.sheet, Runner<Model>()).sharing(\.user, as: \.text) }

    func onAction(_ action: Void, store: isolated MutatingStore<Window, Void>) async throws {
      try await reducer.onAction(action, store: store)
    }
  }

  @Test func whatItsOwnChildWritesStands() async throws {
    let gate: ServiceGate<Void, Bool> = ServiceGate()
    let reducer: AsyncReducer<Window, Void> = AsyncReducer { state, _ in
      Window(user: state.user, isBusy: try await gate.call(()), sheet: state.sheet)
    }
    let store = TestStore(state: Window(), interactor: Forwarding(reducer: reducer))
    store.start(())
    await store.settle()
    store.store.childStore(\.sheet, action: Job<Model>.self)?.text = "bob"
    try gate.answer(with: true)
    await store.settle()
    #expect(store.user == "bob" && store.sheet?.text == "bob" && store.isBusy)
  }
}
