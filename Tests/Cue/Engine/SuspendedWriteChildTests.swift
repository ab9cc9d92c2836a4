import Cue
import Testing

/// A child writes while a chain of its parent's has the child's field open.
@Suite(.timeLimit(.standard))
@MainActor
struct SuspendedWriteChildTests {
  enum Place: CaseIterable {
    case field, optional, row, grandchild
  }

  private struct Draft: Identifiable {
    struct Page {
      var text: String = ""
    }

    var id: Int = 1
    var text: String = ""
    var cover: Page? = Page()
    var page: Page = Page()
  }

  private struct Mail {
    var main: Draft = Draft()
    var draft: Draft? = Draft()
    var rows: IdentifiedList<Draft> = IdentifiedList([Draft()]) { first, _ in first }
  }

  private struct Attach: Sendable {}

  private let store: JobStore<Mail> = Store(state: Mail(), interactor: Self.interactor)

  private nonisolated static var interactor: Parent<Mail> {
    Parent {
      Child(\.main, Runner<Draft>())
      Child(\.draft, Parent<Draft> { Child(\.page, Runner<Draft.Page>()) })
        .on(Attach.self) { _, _ in Job { $0.draft?.cover?.text = await fetch() } }
        .on(Attach.self) { _, _ in Job { $0.start(Job<Draft> { $0.text = "typed" }, to: \.draft) } }
      Child(\.rows, Runner<Draft>())
    }
  }

  private func child(at place: Place) throws -> JobStore<Draft> {
    switch place {
    case .field: store.childStore(\.main)
    case .optional, .grandchild: try #require(store.childStore(\.draft, action: Job<Draft>.self))
    case .row: try #require(store.childStore(\.rows, id: 1))
    }
  }

  private func texts(at place: Place) -> [String?] {
    let draft: Draft? = place == .field ? store.main : place == .row ? store.rows[id: 1] : store.draft
    return [place == .grandchild ? draft?.page.text : draft?.text, draft?.cover?.text]
  }

  @Test(arguments: Place.allCases)
  func aWriteJustAfterTheChainHasSuspendedStands(place: Place) async throws {
    let child: JobStore<Draft> = try child(at: place)
    let page: JobStore<Draft.Page>? = place == .grandchild ? child.childStore(\.page) : nil
    await store.dispatch(
      Job { store in
        // Out of the first stretch, whose end the store sees.
        _ = await fetch()
        Task { @MainActor in page?.start(Job { $0.text = "typed" }) ?? child.start(Job { $0.text = "typed" }) }
        switch place {
        case .field: store.main.cover?.text = await fetch()
        case .optional, .grandchild: store.draft?.cover?.text = await fetch()
        case .row: store.rows[id: 1]?.cover?.text = await fetch()
        }
      })
    #expect(texts(at: place) == ["typed", "fetched"])
  }

  @Test func aWriteOfTheActionThatStartsNextStands() async throws {
    try child(at: .optional).start(Job { $0.emit(Attach()) })
    for await _ in store.publisher.withCurrent.draft.filter({ $0?.cover?.text == "fetched" }).prefix(1) {}
    #expect(texts(at: .optional) == ["typed", "fetched"])
  }

  @Test(arguments: Place.allCases, [false, true])
  func aWriteFromTheChainsRightSideStands(place: Place, suspends: Bool) async throws {
    let child: JobStore<Draft> = try child(at: place)
    let page: JobStore<Draft.Page>? = place == .grandchild ? child.childStore(\.page) : nil
    let write: @Sendable () -> Void = {
      MainActor.assumeIsolated { if let page { page.text = "typed" } else { child.text = "typed" } }
    }
    await store.dispatch(
      Job { store in
        nonisolated(nonsending) func type() async -> String {
          write()
          return suspends ? await fetch() : "fetched"
        }
        switch place {
        case .field: store.main.cover?.text = await type()
        case .optional, .grandchild: store.draft?.cover?.text = await type()
        case .row: store.rows[id: 1]?.cover?.text = await type()
        }
      })
    #expect(texts(at: place) == ["typed", "fetched"])
  }
}

/// Returns behind all that is waiting for the main actor.
private func fetch() async -> String {
  await Task { @MainActor in "fetched" }.value
}
