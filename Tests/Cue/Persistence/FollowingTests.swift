import Cue
import CuePersistence
import CueSupport
import CueTesting
import Foundation
import Testing

@Suite(.timeLimit(.standard))
@MainActor
struct FollowingTests {
  private struct User: Codable, Equatable {
    var id: Int = 0
    var name: String = ""

    static func == (lhs: User, rhs: User) -> Bool { lhs.id == rhs.id }

    subscript(probe: Probe) -> User {
      probe.onRead()
      return self
    }
  }

  /// In a key path, it tells when the value is read.
  private struct Probe: Hashable, Sendable {
    let onRead: @Sendable () -> Void

    static func == (lhs: Probe, rhs: Probe) -> Bool { true }
    func hash(into hasher: inout Hasher) {}
  }

  /// Notes each write, and holds it up until the test lets it go.
  private final class SlowStorage: StateStorage {
    let writes: Recorder<String> = Recorder()
    let hasBegun: Latch = Latch()
    let permission: DispatchSemaphore = DispatchSemaphore(value: 0)

    func write(_ data: Data) {
      writes.add(String(decoding: data, as: UTF8.self).filter(\.isNumber))
      hasBegun.open()
      permission.wait()
      permission.signal()
    }

    func read(_ save: StoredSave, limit: Int) -> Data? { nil }
    func setAside(_ save: StoredSave) -> String { "nowhere" }
    func close() {}
  }

  private let format: SaveFormat<User> = SaveFormat(default: User())
  private let storage: MemoryStorage = MemoryStorage()

  @Test(arguments: [false, true])
  func theCleanUpsOfOverlappingChildrenAreAllSavedOnRelease(outerIsFirst: Bool) async throws {
    struct Board: Codable, Equatable {
      var left = 0
      var right = 0
    }
    struct Top: Codable { var board = Board() }
    let format = SaveFormat(default: Top())
    let saved = try SavedState(format, in: storage)
    let interactor = Parent<Top> {
      Child(\.board, Parent<Board> { Child(\.left, Runner<Int>()) })
      Child(\.board.right, Runner<Int>())
    }
    let job = Job<Int> { store in
      store.finally { $0 = 1 }
      try await store.clock.sleep(for: .seconds(3_600))
    }
    do {
      let store = saved.makeStore(following: \.self) { Store(state: $0, interactor: interactor) }
      let board: JobStore<Board> = store.childStore(\.board)
      let children: [JobStore<Int>] = [board.childStore(\.left), store.childStore(\.board.right)]
      for child in outerIsFirst ? children : children.reversed() { child.start(job) }
    }
    try await saved.close()
    #expect(try SavedState(format, in: storage).restored.board == Board(left: 1, right: 1))
  }

  @Test func aStoreThatItMakesStartsFromTheSaveAndIsFollowed() async throws {
    for launch in 0..<3 {
      let saved: SavedState<User> = try SavedState(format, in: storage)
      let store: Store<User, Never> = saved.makeStore(following: \.self) { Store(state: $0) }
      #expect(store.id == launch)
      store.id += 1
      try await saved.close()
    }
  }

  @Test(arguments: [false, true])
  func aSecondStoreThatItMakesGoesOnFromTheFirst(isFirstReleased: Bool) async throws {
    let saved: SavedState<User> = try SavedState(format, in: storage)
    var first: Store<User, Job<User>>? = saved.makeStore(following: \.self) { Store(state: $0, interactor: Runner()) }
    first?.id = 1
    try await saved.flush()
    first?.id = 2
    first?.start(
      Job { store in
        store.finally { $0.name = "cleaned up" }
        try await store.clock.sleep(for: .seconds(3_600))
      })
    if isFirstReleased { first = nil }
    let second: Store<User, Never> = saved.makeStore(following: \.self) { Store(state: $0) }
    #expect(second.id == 2 && second.name == (isFirstReleased ? "cleaned up" : ""))
    try await saved.close()
    #expect(try SavedState(format, in: storage).restored.id == 2)
    withExtendedLifetime(first) {}
  }

