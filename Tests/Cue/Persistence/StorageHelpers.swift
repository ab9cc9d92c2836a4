import Cue
import CuePersistence
import Foundation
import Testing

/// A save of a number, as Cue writes it.
func saveBytes(_ number: Int) -> Data { Data(#"{"format":1,"state":\#(number),"version":1}"#.utf8) }

/// A program that keeps one number, and saves only when it is told to.
@MainActor
final class CounterApp {
  nonisolated static let format: SaveFormat<Int> = SaveFormat(default: 0, sizeLimit: 1_000)

  let saved: SavedState<Int>
  let store: Store<Int, Never>
  let errors: Recorder<PersistenceError> = Recorder()
  let hasError: Latch = Latch()

  init(_ storage: any StateStorage) throws {
    saved = try SavedState(Self.format, in: storage) { [errors, hasError] error in
      errors.add(error as? PersistenceError ?? PersistenceError(.inputOutput, "\(error)"))
      hasError.open()
    }
    store = Store(state: saved.restored)
    saved.follow(\.self, of: store, delay: .seconds(3_600))
  }

  func save(_ numbers: Int...) async throws {
    for number in numbers {
      store[\.self] = number
      try await saved.flush()
    }
  }
}

extension Scratch {
  var folder: URL { file.deletingLastPathComponent() }

  /// The names in the file's directory.
  var names: [String] { ((try? FileManager.default.contentsOfDirectory(atPath: folder.path)) ?? []).sorted() }

  /// The bytes of the file, or of one beside it.
  func bytes(_ suffix: String = "") -> Data? { FileManager.default.contents(atPath: file.path + suffix) }

  func makeFolder() throws {
    try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
  }

  func clear() throws {
    try FileManager.default.removeItem(at: directory)
  }
}

/// How another program changes a file.
enum EditStyle: CaseIterable {
  case inPlace, byReplacing

  func write(_ data: Data, to file: URL) throws {
    try data.write(to: file, options: self == .inPlace ? [] : .atomic)
  }
}

final class WatchedStorage: StateStorage {
  let writes: Broadcast<Void> = Broadcast()
  private let base: MemoryStorage = MemoryStorage()

  func read(_ save: StoredSave, limit: Int) throws -> Data? { try base.read(save, limit: limit) }
  func setAside(_ save: StoredSave) -> String { base.setAside(save) }
  func close() {}

  func write(_ data: Data) {
    base.write(data)
    writes.send(())
  }
}
