import Cue
import CueSupport
import Foundation

/// A state, or a part of one, that is restored when this is made and saved as its store changes.
///
/// ```swift
/// let saved = try SavedState(SaveFormat(default: Notes()), in: FileStorage(url))
/// let store = saved.makeStore(following: \.self) { Store(state: $0, interactor: NotesInteractor()) }
/// // …
/// try await saved.close()
/// ```
public final class SavedState<Value: Codable & Sendable>: Sendable {
  /// Where the restored value came from.
  public enum Origin: Sendable, Hashable {
    /// The latest save.
    case latestSave
    /// The save before it, as the latest was missing or damaged.
    case previousSave
    /// The format's default, as no good save was there.
    case defaultValue
  }

  private typealias Restoration = (save: StoredSave, reading: SaveFormat<Value>.Reading, bytes: Fingerprint)

  /// The value to start the first store with. Later saves do not change it.
  public let restored: Value
  /// Where it came from.
  public let origin: Origin
  /// An error for each damaged save that was found, which says where its bytes are kept. Empty if one was only missing.
  public let damage: [PersistenceError]
  /// The saved keys that no decoder read, such as `notes.*.name`, where `*` stands for any element. The next save drops
  /// them. They are fields that were removed, or that were renamed without a migration.
  public let unusedKeys: [String]

  private let format: SaveFormat<Value>
  private let writer: Writer<Value>
  private let stores: Succession<Value> = Succession()
  private let hasWarnedOfUnsavedStore: Locked<Bool> = Locked(false)
  private let onError: @Sendable (any Error) -> Void

  /// Reads the storage, on the calling thread.
  ///
  /// `onError` gets the errors of saves that no one awaits, and one of kind `editedOutside` for each edit from outside
  /// that a save moves aside. By default they go to standard error.
  /// - Throws: ``PersistenceError``, with the storage untouched and closed, if a save is there and may be good but
  ///   cannot be used: from a later version, past a limit, unreadable, or with a value that its type refuses.
  public init(
    _ format: SaveFormat<Value>, in storage: some StateStorage, onError: (@Sendable (any Error) -> Void)? = nil
  ) throws {
    var damage: [PersistenceError] = []
    let found: Restoration?
    do {
      found =
        try Self.restore(.latest, format, from: storage, damage: &damage)
        ?? Self.restore(.previous, format, from: storage, damage: &damage)
    } catch {
      storage.close()
      throw error
    }
    if let found { restored = found.reading.value } else { restored = format.defaultValue }
    origin = found.map { $0.save == .latest ? .latestSave : .previousSave } ?? .defaultValue
    unusedKeys = found?.reading.unusedKeys ?? []
    self.damage = damage
    self.format = format
    self.onError = onError ?? { Self.printError($0) }
    writer = Writer(
      format: format, storage: storage, restored: restored, from: found.map { ($0.save, $0.bytes) },
      onError: self.onError)
  }

  /// Gives the restored value to `make`, and follows the store that it returns.
  ///
  /// Neither half can then be forgotten. A store that is not followed saves nothing, and one that is followed but did
  /// not start from ``restored`` replaces the save.
  ///
  /// If a store has been followed before, as when a window opens again, `make` gets what that store would have saved,
  /// and only the new store is saved from then on, unless it is released unchanged. A `BackgroundStore` that is busy
  /// holds the call up until it suspends.
  @MainActor
  public func makeStore<State, Action>(
    following keyPath: KeyPath<State, Value>, delay: Duration = .milliseconds(500),
    _ make: (_ restored: Value) throws -> Store<State, Action>
  ) rethrows -> Store<State, Action> {
    let latest: Value? = valueForNextStore()
    // As after a launch: a spinner or an unsaved field belongs to work that stays with the earlier store.
    let first: Value = latest.map { (try? format.decode(format.encode($0))) ?? $0 } ?? restored
    let store: Store<State, Action> = try make(first)
    let hasEarlierStore: Bool = latest != nil
    stores.append(
      Follower(
        keyPath, of: store.engine, delay: delay, revisions: writer.revisions,
        startsChanged: { [restored] in hasEarlierStore || Likeness($0, restored) == .different },
        endsUnused: { [format] in hasEarlierStore && format.savesAlike($0, first) }, saveSoon: saveSoon))
    // The earlier store may have had a change waiting.
    if hasEarlierStore { saveSoon(.announcedChanges) }
    return store
  }

  /// Saves a part of the store's state once it has been quiet for `delay`, or has kept changing for ten times that.
  ///
  /// It goes on, whether or not this object is kept, until ``close()`` or the store's release, each of which saves what
  /// is pending. The store's value replaces the save, so start it from ``restored``. Following a second store replaces
  /// the first, so start that one from the first one's state.
  public func follow<State, Action>(
    _ keyPath: KeyPath<State, Value>, of store: Store<State, Action>, delay: Duration = .milliseconds(500)
  ) {
    follow(keyPath, of: store.engine, delay: delay)
  }

  /// The same, for a background store.
  public func follow<State, Action>(
    _ keyPath: KeyPath<State, Value>, of store: BackgroundStore<State, Action>,
    delay: Duration = .milliseconds(500)
  ) {
    follow(keyPath, of: store.engine, delay: delay)
  }

