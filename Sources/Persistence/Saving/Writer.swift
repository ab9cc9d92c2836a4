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

/// Encodes and writes, one save at a time, and looks for edits from outside in between.
actor Writer<Value: Codable & Sendable> {
  let revisions: Revisions = Revisions()
  let edits: Broadcast<OutsideEdit<Value>> = Broadcast()
  private let executor: QueueExecutor = QueueExecutor()
  private let format: SaveFormat<Value>
  private let restored: Value
  private let onError: @Sendable (any Error) -> Void
  private var storage: (any StateStorage)?
  /// The revision that was last saved.
  private var savedRevision: Int = 0
  /// The encoding of the value that the latest save is known to hold.
  private var savedEncoding: Fingerprint?
  /// Whether nothing has been written or adopted yet. Until then, only a change replaces what was restored.
  private var isAsRestored: Bool = true
  /// What a save may replace: the bytes last read, written or adopted, and those of writes that failed since.
  private var known: Set<Fingerprint>
  /// Those of the edit that was adopted, until something is written.
  private var adoptedBytes: Fingerprint?
  private var writeCount: Int = 0
  private var detector: ChangeDetector = ChangeDetector()
  private let adoption: Locked<(value: Value, id: OutsideEditID)?> = Locked(nil)
  private var endOfLastTurn: Promise<Bool>?
  private var waiting: Int = 0

  init(
    format: SaveFormat<Value>, storage: any StateStorage, restored: Value,
    from source: (save: StoredSave, bytes: Fingerprint)?, onError: @escaping @Sendable (any Error) -> Void
  ) {
    self.format = format
    self.storage = storage
    self.restored = restored
    self.onError = onError
    savedEncoding = source?.save == .latest ? source?.bytes : nil
    known = source.map { [$0.bytes] } ?? []
  }

  nonisolated var unownedExecutor: UnownedSerialExecutor { executor.asUnownedSerialExecutor() }

  /// Reads the value only when its turn comes, so that a slow disk piles up neither copies nor saves.
  func save(_ scope: SaveScope, reading snapshot: @Sendable () async -> Snapshot<Value>?) async throws {
    if scope == .announcedChanges && waiting > 0 { return }
    let endOfTurn: Promise<Bool> = Promise()
    defer { endOfTurn.resolve(true) }
    waiting += 1
    _ = await exchange(&endOfLastTurn, with: endOfTurn)?.value()
    waiting -= 1
    if let snapshot = await snapshot() { try save(snapshot, scope) }
  }

  /// Sends the latest save to ``edits`` if it is someone else's, and either is new or `repeating` is true.
  func lookForEdit(repeating: Bool) {
    guard let storage else { return }
    takeAdoption()
    if repeating { detector = ChangeDetector() }
    let change: Result<Data?, any Error>? = detector.look(status: (storage as? any EditKeepingStorage)?.status) {
      try storage.read(.latest, limit: format.sizeLimit)
    }
    do {
      guard let data = try change?.get(), case .bytes(let bytes) = detector.last, !known.contains(bytes) else { return }
      try announceEdit(data, bytes)
    } catch {
      onError(
        PersistenceError(
          .editedOutside,
          "The save was edited from outside, and cannot be read. Mend it, or the next save will move it aside. "
            + "The cause: \(Dump.describe(error))"))
    }
  }

  func close() {
    storage.take()?.close()
    edits.finish()
  }

  private func save(_ snapshot: Snapshot<Value>, _ scope: SaveScope) throws {
    takeAdoption()
    let isAnnounced: Bool = snapshot.revision > savedRevision
    guard isAnnounced || scope == .everything else { return }
    if isAsRestored && Likeness(snapshot.value, restored) == .identical { return }
    let data: Data = try format.encode(snapshot.value)
    if isAsRestored && data == (try? format.encode(restored)) { return }
    let encoding: Fingerprint = Fingerprint(data)
    if encoding != savedEncoding || (scope == .everything && hasLostAdoptedEdit) { try write(data, encoding) }
    savedRevision = snapshot.revision
  }

  private func write(_ data: Data, _ encoding: Fingerprint) throws {
    guard let storage else { throw PersistenceError.closed }
    try format.checkThatItReadsBack(data)
    // A write that throws may still have stored its bytes.
    known.insert(encoding)
    (savedEncoding, adoptedBytes, isAsRestored) = (nil, nil, false)
    let stored: Fingerprint? = try storage.replaceLatest(
      with: data, encoding, known: known, limit: format.sizeLimit, onKeep: report)
    known = [encoding, stored ?? encoding]
    savedEncoding = encoding
    writeCount += 1
    detector = ChangeDetector()
  }

  private func report(_ edit: KeptEdit) {
    onError(
      PersistenceError(
        .editedOutside,
        "The save was edited from outside. The app's state replaces it, and the edit is kept in \(edit.place). To take "
          + "edits in as they come, use `outsideEdits()`."))
    if edits.subscriberCount > 0, let data = edit.data { try? announceEdit(data, Fingerprint(data)) }
  }

  private func announceEdit(_ data: Data, _ bytes: Fingerprint) throws {
    let (value, unusedKeys, _): SaveFormat<Value>.Reading = try format.read(data)
    if !unusedKeys.isEmpty {
      onError(
        PersistenceError(
          .editedOutside,
          "The save was edited from outside, and nothing reads these keys of it: \(unusedKeys.joined(separator: ", ")). Once "
            + "it is adopted, the next save drops them. If one is misspelt, mend it before that."))
    }
    let id: OutsideEditID = OutsideEditID(bytes: bytes, writeCount: writeCount)
    edits.send(OutsideEdit(value: value, id: id) { [weak self] in self?.adoption.withLock { $0 = (value, id) } })
  }

  private func takeAdoption() {
    guard let edit = adoption.withLock({ $0.take() }), edit.id.writeCount == writeCount else { return }
    (known, adoptedBytes) = ([edit.id.bytes], edit.id.bytes)
    // Writing the adopted value back would be an edit from outside to whoever made it.
    (savedEncoding, isAsRestored) = ((try? format.encode(edit.value)).map(Fingerprint.init), false)
  }

  /// Whether an adopted edit is gone, unreadable, damaged, or replaced by one that the app has seen and passed over.
  private var hasLostAdoptedEdit: Bool {
    guard let adoptedBytes, let storage else { return false }
    guard let stored = try? storage.read(.latest, limit: format.sizeLimit) else { return true }
    guard case let bytes = Fingerprint(stored), bytes != adoptedBytes else { return false }
    do {
      _ = try format.read(stored)
      return detector.last == .bytes(bytes)
    } catch {
      return (error as? PersistenceError)?.kind == .damaged
    }
  }
}
