import Cue
import CueTesting
import Testing

/// Equal to any other with its id, as models often are.
private struct Account: Identifiable, Equatable {
  var id = 1
  var name = ""
  var score = 0.0

  static func == (lhs: Account, rhs: Account) -> Bool { lhs.id == rhs.id }
}

private struct Pane {
  var account = Account()
  var jobs = 0
  var note = ""
}

private struct Window {
  var account = Account()
  var jobs = 0
  var left = Pane()
  var right = Pane()
}

private struct Desktop {
  var account = Account(name: "first")
  var jobs = 0
  var pane = Pane()
  var window: Window? = Window()
}

@Suite(.timeLimit(.standard))
@MainActor
struct SharedFieldTests {
  private let test: TestStore<Desktop, Job<Desktop>>
  private let root: JobStore<Desktop>
  private let pane: JobStore<Pane>
  private let left: JobStore<Pane>
  private let right: JobStore<Pane>

  init() throws {
    let windows = Parent<Window> {
      Child(\.left, Runner()).sharing(\.account, as: \.account).sharing(\.jobs, as: \.jobs)
      Child(\.right, Runner()).sharing(\.account, as: \.account).sharing(\.jobs, as: \.jobs)
    }
    test = TestStore(
      state: Desktop(),
      interactor: Parent<Desktop> {
        Child(\.pane, Runner()).sharing(\.account, as: \.account)
        Child(\.window, windows).sharing(\.account, as: \.account).sharing(\.jobs, as: \.jobs)
      })
    root = test.store
    let window: JobStore<Window> = try #require(test.store.childStore(\.window))
    (pane, left, right) = (root.childStore(\.pane), window.childStore(\.left), window.childStore(\.right))
  }

  private var names: Set<String?> {
    [
      root.account.name, root.pane.account.name, root.window?.left.account.name, pane.account.name, left.account.name,
      right.account.name,
    ]
  }

  @Test(arguments: 0..<8)
  func aWriteFromAnywhereReachesEveryCopyBeforeAnyObserver(way: Int) async throws {
    var seen: [Set<String?>] = []
    let tokens = [
      root.observe(\.account) { _ in seen.append(names) }, right.observe(\.account) { _ in seen.append(names) },
    ]
    seen = []
    switch way {
    case 0: root.account.name = "new"
    case 1: root.account = Account(name: "new")
    case 2: root.start(Job { $0.update { $0.account.name = "new" } })
    case 3: left.start(Job { $0.account.name = "new" })
    case 4: left.start(Job { $0.update { $0.account = Account(name: "new") } })
    case 5: root.pane.account.name = "new"
    case 6: test.window?.account.name = "new"
    default: root.window?.left.account.name = "new"
    }
    try await test.finish()
    #expect(names == ["new"])
    #expect(seen.allSatisfy { $0 == ["new"] })
    withExtendedLifetime(tokens) {}
  }

