import Cue
import CueTesting
import Foundation
import Testing

@testable import CuePersistence

@Suite(.timeLimit(.standard))
@MainActor
struct OutsideEditTests {
  private typealias Edits = Flow<OutsideEdit<Int>, Never>.Iterator

  /// Gives back other bytes than it was given, and can fail after it has stored them.
  private struct OddStorage: StateStorage {
    let base: MemoryStorage = MemoryStorage()
    var padding: Data = Data()
    var failing: Data?

    func read(_ save: StoredSave, limit: Int) throws -> Data? { try base.read(save, limit: limit) }
    func setAside(_ save: StoredSave) -> String { base.setAside(save) }
    func close() {}

    func write(_ data: Data) throws {
      base.write(data + padding)
      if data == failing { throw Oops() }
    }
  }

  private let scratch: Scratch = Scratch()
  private let clock: VirtualClock = VirtualClock()

  private func edit(_ data: Data) async throws {
    try EditStyle.byReplacing.write(data, to: scratch.file)
    await clock.advance(by: .seconds(1))
  }

  @Test(arguments: EditStyle.allCases, [true, false])
  func aSaveKeepsAndReportsEachEdit(style: EditStyle, usesAtomicRenames: Bool) async throws {
    let app: CounterApp = try CounterApp(
      FileStorage(scratch.file, locking: .whileOpen, usesAtomicRenames: usesAtomicRenames))
    // Before the first save, of the same size, empty, past the size limit, and back to an earlier save.
    let edits: [Data] = [saveBytes(9), saveBytes(8), Data(), Data(count: 2_000), saveBytes(3)]
    for (number, edit) in zip(1..., edits) {
      try style.write(edit, to: scratch.file)
      try await app.save(number)
      #expect(scratch.bytes(".previous") == nil)
    }
    try await app.save(6, 7)
    try await app.saved.close()
    #expect((1...6).map { scratch.bytes(".outside-\($0)") } == edits + [nil] && scratch.bytes() == saveBytes(7))
    #expect(app.errors.values.map(\.kind) == edits.map { _ in .editedOutside })
    #expect(app.errors.values.last?.description.contains("state.json.outside-5") == true)
  }

  @Test(arguments: EditStyle.allCases, [true, false])
  func anEditJustAfterTheCheckIsKeptToo(style: EditStyle, usesAtomicRenames: Bool) throws {
    try scratch.makeFolder()
    try saveBytes(1).write(to: scratch.file)
    var kept: [String] = []
    let file: SaveFile = try SaveFile(resolving: scratch.file.path, usesAtomicRenames: usesAtomicRenames)
    try file.write(saveBytes(2)) { path in
      defer { if path == file.path { try? style.write(saveBytes(9), to: scratch.file) } }
      return FileManager.default.contents(atPath: path) == saveBytes(1)
    } onKeep: {
      kept.append($0)
    }
    #expect(kept.map(FileManager.default.contents) == [saveBytes(9)] && scratch.bytes() == saveBytes(2))
  }

  @Test func anEditorThatIsStillWritingFinishesInTheKeptFile() async throws {
    let app: CounterApp = try CounterApp(FileStorage(scratch.file))
    try await app.save(1)
    let editor: FileHandle = try FileHandle(forWritingTo: scratch.file)
    try editor.truncate(atOffset: 0)
    try await app.save(2)
    try editor.write(contentsOf: saveBytes(9))
    try editor.close()
    try await app.saved.close()
    #expect(scratch.bytes(".outside-1") == saveBytes(9))
  }

  @Test func anAppThatHasChangedNothingLeavesTheEdit() async throws {
    let app: CounterApp = try CounterApp(FileStorage(scratch.file))
    try await app.save(1)
    try await edit(saveBytes(9))
    try await app.saved.close()
    #expect(scratch.bytes() == saveBytes(9) && app.errors.values.isEmpty)
  }

  @Test func anyStorageSetsAnEditAside() async throws {
    let storage: MemoryStorage = MemoryStorage()
    let app: CounterApp = try CounterApp(storage)
    try await app.save(1)
    storage.write(saveBytes(9))
    try await app.save(2, 3)
    try await app.saved.close()
    #expect(storage.damaged == [saveBytes(9)] && app.errors.values.map(\.kind) == [.editedOutside])
  }

