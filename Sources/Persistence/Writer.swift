import Cue
import CueSupport
import Foundation

/// How hard a save looks for something to write.
enum SaveScope {
  /// Changes that the store has announced.
  case announcedChanges
  /// Also those that it has not: made before following began, or overlooked by the value's `==`.
  case everything
}

/// Encodes and writes, one save at a time.
actor Writer<Value: Codable & Sendable> {
  let revisions: Revisions = Revisions()
  private let executor: QueueExecutor = QueueExecutor()
  private let format: SaveFormat<Value>
  private let restored: Value
  private var storage: (any StateStorage)?
  /// The revision and the hash of the last save written.
  private var written: (revision: Int, hash: Int)?
  private var endOfLastTurn: Promise<Bool>?
  private var waiting: Int = 0

  init(format: SaveFormat<Value>, storage: any StateStorage, restored: Value) {
    self.format = format
    self.storage = storage
    self.restored = restored
  }

  nonisolated var unownedExecutor: UnownedSerialExecutor { executor.asUnownedSerialExecutor() }

  /// Reads the value only when its turn comes, so that a slow disk piles up neither copies nor saves.
  func save(_ scope: SaveScope, from follower: Follower<Value>) async throws {
    if scope == .announcedChanges && waiting > 0 { return }
    let endOfTurn: Promise<Bool> = Promise()
    defer { endOfTurn.resolve(true) }
    waiting += 1
    _ = await exchange(&endOfLastTurn, with: endOfTurn)?.value()
    waiting -= 1
    if let snapshot = await follower.snapshot() { try write(snapshot, scope) }
  }

  func close() {
    storage.take()?.close()
  }

  private func write(_ snapshot: Snapshot<Value>, _ scope: SaveScope) throws {
    let isAnnounced: Bool = snapshot.revision > written?.revision ?? 0
    guard isAnnounced || (scope == .everything && !isUntouched(snapshot.value)) else { return }
    let data: Data = try format.encode(snapshot.value)
    let hash: Int = Self.hash(of: data)
    guard try isAnnounced || hash != written?.hash ?? Self.hash(of: format.encode(restored)) else { return }
    guard let storage else { throw PersistenceError.closed }
    try storage.write(data)
    written = (snapshot.revision, hash)
  }

  private func isUntouched(_ value: Value) -> Bool {
    written == nil && Likeness(value, restored) == .identical
  }

  /// `Data`'s own hash looks only at its first bytes.
  private static func hash(of data: Data) -> Int {
    var hasher: Hasher = Hasher()
    data.withUnsafeBytes { hasher.combine(bytes: $0) }
    return hasher.finalize()
  }
}

/// A long save would hold one of the thread pool's few threads, through which the main actor's tasks are woken too.
private final class QueueExecutor: SerialExecutor {
  private let queue: DispatchQueue = DispatchQueue(label: "cue.saves")

  func enqueue(_ job: consuming ExecutorJob) {
    let job: UnownedJob = UnownedJob(job)
    queue.async { job.runSynchronously(on: self.asUnownedSerialExecutor()) }
  }
}
