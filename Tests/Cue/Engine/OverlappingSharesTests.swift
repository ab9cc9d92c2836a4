import Cue
import Testing

/// One write changes a shared list and a shared row of it. Both changes land, in whichever order they were declared.
@Suite(.timeLimit(.standard))
@MainActor
struct OverlappingSharesTests {
  private struct Entry: Identifiable {
    let id: Int
    var text: String = ""
    var isPinned: Bool = false

    var summary: String { "\(id)\(text)\(isPinned ? "*" : "")" }
  }

  private struct Reader {
    var all: IdentifiedList<Entry> = []
    var entry: Entry = Entry(id: 1)
  }

  private struct Journal {
    var entries: IdentifiedList<Entry>
    var reader: Reader = Reader()
    var index: Reader = Reader()
  }

  private func makeJournal(_ logic: Parent<Journal>) throws -> JobStore<Journal> {
    Store(state: Journal(entries: try IdentifiedList([Entry(id: 1), Entry(id: 2)])), interactor: logic)
  }

  private func expectEntries(
    _ expected: [String], showing shown: String, isRowFirst: Bool,
    after change: @escaping @Sendable (inout Reader) -> Void
  ) async throws {
    let journal = try makeJournal(
      Parent {
        if isRowFirst {
          Child(\.reader, Runner<Reader>()).sharing(elementOf: \.entries, as: \.entry).sharing(\.entries, as: \.all)
        } else {
          Child(\.reader, Runner<Reader>()).sharing(\.entries, as: \.all).sharing(elementOf: \.entries, as: \.entry)
        }
      })
    let reader: JobStore<Reader> = journal.childStore(\.reader)
    await reader.dispatch(Job { $0.update(change) })
    #expect(journal.entries.map(\.summary) == expected && reader.all.map(\.summary) == expected)
    #expect(reader.entry.summary == shown)
  }

  @Test(arguments: [false, true])
  func aChildEditsBoth(isRowFirst: Bool) async throws {
    try await expectEntries(["1a*", "2", "3"], showing: "1a*", isRowFirst: isRowFirst) {
      $0.entry.text = "a"
      $0.all[id: 1]?.isPinned = true
      $0.all.upsert(Entry(id: 3))
    }
  }

  @Test(arguments: [false, true])
  func aChildMovesToAnotherRowAndEditsBoth(isRowFirst: Bool) async throws {
    try await expectEntries(["1", "2a*"], showing: "2a*", isRowFirst: isRowFirst) {
      $0.entry = Entry(id: 2, text: "a")
      $0.all[id: 2]?.isPinned = true
    }
  }

  @Test(arguments: [false, true])
  func aChildAddsARowAndMovesToIt(isRowFirst: Bool) async throws {
    try await expectEntries(["1", "2", "3a"], showing: "3a", isRowFirst: isRowFirst) {
      $0.all.upsert(Entry(id: 3))
      $0.entry = Entry(id: 3, text: "a")
    }
  }

  @Test(arguments: [false, true])
  func aParentEditsOneInEachOfTwoChildren(isRowFirst: Bool) async throws {
    let journal = try makeJournal(
      Parent {
        if isRowFirst { Child(\.reader, Runner<Reader>()).sharing(elementOf: \.entries, as: \.entry) }
        Child(\.index, Runner<Reader>()).sharing(\.entries, as: \.all)
        if !isRowFirst { Child(\.reader, Runner<Reader>()).sharing(elementOf: \.entries, as: \.entry) }
      })
    await journal.dispatch(
      Job { store in
        store.update {
          $0.reader.entry.text = "a"
          $0.index.all.upsert(Entry(id: 3))
        }
      })
    #expect(journal.entries.map(\.summary) == ["1a", "2", "3"])
  }
}