  /// Each edit that someone else makes to the storage, until ``close()``. They are looked for off the main actor.
  ///
  /// One that a save meets first comes too, after it has been moved aside. One that cannot be read goes to `onError`,
  /// which is also told of keys that nothing reads.
  /// - Parameters:
  ///   - interval: The time between checks. A file that is at rest is not read again.
  ///   - clock: What measures it.
  public func outsideEdits(
    every interval: Duration = .seconds(1), clock: some Clock<Duration> = ContinuousClock()
  ) -> Flow<OutsideEdit<Value>, Never> {
    Flow { [writer, clock = StoreClock(clock)] sink in
      writer.edits.removeDuplicates { $0.id == $1.id }.subscribe(sink)
      // An edit that others have heard and not adopted is news to this subscriber.
      let isFirstLook: Locked<Bool> = Locked(true)
      sink.lifetime.poll(every: interval, clock: clock) {
        await writer.lookForEdit(repeating: isFirstLook.withLock { exchange(&$0, with: false) })
      }
    }
  }

  /// Saves what is pending, off the main actor, and returns when it is on disk.
  ///
  /// Nothing is pending before a store is followed, or after ``close()``.
  public func flush() async throws {
    try await save(.everything)
  }

  /// Saves what is pending, stops following, and closes the storage. If saving fails, all stays open for another try.
  ///
  /// A change that is made while it is saving is left out.
  public func close() async throws {
    try await flush()
    warnIfAChangeIsPassedOver()
    stores.replaceAll(with: nil)
    await writer.close()
  }

  private func save(_ scope: SaveScope) async throws {
    if stores.current != nil { try await writer.save(scope, reading: snapshot) }
  }

  /// The value of the store that is followed now. One that was replaced meanwhile would give its old value with the new
  /// one's revision, and the new one's changes would count as saved.
  private func snapshot() async -> Snapshot<Value>? {
    while let asked = stores.current {
      let snapshot: Snapshot<Value>? = await asked.snapshot()
      if stores.current === asked { return snapshot }
    }
    return nil
  }

  /// Reading a store's value may show that it has been released unused, and that the one before it counts.
  @MainActor
  private func valueForNextStore() -> Value? {
    while let asked = stores.current {
      let value: Value? = asked.valueForSuccessor()
      if stores.current === asked { return value }
    }
    return nil
  }

  private func saveSoon(_ scope: SaveScope) {
    warnIfAChangeIsPassedOver()
    Task.detached { [self] in
      do { try await save(scope) } catch { onError(error) }
    }
  }

  /// Follows a store that the caller has made, perhaps from the wrong value.
  private func follow<State: Sendable>(_ keyPath: KeyPath<State, Value>, of engine: Engine, delay: Duration) {
    let isFirstStore: Bool = stores.current == nil
    let startsChanged: @Sendable (Value) -> Bool = { [self] value in
      guard !isFirstStore else { return differsFromSave(firstValue: value) }
      warnIfChangesAreUndone(byLaterStoreWith: value)
      return true
    }
    stores.replaceAll(
      with: Follower(
        keyPath, of: engine, delay: delay, revisions: writer.revisions, startsChanged: startsChanged,
        endsUnused: { _ in false }, saveSoon: saveSoon))
  }

  private func warnIfAChangeIsPassedOver() {
    guard stores.hasChangePassedOver, !hasWarnedOfUnsavedStore.withLock({ exchange(&$0, with: true) }) else { return }
    Platform.printError(
      "Cue: a change to a store's \(Value.self) is not saved, because `makeStore(following:)` has made a later store. "
        + "Make the store once, and give that one to every window.")
  }

  private func warnIfChangesAreUndone(byLaterStoreWith value: Value) {
    let hasChanged: Bool = writer.revisions.latest.load(ordering: .relaxed) > 0
    guard Likeness(value, restored) == .identical ? hasChanged : Likeness(value, format.defaultValue) == .identical
    else { return }
    Platform.printError(
      "Cue: a store that is followed in place of another has the restored or the default \(Value.self), which replaces "
        + "what the earlier store saved. Start it from that store's state, or make it with `makeStore(following:)`.")
  }

  /// Whether something has changed the value before it was followed, such as a hook.
  ///
  /// The default value is more likely a mistake. That is only a warning, because a program may mean to start afresh.
  private func differsFromSave(firstValue value: Value) -> Bool {
    guard Likeness(value, restored) == .different else { return false }
    guard Likeness(value, format.defaultValue) == .identical else { return true }
    Platform.printError(
      "Cue: a store that is followed has the default \(Value.self) and not the saved one, so its first change will "
        + "replace the save. Start it from `restored`, or make it with `makeStore(following:)`.")
    return false
  }

  private static func printError(_ error: any Error) {
    let isEdit: Bool = (error as? PersistenceError)?.kind == .editedOutside
    Platform.printError("Cue: \(isEdit ? "" : "could not save: ")\(Dump.describe(error))")
  }

  private static func restore(
    _ save: StoredSave, _ format: SaveFormat<Value>, from storage: some StateStorage, damage: inout [PersistenceError]
  ) throws -> Restoration? {
    do {
      return try storage.read(save, limit: format.sizeLimit).map { (save, try format.read($0), Fingerprint($0)) }
    } catch let error as PersistenceError where error.kind == .damaged {
      let place: String = try storage.setAside(save)
      damage.append(
        PersistenceError(.damaged, "The \(save) save is damaged: \(error). Its bytes are kept in \(place)."))
      return nil
    }
  }
}
