import Cue
import CueSupport
import Foundation

/// A storage in user defaults, for a small state: `KEY`, with `KEY.previous` and any `KEY.damaged-N` and
/// `KEY.outside-N` beside it.
///
/// The system decides when defaults reach the disk, so a save can be lost to a power cut or a full disk after it has
/// returned. Nothing is locked: the saves of a second storage on one key are edits from outside. On Linux, only one
/// process at a time may write to a suite, under any key.
public final class UserDefaultsStorage: StateStorage {
  private let key: String
  private let defaults: Locked<UserDefaults>

  /// Makes a storage under `key`, in a suite such as an App Group's, or else in the standard defaults.
  /// - Throws: ``PersistenceError`` if the system refuses the suite's name.
  public init(key: String, suiteName: String? = nil) throws {
    guard let defaults = suiteName == nil ? .standard : UserDefaults(suiteName: suiteName) else {
      throw PersistenceError(
        .inputOutput,
        "\"\(suiteName ?? "")\" cannot name a suite of user defaults. For the app's own, leave out `suiteName`.")
    }
    self.key = key
    self.defaults = Locked(defaults)
  }

  /// The bytes of one save, which may be stored as data or as text.
  public func read(_ save: StoredSave, limit: Int) throws -> Data? {
    let key: String = key(of: save)
    return try defaults.withLock { defaults in
      // On Linux, only this brings in what another process has written.
      _ = defaults.synchronize()
      guard let object = defaults.object(forKey: key) else { return nil }
      guard let data = object as? Data ?? (object as? String).map({ Data($0.utf8) }) else {
        throw PersistenceError(
          .incompatible, "The user default \"\(key)\" is neither data nor text. Remove it, or use another key.")
      }
      guard data.count <= limit else {
        throw PersistenceError.tooLarge("The user default \"\(key)\"", size: data.count, limit: limit)
      }
      return data
    }
  }

  /// Hands `data` to the system, and keeps the save before it.
  public func write(_ data: Data) throws {
    try write(data, keepingPrevious: true)
  }

  /// Moves a save to the first free `KEY.damaged-N`.
  public func setAside(_ save: StoredSave) throws -> String {
    let place: String = try copy(save, label: "damaged")
    try change { $0.removeObject(forKey: key(of: save)) }
    return place
  }

  /// Does nothing.
  public func close() {}

  private func key(of save: StoredSave) -> String { save == .latest ? key : key + ".previous" }

  private func write(_ data: Data, keepingPrevious: Bool) throws {
    try change { defaults in
      if keepingPrevious, let latest = defaults.object(forKey: key) { defaults.set(latest, forKey: key(of: .previous)) }
      defaults.set(data, forKey: key)
    }
  }

  private func copy(_ save: StoredSave, label: String) throws -> String {
    var number: Int = 1
    var target: String { "\(key).\(label)-\(number)" }
    try change { defaults in
      while defaults.object(forKey: target) != nil { number += 1 }
      defaults.set(defaults.object(forKey: key(of: save)), forKey: target)
    }
    return "the user default \"\(target)\""
  }

  private func change(_ body: (UserDefaults) -> Void) throws {
    try defaults.withLock { defaults in
      body(defaults)
      guard defaults.synchronize() else {
        throw PersistenceError(
          .inputOutput, "Could not write the user default \"\(key)\". Check the suite's name, its access and the disk.")
      }
    }
  }
}

extension UserDefaultsStorage: EditKeepingStorage {
  var status: FileStatus? { nil }

  func write(_ data: Data, over known: Set<Fingerprint>, limit: Int, onKeep: (KeptEdit) -> Void) throws {
    let edit: KeptEdit? = try keepUnknownLatest(known: known, limit: limit) { try copy(.latest, label: "outside") }
    defer { edit.map(onKeep) }
    try write(data, keepingPrevious: edit == nil)
  }
}
