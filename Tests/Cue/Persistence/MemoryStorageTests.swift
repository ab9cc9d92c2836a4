import Cue
import CuePersistence
import Foundation
import Testing

@Suite(.timeLimit(.standard))
struct MemoryStorageTests {
  private let format: SaveFormat<Int> = SaveFormat(default: 0)

  @Test func aDamagedSaveIsSetAsideAndTheOneBeforeIsUsed() throws {
    let storage: MemoryStorage = MemoryStorage(latest: Data(#"{"format":1,"version":1,"state":7}"#.utf8))
    let damaged: Data = Data("{".utf8)
    storage.write(damaged)
    #expect(try SavedState(format, in: storage).restored == 7)
    #expect(storage.damaged == [damaged])
    #expect(try storage.read(.latest) != damaged)
  }

  @Test func aBackgroundStoresFieldIsSavedOnClosing() async throws {
    let storage: MemoryStorage = MemoryStorage()
    let store: BackgroundStore<Model, ModelJob> = BackgroundStore(state: Model(), interactor: Runner())
    let saved: SavedState<Int> = try SavedState(format, in: storage)
    saved.follow(\.count, of: store)
    await store.dispatch(Job { $0.count = 7 })
    try await saved.close()
    #expect(try SavedState(format, in: storage).restored == 7)
    #expect(await store.count == 7)
  }
}
