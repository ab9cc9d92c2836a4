import Cue
import CueSupport
import Foundation
import Testing

@testable import CuePersistence

private struct Entry: Codable, Equatable {
  var title = ""
  var price: Decimal = 0
  @Unsaved var isEditing = false
  @Unsaved var zoom = 1
}

private enum Phase: Equatable {
  case idle, busy
}

private struct Budget: Codable, Equatable {
  var entries: [Entry] = []
  var byName: [String: Entry] = [:]
  var note: String?
  @Unsaved var phase = Phase.idle
  @Unsaved var prompt: Prompt<Phase>?
}

private struct Age: Codable {
  var years: Int

  init(years: Int) {
    self.years = years
  }

  init(from decoder: any Decoder) throws {
    years = try decoder.container(keyedBy: CodingKeys.self).decode(Int.self, forKey: .years)
    if years < 0 { throw Oops() }
  }
}

@Suite(.timeLimit(.standard))
@MainActor
struct SaveFormatTests {
  private let format = SaveFormat(default: Budget(), templates: [Entry()])

  @Test func aStateThatCannotBeReadBackIsRefusedAndPushesOutNoGoodSave() async throws {
    let storage = MemoryStorage()
    let saved = try SavedState(format, in: storage)
    let store = Store(state: saved.restored)
    saved.follow(\.self, of: store)
    store.entries = [Entry(title: "NaN"), Entry(title: "rent")]
    try await saved.flush()
    for _ in 0..<2 {
      store.entries[1].price = .nan
      let error = await #expect(throws: PersistenceError.self) { try await saved.flush() }
      #expect(error?.description.contains("state.entries.1.price could not be read back") == true)
    }
    #expect(try format.decode(#require(try storage.read(.latest))).entries.map(\.price) == [0, 0])
    store.entries[1].price = 2
    try await saved.close()
    #expect(try SavedState(format, in: storage).restored.entries.map(\.price) == [0, 2])
  }

  @Test func aValueThatItsOwnDecoderRefusesIsNamedByItsPath() {
    let ages = SaveFormat<[String: [Age]]>(default: [:])
    let refusal = refusalText { try ages.checkThatItReadsBack(ages.encode(["a": [Age(years: 1), Age(years: -1)]])) }
    #expect(refusal.contains("state.a.1 could not be read back") && refusal.contains("Oops"))
  }

  @Test func aFieldThatIsWrittenUnderAnotherKeyThanItIsReadIsRefused() {
    struct Book: Codable {
      var title = ""

      func encode(to encoder: any Encoder) throws { try [title.isEmpty ? "title" : "name": title].encode(to: encoder) }
    }
    let books = SaveFormat(default: Book())
    #expect(refusalText { try books.checkThatItReadsBack(books.encode(Book(title: "a"))) }.contains("state.name"))
  }