  @Test func aStoragesOwnFormOfASaveIsNoEdit() async throws {
    let app: CounterApp = try CounterApp(OddStorage(padding: Data("\n".utf8)))
    try await app.save(1, 2)
    try await app.saved.close()
    #expect(app.errors.values.isEmpty)
  }

  @Test func whatAFailedWriteLeftIsNoEdit() async throws {
    let app: CounterApp = try CounterApp(OddStorage(failing: saveBytes(1)))
    await #expect(throws: Oops.self) { try await app.save(1) }
    try await app.save(2)
    try await app.saved.close()
    #expect(app.errors.values.isEmpty)
  }

  @Test func anAdoptedEditIsNeitherWrittenBackNorKept() async throws {
    let app: CounterApp = try CounterApp(FileStorage(scratch.file))
    var edits: Edits = app.saved.outsideEdits(clock: clock).makeAsyncIterator()
    try await app.save(1)
    let byHand: Data = saveBytes(9) + Data("\n".utf8)
    try await edit(byHand)
    try await app.save(try #require(await edits.next(isolation: #isolation)).adopt())
    #expect(app.store.state == 9 && scratch.bytes() == byHand)
    try await app.save(10)
    try await app.saved.close()
    #expect(scratch.bytes(".previous") == byHand && app.errors.values.isEmpty)
    #expect(await edits.next(isolation: #isolation) == nil)
  }

  @Test func anEditThatIsOnlyHeardIsKeptAndComesOnceToEachNewListener() async throws {
    let app: CounterApp = try CounterApp(FileStorage(scratch.file))
    try await edit(saveBytes(9))
    #expect(try await app.saved.outsideEdits(clock: clock).prefix(1).collected().map(\.value) == [9])
    var edits: Edits = app.saved.outsideEdits(clock: clock).makeAsyncIterator()
    let heard: OutsideEdit<Int>? = await edits.next(isolation: #isolation)
    try await app.save(1)
    // By now there is nothing left to adopt.
    heard?.adopt()
    try await app.save(2)
    try await app.saved.close()
    #expect(heard?.value == 9 && scratch.bytes(".outside-1") == saveBytes(9) && app.errors.values.count == 1)
    #expect(try await edits.rest().isEmpty)
  }

  @Test func anEditThatASaveMeetsFirstIsHeardToo() async throws {
    let app: CounterApp = try CounterApp(FileStorage(scratch.file))
    try await edit(saveBytes(8))
    var edits: Edits = app.saved.outsideEdits(clock: clock).makeAsyncIterator()
    #expect(await edits.next(isolation: #isolation)?.adopt() == 8)
    try saveBytes(9).write(to: scratch.file)
    try await app.save(1)
    try await app.saved.close()
    #expect(try await edits.rest().map(\.value) == [9])
  }

  @Test func anEditThatCannotBeReadIsReportedAndCanBeMended() async throws {
    let app: CounterApp = try CounterApp(FileStorage(scratch.file))
    var edits: Edits = app.saved.outsideEdits(clock: clock).makeAsyncIterator()
    try await edit(Data("{".utf8))
    await app.hasError.wait()
    try await edit(saveBytes(9))
    #expect(await edits.next(isolation: #isolation)?.value == 9)
    try await app.saved.close()
    #expect(app.errors.values.map(\.kind) == [.editedOutside] && scratch.names == ["state.json", "state.json.lock"])
  }

  @Test(arguments: [false, true])
  func anEditThatIsAdoptedAfterItHasGoneIsSaved(isDeleted: Bool) async throws {
    let app: CounterApp = try CounterApp(FileStorage(scratch.file))
    var edits: Edits = app.saved.outsideEdits(clock: clock).makeAsyncIterator()
    try await app.save(1)
    try await edit(saveBytes(9))
    let heard: OutsideEdit<Int> = try #require(await edits.next(isolation: #isolation))
    if isDeleted { try FileManager.default.removeItem(at: scratch.file) } else { try await edit(saveBytes(8)) }
    if !isDeleted { _ = await edits.next(isolation: #isolation) }
    try await app.save(heard.adopt())
    try await app.saved.close()
    #expect(scratch.bytes() == saveBytes(9) && scratch.bytes(".outside-1") == (isDeleted ? nil : saveBytes(8)))
  }

  @Test func anAdoptedEditThatIsThenDamagedIsSaved() async throws {
    let app: CounterApp = try CounterApp(FileStorage(scratch.file))
    var edits: Edits = app.saved.outsideEdits(clock: clock).makeAsyncIterator()
    try await edit(saveBytes(9))
    app.store[\.self] = try #require(await edits.next(isolation: #isolation)).adopt()
    try EditStyle.byReplacing.write(Data("{".utf8), to: scratch.file)
    try await app.saved.close()
    #expect(scratch.bytes() == saveBytes(9) && scratch.bytes(".outside-1") == Data("{".utf8))
  }

  @Test(arguments: [nil, Data("{".utf8), saveBytes(8)])
  func closingSavesAnAdoptedEditThatHasLongLeftTheFile(replacement: Data?) async throws {
    let app: CounterApp = try CounterApp(FileStorage(scratch.file))
    var edits: Edits = app.saved.outsideEdits(clock: clock).makeAsyncIterator()
    try await edit(saveBytes(9))
    try await app.save(try #require(await edits.next(isolation: #isolation)).adopt())
    if let replacement { try await edit(replacement) } else { try FileManager.default.removeItem(at: scratch.file) }
    if replacement == saveBytes(8) { _ = await edits.next(isolation: #isolation) }
    try await app.saved.close()
    #expect(scratch.bytes() == saveBytes(9) && scratch.bytes(".outside-1") == replacement)
  }

  @Test func takingAnAdoptedEditBackIsAnEdit() async throws {
    let app: CounterApp = try CounterApp(FileStorage(scratch.file))
    var edits: Edits = app.saved.outsideEdits(clock: clock).makeAsyncIterator()
    try await app.save(1)
    try await edit(saveBytes(9))
    app.store[\.self] = try #require(await edits.next(isolation: #isolation)).adopt()
    try await edit(saveBytes(1))
    #expect(await edits.next(isolation: #isolation)?.adopt() == 1)
    try await app.save(1)
    try await app.saved.close()
    #expect(scratch.bytes() == saveBytes(1) && app.errors.values.isEmpty)
  }

  @Test(arguments: [saveBytes(8), Data(#"{"format":1,"state":8,"version":2}"#.utf8)])
  func closingLeavesAnEditThatIsNewerThanTheAdoptedOne(newer: Data) async throws {
    let app: CounterApp = try CounterApp(FileStorage(scratch.file))
    var edits: Edits = app.saved.outsideEdits(clock: clock).makeAsyncIterator()
    try await edit(saveBytes(9))
    try await app.save(try #require(await edits.next(isolation: #isolation)).adopt())
    try EditStyle.byReplacing.write(newer, to: scratch.file)
    try await app.saved.close()
    #expect(scratch.bytes() == newer)
  }

  @Test func aKeyOfAnEditThatNothingReadsIsReported() async throws {
    struct Book: Codable { var notes: [String] = [] }
    let errors: Recorder<String> = Recorder()
    let saved = try SavedState(SaveFormat(default: Book()), in: FileStorage(scratch.file)) { errors.add("\($0)") }
    try scratch.makeFolder()
    try await edit(Data(#"{"format":1,"state":{"Notes":["a"]},"version":1}"#.utf8))
    _ = try await saved.outsideEdits(clock: clock).prefix(1).collected()
    try await saved.close()
    #expect(errors.values.count == 1 && errors.values.allSatisfy { $0.contains("Notes") })
  }

  #if os(Linux) || os(macOS)
    @Test func anotherProcesssEditsAreKeptOrAdopted() async throws {
      let scratch: Scratch = Scratch("edited")
      let app: CounterApp = try CounterApp(FileStorage(scratch.file))
      let addTen: @MainActor () async -> Void = {
        await #expect(processExitsWith: .success) {
          let file: URL = Scratch.file("edited", owner: getppid())
          try saveBytes(SaveReader(CounterApp.format, file: file).read() + 10).write(to: file)
        }
      }
      try await app.save(1)
      await addTen()
      try await app.save(2)
      await addTen()
      var edits: Edits = app.saved.outsideEdits(clock: clock).makeAsyncIterator()
      try await app.save(try #require(await edits.next(isolation: #isolation)).adopt() + 1)
      try await app.saved.close()
      #expect(["", ".outside-1", ".outside-2"].map(scratch.bytes) == [saveBytes(13), saveBytes(11), nil])
    }
  #endif
}
