import Cue
import CuePersistence
import Testing

/// What a child's loading state has put in a shared value is not saved in its parent, whoever else changes that value.
@Suite(.timeLimit(.standard))
@MainActor
struct SharedLoadingStateSavingTests {
  private struct Profile: Codable, Equatable, Identifiable {
    var id = 0
    var name = "Ann"
    var bio = "bio"
    var age = 3
  }

  private struct Tab: Codable, Equatable {
    var profile = Profile()
    var friends = IdentifiedList([Profile(), Profile(id: 1)]) { first, _ in first }
  }

  private struct Sheet: Codable, Equatable {
    var profile = Profile()
    var tab: Tab? = Tab()
  }

  private struct App: Codable, Equatable {
    var profile = Profile()
    var friends = IdentifiedList([Profile(), Profile(id: 1)]) { first, _ in first }
    var one = Tab()
    var two = Tab()
    var watched = Tab() { didSet { profile.age = watched.profile.name.count } }
    var sheet: Sheet? = Sheet()
  }

  private struct Load: CancellableAction {
    let show: @Sendable (inout Tab) -> Void

    var cancelIdentifier: String? { nil }
    var runsUntilFinished: Bool { true }
  }

  private let answer = Latch()

  private var reducer: AsyncReducer<Tab, Load> {
    let loading: @Sendable (Tab, Load) -> Tab? = { tab, load in
      var tab = tab
      load.show(&tab)
      return tab
    }
    return AsyncReducer(loading: loading) { [answer] tab, _ in
      await answer.wait()
      return tab
    }
  }

  /// What a relaunch finds if the app is closed right after `use`.
  private func saved(with interactor: Parent<App>, after use: (JobStore<App>) throws -> Void) async throws -> App {
    let (format, storage) = (SaveFormat(default: App(profile: Profile(name: "nobody"))), MemoryStorage())
    let (saved, store) = (try SavedState(format, in: storage), Store(state: App(), interactor: interactor))
    saved.follow(\.self, of: store)
    try use(store)
    try await saved.close()
    answer.open()
    return try withExtendedLifetime(store) { try SavedState(format, in: storage).restored }
  }

  @Test(arguments: [false, true])
  func twoChildrenLoadOverOneValue(isSameField: Bool) async throws {
    let interactor = Parent<App> { [reducer] in
      Child(\.one, reducer).sharing(\.profile, as: \.profile)
      Child(\.two, reducer).sharing(\.profile, as: \.profile)
    }
    let app = try await saved(with: interactor) { store in
      store.childStore(\.one, action: Load.self).start(Load { $0.profile.name = "one" })
      store.childStore(\.two, action: Load.self).start(
        Load { $0.profile[keyPath: isSameField ? \Profile.name : \Profile.bio] = "two" })
    }
    #expect(app.profile == Profile())
  }

  @Test(arguments: [false, true], [false, true])
  func oneLoaderHoldsTheValueAndAnotherSharesIt(holderIsFirst: Bool, isToggle: Bool) async throws {
    let interactor = Parent<App> { [reducer] in
      Child(\.one, reducer)
      Child(\.two, reducer).sharing(\.one.profile, as: \.profile)
    }
    let app = try await saved(with: interactor) { store in
      for path in holderIsFirst ? [\App.one, \App.two] : [\App.two, \App.one] {
        store.childStore(path, action: Load.self)
          .start(Load { $0.profile.age = isToggle ? -$0.profile.age : $0.profile.age + 1 })
      }
    }
    #expect(app.one.profile == Profile())
  }

  @Test(arguments: [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]], [false, true])
  func threeLoadersInAnyOrder(order: [Int], isByOverlap: Bool) async throws {
    struct Section: Codable, Identifiable {
      let id: Int
      var first = Tab()
      var second = Tab()
    }
    struct Top: Codable {
      var profile = Profile()
      var sections = IdentifiedList([Section(id: 0), Section(id: 1)]) { first, _ in first }
      var current: Tab {
        get { sections[0].first }
        set { sections[id: 0]?.first = newValue }
      }
    }
    let interactor = Parent<Top> { [reducer] in
      let sections = Child<Top, Job<Top>, Section>(
        \.sections,
        Parent<Section> {
          Child(\.first, reducer)
          Child(\.second, reducer)
        })
      isByOverlap ? sections : sections.sharing(\.profile, as: \.first.profile)
      Child(\.current, reducer)
    }
    let (format, storage) = (SaveFormat(default: Top(profile: Profile(name: "nobody"))), MemoryStorage())
    let (saved, store) = (try SavedState(format, in: storage), Store(state: Top(), interactor: interactor))
    saved.follow(\.self, of: store)
    let sections: [JobStore<Section>] = try [0, 1].map { try #require(store.childStore(\.sections, id: $0)) }
    let loaders: [Store<Tab, Load>] = [
      sections[0].childStore(\.first), isByOverlap ? store.childStore(\.current) : sections[1].childStore(\.first),
      sections[0].childStore(\.second),
    ]
    for index in order { loaders[index].start(Load { $0.profile.name = "loader \(index)" }) }
    try await saved.close()
    answer.open()
    let top = try SavedState(format, in: storage).restored
    #expect((isByOverlap ? top.current.profile : top.profile) == Profile() && top.sections[0].second == Tab())
  }

  @Test func aDidSetDerivesAPartOfTheValue() async throws {
    let interactor = Parent<App> { [reducer] in Child(\.watched, reducer).sharing(\.profile, as: \.profile) }
    let app = try await saved(with: interactor) { store in
      store.childStore(\.watched, action: Load.self).start(Load { $0.profile.name = "Saving" })
    }
    #expect(app.profile == Profile())
  }

  @Test func aChildSharesARowAndItsList() async throws {
    let interactor = Parent<App> { [reducer] in
      Child(\.one, reducer).sharing(elementOf: \.friends, as: \.profile).sharing(\.friends, as: \.friends)
    }
    let app = try await saved(with: interactor) { store in
      store.childStore(\.one, action: Load.self).start(
        Load { tab in
          tab.profile.name = "Saving"
          tab.friends.remove(id: 1)
        })
    }
    #expect(app.friends == App().friends)
  }

  @Test func aGrandchildOutlivesItsSheet() async throws {
    let interactor = Parent<App> { [reducer] in
      Child(\.sheet, Parent<Sheet> { Child(\.tab, reducer).sharing(\.profile, as: \.profile) })
        .sharing(\.profile, as: \.profile)
    }
    let app = try await saved(with: interactor) { store in
      let sheet: JobStore<Sheet> = try #require(store.childStore(\.sheet))
      try #require(sheet.childStore(\.tab, action: Load.self)).start(Load { $0.profile.name = "Saving" })
      store.sheet = nil
      store.profile.age = 2
    }
    #expect(app.profile == Profile(age: 2) && app.sheet == nil)
  }
}
