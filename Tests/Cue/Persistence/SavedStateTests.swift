import Cue
import Foundation
import Testing

@testable import CuePersistence
@testable import CueTesting

struct Library: Codable, Equatable, Sendable {
  struct Note: Codable, Equatable {
    var text: String = ""
    var when: Date = Date(timeIntervalSinceReferenceDate: 0.5)
    var tags: [String] = ["new"]
  }

  struct Settings: Codable, Equatable {
    var theme: String = "light"
    var size: Int = 12
  }

  static let format: SaveFormat<Library> = SaveFormat(default: Library(), templates: [Note()])

  var count: UInt64 = 0
  var ratio: Double = 1
  var notes: [Note] = []
  var settings: Settings = Settings()
  var isNew: Bool = true
}

/// A directory that is removed with this object.
final class Scratch: Sendable {
  let name: String

  /// A child process finds a named one through ``file(_:owner:)``.
  init(_ name: String = "\(UUID())") {
    self.name = name
  }

  var file: URL { Self.file(name, owner: getpid()) }
  var directory: URL { file.deletingLastPathComponent().deletingLastPathComponent() }

  static func file(_ name: String, owner: pid_t) -> URL {
    URL.temporaryDirectory.appending(path: "cue-\(owner)-\(name)/nested/state.json")
  }

  deinit {
    try? FileManager.default.removeItem(at: directory)
  }
}

@MainActor
func save(_ counts: UInt64..., to file: URL) async throws {
  let saved: SavedState<Library> = try SavedState(Library.format, in: FileStorage(file))
  let store: Store<Library, Never> = Store(state: saved.restored)
  saved.follow(\.self, of: store)
  for count in counts {
    store.count = count
    try await saved.flush()
  }
  try await saved.close()
}