  @Test func allChildrenTakeTheirFirstValuesInOneStep() {
    #expect(
      test.states.map { [$0.pane.account.name, $0.window?.right.account.name] } == [["", ""], ["first", "first"]])
  }

  @Test func aChildsResetKeepsTheParentsValue() async throws {
    pane.note = "draft"
    pane.start(Job { $0.reset(to: Pane()) })
    try await test.finish()
    #expect(names == ["first"] && pane.note == "")
  }

  @Test func aFreshStateFromTheParentTakesTheParentsValue() {
    root.pane = Pane()
    #expect(names == ["first"])
  }

  @Test(arguments: ["", "restored"])
  func aFreshStateInsideAnUpdateTakesTheParentsValue(firstNote: String) {
    struct Session {
      var note = "restored"
      var pane: Pane
    }
    let store = Store(
      state: Session(pane: Pane(note: firstNote)),
      interactor: Parent<Session> { Child(\.pane, Runner()).sharing(\.note, as: \.note) })
    store.start(Job { $0.update { $0.pane = Pane() } })
    #expect([store.note, store.pane.note] == ["restored", "restored"])
    store.start(Job { $0.update { $0.pane.note = "edited" } })
    #expect([store.note, store.pane.note] == ["edited", "edited"])
  }

  @Test func aWideWriteThatMayBeAFreshStateWarnsOnce() async {
    let result = await #expect(processExitsWith: .success, observing: [\.standardErrorContent]) {
      await MainActor.run {
        let store = Store(
          state: Window(jobs: 3), interactor: Parent<Window> { Child(\.left, Runner()).sharing(\.jobs, as: \.jobs) })
        for _ in 0..<2 { store.start(Job { $0.update { $0.left.jobs = 0 } }) }
        precondition(store.jobs == 3 && store.left.jobs == 3)
      }
    }
    let text = String(decoding: result?.standardErrorContent ?? [], as: UTF8.self)
    #expect(text.split(separator: "\n").count { $0.contains("To clear both, write the parent's field") } == 1)
  }

  @Test(arguments: [true, false])
  func aDidSetOnAChildsFieldFindsTheSharedFieldsInAgreement(isWrittenByGrandchild: Bool) {
    struct Audited {
      var account = Account()
      var jobs = 0
      var agreements: [Bool] = []
      var window = Window() {
        didSet { agreements.append(window.jobs == jobs && window.account.name == account.name) }
      }
    }
    let windows = Parent<Window> {
      Child(\.left, Runner()).sharing(\.account, as: \.account).sharing(\.jobs, as: \.jobs)
    }
    let store = Store(
      state: Audited(),
      interactor: Parent<Audited> {
        Child(\.window, windows).sharing(\.account, as: \.account).sharing(\.jobs, as: \.jobs)
      })
    let window: JobStore<Window> = store.childStore(\.window)
    let left: JobStore<Pane> = window.childStore(\.left)
    if isWrittenByGrandchild {
      left.start(Job { $0.update { ($0.jobs, $0.account.name) = (1, "new") } })
    } else {
      window.start(Job { $0.update { ($0.jobs, $0.account.name) = (1, "new") } })
    }
    store.jobs += 1
    window.reset(to: Window())
    #expect(Set(store.agreements) == [true])
    #expect(store.jobs == 2 && left.jobs == 2 && store.account.name == "new")
  }

  @Test(arguments: ["first", "mended"])
  func whatADidSetOnAChildsFieldWritesToTheSharedFieldWins(replacement: String) {
    struct Checked {
      let replacement: String
      var note = "first"
      var pane = Pane() { didSet { if pane.note == "bad" { note = replacement } } }
    }
    let store = Store(
      state: Checked(replacement: replacement),
      interactor: Parent<Checked> { Child(\.pane, Runner()).sharing(\.note, as: \.note) })
    let child: JobStore<Pane> = store.childStore(\.pane)
    child.note = "bad"
    #expect([store.note, store.pane.note, child.note] == [replacement, replacement, replacement])
  }

  @Test func aValueThatNeverEqualsItselfIsHandedOverOnce() async throws {
    var calls = 0
    let token = root.observe(\.account.score) { _ in calls += 1 }
    left.account.score = .nan
    try await test.finish()
    #expect(calls == 2 && right.account.score.isNaN)
    withExtendedLifetime(token) {}
  }

  @Test(arguments: [true, false])
  func cleanUpsOfSiblingsEachStartFromTheLastOnesValue(removesThem: Bool) async throws {
    for child in [left, right] {
      child.start(
        Job { store in
          store.jobs += 1
          store.finally { $0.jobs -= 1 }
          try await store.clock.sleep(for: .seconds(1))
        })
    }
    await test.advance(by: .zero)
    #expect(root.jobs == 2)
    if removesThem { root.window = nil } else { root.cancelAll() }
    try await test.finish()
    #expect(root.jobs == 0)
  }

  @Test func aCalledOffActionOfARemovedChildWritesNothing() async throws {
    let latch = Latch()
    left.start(
      Job { store in
        await latch.wait()
        store.account.name = "late"
      })
    await test.advance(by: .zero)
    root.window = nil
    latch.open()
    try await test.finish()
    #expect(root.account.name == "first")
  }

  @Test(arguments: [true, false])
  func aValueThatTheParentClampsComesBackToTheChild(isWrittenByParent: Bool) {
    struct Mixer {
      var jobs = 10 { didSet { jobs = min(jobs, 10) } }
      var pane = Pane()
    }
    let store = Store(state: Mixer(), interactor: Parent<Mixer> { Child(\.pane, Runner()).sharing(\.jobs, as: \.jobs) })
    let child: JobStore<Pane> = store.childStore(\.pane)
    if isWrittenByParent { store.pane.jobs = 50 } else { child.jobs = 50 }
    #expect([store.jobs, store.pane.jobs, child.jobs] == [10, 10, 10])
  }

  @Test func aSharedFieldThatCountsItsChildsWritesIsReported() {
    struct Tally {
      var jobs = 0
      var pane = Pane() { didSet { jobs += 1 } }
    }
    let issues = Recorder<String>()
    let store = Store(
      state: Tally(), interactor: Parent<Tally> { Child(\.pane, Runner()).sharing(\.jobs, as: \.jobs) },
      onError: { issues.add($0.description) })
    store.pane.note = "new"
    #expect(issues.values.contains { $0.contains("never settles") })
  }

  @Test func settersThatNeverAgreeAreReported() {
    struct Greedy {
      var value = 0 { didSet { value += 1 } }
    }
    struct Outer {
      var value = 0 { didSet { value += 1 } }
      var inner = Greedy()
    }
    let issues = Recorder<String>()
    let store = Store(
      state: Outer(), interactor: Parent<Outer> { Child(\.inner, Runner()).sharing(\.value, as: \.value) },
      onError: { issues.add($0.description) })
    store.value = 1
    #expect(issues.values.contains { $0.contains("never settles") })
  }
}
