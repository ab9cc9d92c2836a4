import Cue
import CuePersistence
import Foundation
import Testing

@Suite(.timeLimit(.longForm("CUE_KILLS", perMinute: 10)))
@MainActor
struct FileStorageTests {
  private func storedCount(in scratch: Scratch) throws -> UInt64 {
    try SavedState(Library.format, in: FileStorage(scratch.file)).restored.count
  }

  #if os(Linux)
    @Test func aFullDiskLeavesTheLastGoodSave() async throws {
      let scratch: Scratch = Scratch()
      try await save(1, to: scratch.file)
      try FileManager.default.createSymbolicLink(atPath: scratch.file.path + ".new", withDestinationPath: "/dev/full")
      let saved: SavedState<Library> = try SavedState(Library.format, in: FileStorage(scratch.file)) { _ in }
      let store: Store<Library, Never> = Store(state: saved.restored)
      saved.follow(\.self, of: store, delay: .seconds(3_600))
      store.count = 2
      #expect(await #expect(throws: PersistenceError.self) { try await saved.close() }?.kind == .diskFull)
      #expect(try String(contentsOf: scratch.file, encoding: .utf8).contains(#""count":1"#))
      try await saved.close()
      #expect(try storedCount(in: scratch) == 2)
    }
  #endif

  #if os(Linux) || os(macOS)
    @Test func aSecondProcessAndAMissingPermissionAreRefused() async throws {
      let scratch: Scratch = Scratch("locked")
      try await save(1, to: scratch.file)
      let first: FileStorage = try FileStorage(scratch.file)
      let file: URL = scratch.file
      await #expect(processExitsWith: .success) {
        let file: URL = Scratch.file("locked", owner: getppid())
        #expect(#expect(throws: PersistenceError.self) { try FileStorage(file) }?.kind == .inUse)
        // Permissions do not bind the superuser.
        if getuid() == 0 { setuid(65_534) } else { chmod(file.path + ".lock", 0) }
        #expect(#expect(throws: PersistenceError.self) { try FileStorage(file) }?.kind == .permissionDenied)
      }
      chmod(file.path + ".lock", 0o600)
      first.close()
      #expect(try storedCount(in: scratch) == 1)
    }

    /// `CUE_KILLS=200 swift test --filter Killed` is the full check.
    @Test func aProcessKilledAtAnyMomentReopensWhole() async throws {
      let scratch: Scratch = Scratch("killed")
      let (file, kills): (URL, Int) = (
        scratch.file, setting("CUE_KILLS", default: 5)
      )
      var last: UInt64 = 0
      for _ in 0..<kills {
        await #expect(processExitsWith: .signal(SIGKILL)) {
          try await saveUntilKilled(Scratch.file("killed", owner: getppid()))
        }
        let saved: SavedState<Library> = try SavedState(Library.format, in: FileStorage(file))
        #expect(saved.damage.isEmpty && saved.restored.count > last)
        #expect(saved.restored.notes.map(\.text) == Array(repeating: "\(saved.restored.count)", count: 50))
        withExtendedLifetime(scratch) {}
        last = saved.restored.count
        try await saved.close()
      }
    }
  #endif
}

@MainActor
private func saveUntilKilled(_ file: URL) async throws {
  let saved: SavedState<Library> = try SavedState(Library.format, in: FileStorage(file))
  let store: Store<Library, Never> = Store(state: saved.restored)
  saved.follow(\.self, of: store)
  for count in (store.count + 1)... {
    store[\.self] = Library(count: count, notes: Array(repeating: Library.Note(text: "\(count)"), count: 50))
    try await saved.flush()
    guard count == saved.restored.count + 1 else { continue }
    Thread.detachNewThread {
      usleep(.random(in: 0...10_000))
      kill(getpid(), SIGKILL)
    }
  }
}