@Suite(.timeLimit(.standard))
@MainActor
struct SavedStateTests {
  private nonisolated static let fixture: Data =
    (try? Data(
      contentsOf: URL(filePath: #filePath).deletingLastPathComponent().appending(path: "Fixtures/format-1.json")))
    ?? Data()
  private static let inFixture: Library = Library(
    count: .max, ratio: .infinity, notes: [Library.Note(text: "héllo\n")], settings: Library.Settings(theme: "dark"))

  private let scratch: Scratch = Scratch()

  private func restore(_ data: Data, as format: SaveFormat<Library> = Library.format) throws -> SavedState<Library> {
    try SavedState(format, in: MemoryStorage(latest: data))
  }

  private func refusal(_ body: () throws -> Any) -> PersistenceError? {
    #expect(throws: PersistenceError.self) { try body() }
  }

  @Test("A file of format 1 opens, and fields added at any depth have their defaults")
  func newField() throws {
    #expect(try restore(Self.fixture).restored == Self.inFixture)
    let error: PersistenceError? = refusal { try restore(Self.fixture, as: SaveFormat(default: Library())) }
    #expect(error?.kind == .incompatible && error?.description.contains("state.notes.0.tags: it is missing") == true)
  }

  @Test(
    "A file edited by hand opens, whatever its encoding, spacing and order of keys",
    arguments: [String.Encoding.utf8, .utf16LittleEndian, .utf16BigEndian])
  func editedFile(encoding: String.Encoding) throws {
    let text: String = """
      \u{FEFF}{ "version": 1,\r\n\t"state": { "settings": {"theme": "dark"}, "ratio": "inf", "count": 18446744073709551615,\r
        "notes": [ {"when": 0.5, "text": "h\\u00e9llo\\n"} ] },\r\n "format": 1 }\r\n
      """
    #expect(try restore(try #require(text.data(using: encoding))).restored == Self.inFixture)
  }

  @Test("The bytes are kept, and the last good save is used", arguments: [0, 1, 30])
  func damagedFile(length: Int) async throws {
    let missing: SavedState<Library> = try SavedState(Library.format, in: FileStorage(scratch.file))
    #expect(missing.origin == .defaultValue && missing.damage.isEmpty)
    try await missing.close()
    try await save(1, 2, to: scratch.file)
    let cut: Data = try Data(contentsOf: scratch.file).prefix(length)
    for round in 1...2 {
      try cut.write(to: scratch.file)
      let saved: SavedState<Library> = try SavedState(Library.format, in: FileStorage(scratch.file))
      #expect((saved.origin, saved.restored.count, saved.damage.count) == (.previousSave, 1, 1))
      try await saved.close()
      try await save(3, to: scratch.file)
      #expect(try Data(contentsOf: scratch.file.appendingPathExtension("damaged-\(round)")) == cut)
    }
  }

  @Test(
    "A file from a newer version is refused and left as it is",
    arguments: [#"{"format":1,"version":2,"state":{}}"#, #"{"format":2}"#])
  func newerFile(text: String) async throws {
    try await save(1, to: scratch.file)
    try Data(text.utf8).write(to: scratch.file)
    for _ in 0..<2 {
      #expect(refusal { try SavedState(Library.format, in: FileStorage(scratch.file)) }?.kind == .newerVersion)
    }
    #expect(try Data(contentsOf: scratch.file) == Data(text.utf8))
  }

  @Test func migrationsRunInOrderAndKeepNumbersExact() throws {
    let format: SaveFormat<Library> = SaveFormat(
      default: Library(),
      migrations: [
        { $0["notes"]?.updateEach { $0["labels"] = .array([.string("new")]) } },
        { $0["notes"]?.updateEach { $0["tags"] = $0["labels"] } },
      ])
    #expect(try restore(Self.fixture, as: format).restored == Self.inFixture)
    let failing: SaveFormat<Library> = SaveFormat(default: Library(), migrations: [{ _ in throw Oops() }])
    #expect(refusal { try restore(Self.fixture, as: failing) }?.kind == .incompatible)
  }

  @Test("The last change inside the delay is saved once when following ends", arguments: [true, false])
  func lastWrite(byRelease: Bool) async throws {
    let storage: WatchedStorage = WatchedStorage()
    var writes: Flow<Void, Never>.Iterator = storage.writes.makeAsyncIterator()
    var store: Store<Library, Never>? = Store(state: Library(), interactor: InertInteractor(), clock: VirtualClock())
    let saved: SavedState<UInt64> = try SavedState(SaveFormat(default: 0), in: storage)
    if let store { saved.follow(\.count, of: store) }
    for count: UInt64 in 1...2 { store?.count = count }
    if byRelease { store = nil } else { try await saved.close() }
    await writes.next(isolation: #isolation)
    #expect(try SavedState(SaveFormat(default: 0), in: storage).restored == 2)
    #expect(try storage.read(.previous, limit: .max) == nil)
  }

  @Test func savesComeAfterAQuietSpellAndEvenWithoutOne() async throws {
    let storage: WatchedStorage = WatchedStorage()
    var writes: Flow<Void, Never>.Iterator = storage.writes.makeAsyncIterator()
    let store: TestStore<Library, Never> = TestStore(state: Library(), interactor: InertInteractor())
    try SavedState(Library.format, in: storage).follow(\.self, of: store.store, delay: .seconds(2))
    for (changes, quiet) in [(20, 0), (1, 1)] {
      for _ in 0..<changes {
        store.count += 1
        await store.advance(by: .seconds(1))
      }
      await store.advance(by: .seconds(quiet))
      await writes.next(isolation: #isolation)
      #expect(try SavedState(Library.format, in: storage).restored.count == store.count)
    }
  }

  @Test func limitsAreRefusedOnReadingAndOnWriting() throws {
    let small: SaveFormat<Library> = SaveFormat(default: Library(), sizeLimit: 50)
    #expect(refusal { try restore(Self.fixture, as: small) }?.kind == .tooLarge)
    #expect(refusal { try small.encode(Library()) }?.kind == .tooLarge)
    #expect(refusal { try restore(Data(repeating: UInt8(ascii: "["), count: 1_000_000)) }?.kind == .tooLarge)
    let brackets: Library = Library(notes: [Library.Note(text: "\\\"" + String(repeating: "[", count: 200))])
    #expect(try Library.format.decode(Library.format.encode(brackets)) == brackets)
  }

  @Test("What is saved is restored, directly and through a migration", arguments: 0..<100)
  func roundTrip(seed: UInt64) throws {
    var random: SplitMix = SplitMix(seed: seed)
    let notes: [Library.Note] = (0..<random.below(4)).map { _ in
      let scalars: [Unicode.Scalar] = (0..<8).compactMap { _ in
        Unicode.Scalar(random.below([128, 0x11_0000][random.below(2)]))
      }
      return Library.Note(
        text: String(String.UnicodeScalarView(scalars)), when: Date(timeIntervalSince1970: random.unit() * 2e9))
    }
    let ratio: Double = Double(bitPattern: random.next())
    let library: Library = Library(
      count: random.next() >> random.below(64), ratio: ratio.isNaN ? 0 : ratio, notes: notes)
    let data: Data = try Library.format.encode(library)
    #expect(try restore(data).restored == library)
    #expect(try restore(data, as: SaveFormat(default: Library(), migrations: [{ _ in }])).restored == library)
  }
}