  @Test(arguments: [1, 3])
  func aStoreIsSavedAgainOnceLaterOnesHaveGoneUnused(count: Int) async throws {
    let saved: SavedState<User> = try SavedState(format, in: storage)
    let kept: Store<User, Never> = saved.makeStore(following: \.self) { Store(state: $0) }
    for _ in 0..<count {
      let spare: Store<User, Never> = saved.makeStore(following: \.self) { Store(state: $0) }
      #expect(spare.id == kept.id)
      kept.id += 1
    }
    try await saved.close()
    #expect(try SavedState(format, in: storage).restored.id == count)
  }

  @Test func aStoreThatHasChangedNothingThatIsSavedCountsAsUnused() async throws {
    struct Screen: Codable {
      var count: Int = 0
      @Unsaved var isShown: Bool = false
    }
    let format: SaveFormat<Screen> = SaveFormat(default: Screen())
    let saved: SavedState<Screen> = try SavedState(format, in: storage)
    let kept: Store<Screen, Never> = saved.makeStore(following: \.self) { Store(state: $0) }
    saved.makeStore(following: \.self) { Store(state: $0) }.isShown = true
    kept.count = 1
    try await saved.close()
    #expect(try SavedState(format, in: storage).restored.count == 1)
  }

  @Test func aLaterStoreThatWasUsedIsSavedThoughItHasGone() async throws {
    let saved: SavedState<User> = try SavedState(format, in: storage)
    let first: Store<User, Never> = saved.makeStore(following: \.self) { Store(state: $0) }
    saved.makeStore(following: \.self) { Store(state: $0) }.name = "second"
    _ = saved.makeStore(following: \.self) { Store(state: $0) }
    first.id = 1
    try await saved.close()
    let restored: User = try SavedState(format, in: storage).restored
    #expect(restored.id == 0 && restored.name == "second")
  }

  @Test(arguments: [false, true])
  func aStoreThatItMakesGoesOnFromABackgroundStore(isReleased: Bool) async throws {
    let saved: SavedState<User> = try SavedState(format, in: storage)
    var first: BackgroundStore<User, Job<User>>? = BackgroundStore(state: saved.restored, interactor: Runner())
    saved.follow(\.self, of: try #require(first))
    await first?.dispatch(Job { $0.id = 7 })
    if isReleased { first = nil }
    let second: Store<User, Never> = saved.makeStore(following: \.self) { Store(state: $0) }
    #expect(second.id == 7)
    withExtendedLifetime(first) {}
  }

  #if os(Linux) || os(macOS)
    @Test func aStoreThatDidNotStartFromTheSaveIsWarnedOf() async {
      let result = await #expect(processExitsWith: .success, observing: [\.standardErrorContent]) {
        let storage: MemoryStorage = MemoryStorage()
        // A first launch, one that starts from the save, and one that does not.
        for start in [{ $0 }, { $0 }, { _ in 0 }] as [(Int) -> Int] {
          let saved: SavedState<Int> = try SavedState(SaveFormat(default: 0), in: storage)
          let store: BackgroundStore<Int, Job<Int>> = BackgroundStore(
            state: start(saved.restored), interactor: Runner())
          saved.follow(\.self, of: store)
          await store.dispatch(Job { $0.state += 1 })
          try await saved.close()
        }
      }
      let log: String = String(decoding: result?.standardErrorContent ?? [], as: UTF8.self)
      #expect(log.split(separator: "\n").count { $0.contains("`restored`") } == 1)
    }