  @Test func rowsWhoseIDsAreUnsavedNeedAFreshTemplate() throws {
    struct Row: Codable, Identifiable {
      @Unsaved var id = UUID()
    }
    let fixed = SaveFormat<IdentifiedList<Row>>(default: [], templates: [Row()])
    let data = try fixed.encode(IdentifiedList([Row(), Row()]))
    #expect(refusalText { try fixed.checkThatItReadsBack(data) }.contains("FreshTemplate"))
    #expect(
      try SaveFormat<IdentifiedList<Row>>(default: [], templates: [FreshTemplate { Row() }]).decode(data).count == 2)
  }

  @Test func rowsWhoseUnsavedIDsWouldAllBeZeroAreNotSaved() throws {
    struct Row: Codable, Identifiable {
      @Unsaved var id = 0
      var text = ""
    }
    let rows = SaveFormat<IdentifiedList<Row>>(default: [])
    let data = try rows.encode(IdentifiedList([Row(id: 1, text: "a"), Row(id: 2, text: "b")]))
    #expect(refusalText { try rows.checkThatItReadsBack(data) }.contains("FreshTemplate"))
  }

  @Test func membersOfASetThatDifferOnlyInUnsavedFieldsOpenAsOne() throws {
    struct Pick: Codable, Hashable {
      var name = ""
      @Unsaved var isNew = false
    }
    let picks = SaveFormat<Set<Pick>>(default: [])
    let data = try picks.encode([Pick(name: "a"), Pick(name: "a", isNew: true), Pick(name: "b")])
    try picks.checkThatItReadsBack(data)
    #expect(try picks.decode(data) == [Pick(name: "a"), Pick(name: "b")])
  }

  @Test func aChangeOfOnlyUnsavedFieldsWritesNothing() async throws {
    let storage = MemoryStorage(latest: try format.encode(Budget(note: "a")))
    let saved = try SavedState(format, in: storage)
    let store = Store(state: saved.restored)
    saved.follow(\.self, of: store)
    store.phase = .busy
    try await saved.close()
    #expect(try storage.read(.previous) == nil)
  }

  @Test func whatAListSkipsIsUnusedAndWhatIsReadTwiceIsNot() throws {
    struct Peeking: Codable {
      struct Tag: Decodable { let title: String }

      init() {}

      init(from decoder: any Decoder) throws {
        var list = try decoder.unkeyedContainer()
        var peek = list
        _ = try (peek.decode(Tag.self), list.decode(Entry.self))
      }
    }
    #expect(try open(#"[{"title":"a","price":1}]"#, as: SaveFormat(default: Peeking())).unusedKeys == [])
    #expect(try open(#"[{"title":"a"}]"#, as: SaveFormat(default: Skipping<Entry>())).unusedKeys == ["*.title"])
  }

  @Test func keysThatNoDecoderReadAreListedOnceWithoutTheUsersOwn() throws {
    let state = """
      {"entries":[{"name":"a","price":1},{"name":"b","price":2}],"byName":{"private":{"title":"","price":0,"tax":1}},
       "note":null,"total":{"sum":3},"phase":"busy"}
      """
    #expect(try open(state, as: format).unusedKeys == ["byName.*.tax", "entries.*.name", "total"])
    let renaming = SaveFormat(
      default: Budget(), migrations: [{ $0["entries"]?.updateEach { ($0["title"], $0["name"]) = ($0["name"], nil) } }])
    #expect(try open(state, as: renaming).unusedKeys == ["byName.*.tax", "total"])
  }

  @Test func unusedKeysAreFoundInsideAnEnumsCase() throws {
    enum Order: Codable { case byDate(isRising: Bool) }
    let saved = try open(#"{"byDate":{"isRising":true,"old":1}}"#, as: SaveFormat<Order?>(default: nil))
    #expect(saved.unusedKeys == ["byDate.old"])
  }

  @Test func unsavedFieldsAreLeftOutAndComeBackAsTheDefaultHasThem() throws {
    let entry = Entry(title: "a", isEditing: true, zoom: 5)
    let data = try format.encode(Budget(entries: [entry], phase: .busy, prompt: Prompt("Sure?")))
    #expect(
      String(decoding: data, as: UTF8.self)
        == #"{"format":1,"state":{"byName":{},"entries":[{"price":0,"title":"a"}]},"version":1}"#)
    #expect(try format.decode(data) == Budget(entries: [Entry(title: "a")]))
  }

  @Test func anUnsavedFieldThatNoSampleReachesIsEmpty() throws {
    struct Scraps: Codable {
      @Unsaved var text = "a"
      @Unsaved var flags: Set<Int> = [1]
      @Unsaved var table = [1: 1]
      @Unsaved var path: ScreenStack<Int> = [1]
      @Unsaved var ratio = 0.5
      @Unsaved var isOn = true
      @Unsaved var maybe: Phase? = .busy
    }
    let scraps = try JSONDecoder().decode(Scraps.self, from: JSONEncoder().encode(Scraps()))
    #expect(scraps.text == "" && scraps.flags == [] && scraps.table == [:] && scraps.path.isEmpty)
    #expect(scraps.ratio == 0 && !scraps.isOn && scraps.maybe == nil)
    let list = SaveFormat<[Budget]>(default: [])
    let refusal = refusalText { try list.checkThatItReadsBack(list.encode([Budget()])) }
    #expect(refusal.contains("state.0.phase") && refusal.contains("`templates`"))
  }

  @Test func aDiffShowsAnUnsavedFieldAsAnyOther() {
    let lines = Diff.lines(from: Entry(), to: Entry(isEditing: true))?.joined(separator: "\n") ?? ""
    #expect(lines.contains("isEditing: true") && !lines.contains("wrappedValue"))
  }

  @Test func anAppsOwnJSONIsAdoptedAsVersionOne() async throws {
    let adopting = SaveFormat(default: Budget(), migrations: [{ $0["note"] = $0["memo"] }]).adoptingPlainJSON()
    let own = Data(#"{"format":7,"version":3,"memo":"old","entries":[]}"#.utf8)
    let storage = MemoryStorage(latest: own)
    let saved = try SavedState(adopting, in: storage)
    #expect(saved.restored == Budget(note: "old") && saved.origin == .latestSave && saved.damage.isEmpty)
    let store = Store(state: saved.restored)
    saved.follow(\.self, of: store)
    store.note = "new"
    try await saved.close()
    #expect(try SavedState(adopting, in: storage).restored.note == "new" && storage.read(.previous) == own)
    #expect(try SaveFormat<[Int]>(default: []).adoptingPlainJSON().decode(Data("[1,2]".utf8)) == [1, 2])
  }

  @Test func ownJSONMayBeReadWithOtherStrategies() throws {
    let adopting = SaveFormat<[Date]>(default: []).adoptingPlainJSON { data in
      let decoder = JSONDecoder()
      decoder.dateDecodingStrategy = .secondsSince1970
      return try decoder.decode([Date].self, from: data)
    }
    #expect(try adopting.decode(Data("[60]".utf8)) == [Date(timeIntervalSince1970: 60)])
  }

  @Test(arguments: [#"{"other":1}"#, #"{"format":"1","state":{"note":"kept"},"note":"stray"}"#])
  func anotherObjectIsNotAdoptedAsAnEmptyState(text: String) {
    #expect(refusalText { try format.adoptingPlainJSON().decode(Data(text.utf8)) }.contains("lacks all its fields"))
  }

  @Test(arguments: [
    #"{"format":"1","state":{"note":"kept"},"version":1}"#, #"{"format":1,"state":{"note":"kept"}}"#,
    #"{"format":1,"state":{"note":"kept"},"verison":1}"#, #"{"state":{"note":"kept"},"version":1}"#,
  ])
  func aSpoiltSaveIsNotAdoptedAsAnEmptyState(text: String) {
    struct Old: Codable { var note: String? }
    let formats = [
      format.adoptingPlainJSON { try JSONDecoder().decode(Old.self, from: $0) },
      SaveFormat(default: Budget(), migrations: [{ $0 = .object(["note": $0["memo"] ?? .null]) }]).adoptingPlainJSON(),
    ]
    for format in formats { #expect(refusalText { try format.decode(Data(text.utf8)) }.contains("spoilt")) }
  }

  @Test(arguments: [#""version":0"#, #""format":"notes""#, #""format":1,"version":"1.2""#])
  func ownJSONMayHaveAnEnvelopeOfItsOwn(envelope: String) throws {
    struct Old: Codable { var note: String? }
    struct Wrapped: Decodable { var state: Old }
    let adopting = format.adoptingPlainJSON { try JSONDecoder().decode(Wrapped.self, from: $0).state }
    #expect(try adopting.decode(Data(#"{"state":{"note":"kept"},\#(envelope)}"#.utf8)) == Budget(note: "kept"))
    #expect(try adopting.decode(Data(#"{"state":{},\#(envelope)}"#.utf8)) == Budget())
  }

  @Test func aMigrationKeepsTheSignOfZero() throws {
    let save = try SaveFormat<[Double]>(default: []).encode([-0.0, 0])
    #expect(try SaveFormat<[Double]>(default: [], migrations: [{ _ in }]).decode(save).map(\.sign) == [.minus, .plus])
  }

  @Test(arguments: [String.Encoding.utf8, .utf16LittleEndian, .utf16BigEndian])
  func depthIsJudgedAlikeInEveryEncoding(encoding: String.Encoding) throws {
    func save(_ state: String) throws -> Data {
      try #require("\u{FEFF}{\"format\":1,\"version\":1,\"state\":\(state)}".data(using: encoding))
    }
    let any = SaveFormat<JSONValue>(default: .null)
    // In UTF-16, these hold the bytes of a quotation mark and of brackets.
    let text = "\u{2200}" + String(repeating: "\u{5B5B}", count: 200)
    #expect(try any.decode(save("\"\(text)\"")) == .string(text))
    func nested(_ depth: Int) -> String { String(repeating: "[", count: depth) + String(repeating: "]", count: depth) }
    #expect(try any.decode(save(nested(99))) != .null)
    let hidden = try save("[\"\(text)\",\(nested(99))]")
    #expect(#expect(throws: PersistenceError.self) { try any.decode(hidden) }?.kind == .tooLarge)
    let cut = try save("\"\(text)\"").dropLast(4)
    #expect(#expect(throws: PersistenceError.self) { try any.decode(cut) }?.kind == .damaged)
    #expect(#expect(throws: PersistenceError.self) { try any.decode(save(nested(100))) }?.kind == .tooLarge)
  }
}