    @Test func aChangeToAStoreThatALaterOneHasReplacedIsWarnedOfOnce() async {
      let result = await #expect(processExitsWith: .success, observing: [\.standardErrorContent]) {
        for changed in [0, 1] {
          for end in ["waits", "releases", "closes"] { try await Self.change(storeAt: changed, then: end) }
        }
      }
      let log: String = String(decoding: result?.standardErrorContent ?? [], as: UTF8.self)
      let lines: [String] = log.split(separator: "\n").map { $0.contains("is not saved") ? "warning" : String($0) }
      #expect(lines == ["warning", "waits", "warning", "releases", "warning", "closes", "waits", "releases", "closes"])
    }

    private static func change(storeAt index: Int, then end: String) async throws {
      let clock: VirtualClock = VirtualClock()
      let saved: SavedState<User> = try SavedState(SaveFormat(default: User()), in: MemoryStorage())
      var stores: [Store<User, Job<User>>] = []
      for id in 1...2 {
        stores.append(saved.makeStore(following: \.self) { Store(state: $0, interactor: Runner(), clock: clock) })
        if id == 1 { stores[0].id = id }
      }
      for _ in 0..<2 {
        stores[index].id += 1
        if end == "waits" { await clock.advance(by: .seconds(1)) }
      }
      if end == "releases" {
        let engine: Engine = stores.removeFirst().engine
        engine.transaction(readingMail: true) {}
      }
      if end == "closes" { try await saved.close() }
      FileHandle.standardError.write(Data("\(end)\n".utf8))
      try await saved.close()
    }

    @Test func aLaterStoreThatGoesBackToTheLaunchIsWarnedOf() async {
      let result = await #expect(processExitsWith: .success, observing: [\.standardErrorContent]) {
        let saved: SavedState<Int> = try SavedState(SaveFormat(default: 0), in: MemoryStorage())
        // The first store, one that goes on from it, and one that does not.
        for start in [saved.restored, 1, saved.restored] {
          let store: BackgroundStore<Int, Job<Int>> = BackgroundStore(state: start, interactor: Runner())
          saved.follow(\.self, of: store)
          await store.dispatch(Job { $0.state += 1 })
        }
        try await saved.close()
      }
      let log: String = String(decoding: result?.standardErrorContent ?? [], as: UTF8.self)
      #expect(log.split(separator: "\n").count { $0.contains("earlier store") } == 1)
    }
  #endif

  @Test func whatTheFirstStoreHadNotSavedIsSavedThoughTheSecondIsLeftAlone() async throws {
    let storage: SlowStorage = SlowStorage()
    storage.permission.signal()
    let saved: SavedState<User> = try SavedState(format, in: storage)
    let first: Store<User, Never> = saved.makeStore(following: \.self, delay: .seconds(3_600)) { Store(state: $0) }
    first.id = 7
    let second: Store<User, Never> = saved.makeStore(following: \.self, delay: .seconds(3_600)) { Store(state: $0) }
    try #require(second.id == 7)
    await storage.hasBegun.wait()
    #expect(storage.writes.values == ["171"])
    withExtendedLifetime((first, second)) {}
  }

  @Test func aChangeThatIsMadeWithTheStoreStartsASave() async throws {
    let storage: SlowStorage = SlowStorage()
    storage.permission.signal()
    let store: Store<User, Never> = try SavedState(format, in: storage).makeStore(following: \.self, delay: .zero) {
      let store: Store<User, Never> = Store(state: $0)
      store.id = 7
      return store
    }
    await storage.hasBegun.wait()
    #expect(storage.writes.values == ["171"])
    withExtendedLifetime(store) {}
  }

  @Test func aStoreThatIsClearedAsItIsMadeStartsASave() async throws {
    let storage: MemoryStorage = MemoryStorage(
      latest: Data(#"{"format":1,"version":1,"state":{"id":7,"name":""}}"#.utf8))
    let store: TestStore<User, Job<User>> = TestStore(state: User(), interactor: Runner())
    let saved: SavedState<User> = try SavedState(format, in: storage)
    _ = saved.makeStore(following: \.self) { _ in store.store }
    await store.settle()
    #expect(store.clock.hasSleepers, "The wait for quiet has begun.")
    try await saved.close()
  }

  @Test func aChangeOfAnUnsavedFieldAloneIsNotWritten() async throws {
    struct Screen: Codable {
      @Unsaved var isShown: Bool = false
    }
    let format: SaveFormat<Screen> = SaveFormat(default: Screen())
    let saved: SavedState<Screen> = try SavedState(format, in: storage)
    let store: Store<Screen, Never> = saved.makeStore(following: \.self) { Store(state: $0) }
    store.isShown = true
    try await saved.close()
    #expect(try SavedState(format, in: storage).origin == .defaultValue)
  }

  @Test func aSecondStoreGetsNoSpinnerOfTheFirst() throws {
    let saved = try SavedState(SaveFormat<Loadable<Int>>(default: .loaded(1)), in: storage)
    let first = saved.makeStore(following: \.self) { JobStore(state: $0, interactor: Runner()) }
    first.start(
      Job { store in
        await store.update(loading: \.self) {
          try await store.clock.sleep(for: .seconds(3_600))
          return 2
        }
      })
    let second: Store<Loadable<Int>, Never> = saved.makeStore(following: \.self) { Store(state: $0) }
    #expect(first.state == .loading(last: 1) && second.state == .loaded(1))
  }

  @Test func aSaveThatWasWaitingForTheFirstStoreTakesTheSecondsValue() async throws {
    let saved: SavedState<User> = try SavedState(format, in: storage)
    let first = BackgroundStore(state: saved.restored, interactor: Runner())
    let second = BackgroundStore(state: User(id: 2), interactor: Runner())
    let isArmed: Locked<Bool> = Locked(false)
    // From inside the read, since blocking it would take one of the pool's few threads.
    let probe = Probe {
      if isArmed.withLock({ exchange(&$0, with: false) }) { saved.follow(\.self, of: second, delay: .seconds(3_600)) }
    }
    saved.follow(\.[probe], of: first)
    _ = await first.state
    isArmed.withLock { $0 = true }
    try await saved.flush()
    #expect(try SaveReader(format, in: storage).read().id == 2)
  }

  @Test func aChangeFromBeforeFollowingIsSaved() async throws {
    let saved: SavedState<User> = try SavedState(format, in: storage)
    let store: Store<User, Never> = Store(state: saved.restored)
    store.id = 1
    saved.follow(\.self, of: store)
    try await saved.close()
    #expect(try SavedState(format, in: storage).restored.id == 1)
  }

  @Test func aChangeFromBeforeFollowingStartsASave() async throws {
    let storage: SlowStorage = SlowStorage()
    storage.permission.signal()
    let store: Store<User, Never> = Store(state: User(id: 7))
    try SavedState(format, in: storage).follow(\.self, of: store, delay: .zero)
    await storage.hasBegun.wait()
    #expect(storage.writes.values == ["171"])
    withExtendedLifetime(store) {}
  }

  @Test func aChangeThatEqualityOverlooksIsSaved() async throws {
    let saved: SavedState<User> = try SavedState(format, in: storage)
    let store: Store<User, Job<User>> = Store(state: saved.restored, interactor: Runner())
    saved.follow(\.self, of: store)
    for name in ["first", "second"] {
      await store.dispatch(Job { $0.state = User(name: name) })
      try await saved.flush()
      #expect(try SavedState(format, in: storage).restored.name == name)
    }
    try await saved.close()
  }

  @Test func anUnchangedStateIsNotWritten() async throws {
    let saved: SavedState<User> = try SavedState(format, in: storage)
    let store: Store<User, Never> = Store(state: saved.restored)
    saved.follow(\.self, of: store)
    try await saved.close()
    #expect(try SavedState(format, in: storage).origin == .defaultValue)
    withExtendedLifetime(store) {}
  }

  @Test func savesDoNotPileUpBehindASlowOne() async throws {
    let slow: SlowStorage = SlowStorage()
    let saved: SavedState<Int> = try SavedState(SaveFormat(default: 0), in: slow)
    let store: TestStore<Int, Job<Int>> = TestStore(state: 0, interactor: Runner())
    saved.follow(\.self, of: store.store)
    for value in 2...9 {
      store.start(Job { $0.state = value })
      await store.advance(by: .seconds(1))
      await slow.hasBegun.wait()
    }
    slow.permission.signal()
    try await saved.close()
    #expect(slow.writes.values == ["121", "191"])
  }

  @Test(arguments: ["1.5", "99999999999999999999", "true"])
  func aValueThatDoesNotFitItsFieldIsNoDamage(value: String) {
    let storage: MemoryStorage = MemoryStorage(
      latest: Data(#"{"format":1,"version":1,"state":{"id":\#(value),"name":""}}"#.utf8))
    #expect(#expect(throws: PersistenceError.self) { try SavedState(format, in: storage) }?.kind == .incompatible)
  }
}
