import Cue
import CueSupport
import Foundation

/// A storage in one file, with `NAME.previous`, `NAME.lock` and any `NAME.damaged-N` beside it.
///
/// A save is written to `NAME.new`, synced, and renamed into place. Only its owner may read it.
public final class FileStorage: StateStorage {
  private let path: String
  private let directory: String
  /// The descriptor that holds the lock, until `close`.
  private let lock: Locked<Int32?>

  /// Makes the file's directory if need be, and locks the file against other processes and other storages.
  /// - Throws: ``PersistenceError`` if it is in use, or cannot be reached.
  public init(_ url: URL) throws {
    let file: URL = url.resolvingSymlinksInPath()
    let (path, directory): (String, String) = (file.path, file.deletingLastPathComponent().path)
    for folder in sequence(
      first: directory, next: { $0.count > 1 ? URL(filePath: $0).deletingLastPathComponent().path : nil }
    )
    .prefix(while: { access($0, F_OK) != 0 }).reversed()
    where mkdir(folder, 0o777) != 0 && errno != EEXIST {
      throw PersistenceError.system("make the directory", folder)
    }
    let descriptor: Int32 = open(path + ".lock", O_CREAT | O_RDWR | O_CLOEXEC, 0o600)
    guard descriptor >= 0 else { throw PersistenceError.system("open", path + ".lock") }
    guard flock(descriptor, LOCK_EX | LOCK_NB) == 0 else {
      defer { Foundation.close(descriptor) }
      guard errno == EWOULDBLOCK else { throw PersistenceError.system("lock", path) }
      throw PersistenceError(
        .inUse, "\(path) is in use by another process or storage. Close that one, or give this one another file.")
    }
    (self.path, self.directory) = (path, directory)
    lock = Locked(descriptor)
  }

  deinit {
    close()
  }

  /// The bytes of one save.
  public func read(_ save: StoredSave, limit: Int) throws -> Data? {
    let path: String = path(of: save)
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    let descriptor: Int32 = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
    if descriptor < 0 && errno == ENOENT { return nil }
    guard descriptor >= 0 else { throw PersistenceError.system("read", path) }
    let handle: FileHandle = FileHandle(fileDescriptor: descriptor, closeOnDealloc: true)
    var status: stat = stat()
    guard fstat(descriptor, &status) == 0 else { throw PersistenceError.system("read", path) }
    guard status.st_mode & S_IFMT == S_IFREG else {
      throw PersistenceError(.inputOutput, "\(path) is not a plain file. Move it away, or use another path.")
    }
    guard status.st_size <= limit else {
      throw PersistenceError.tooLarge(path, size: Int(status.st_size), limit: limit)
    }
    return try handle.readToEnd() ?? Data()
  }

  /// Writes `data` durably, and keeps the save before it.
  public func write(_ data: Data) throws {
    guard lock.withLock({ $0 != nil }) else { throw PersistenceError.closed }
    let draft: String = path + ".new"
    do {
      try Self.withDescriptor(draft, flags: O_CREAT | O_WRONLY | O_TRUNC) {
        try Platform.writeAll(data, to: $0, path: draft)
      }
      guard rename(path, path(of: .previous)) == 0 || errno == ENOENT, rename(draft, path) == 0 else {
        throw PersistenceError.system("replace", path)
      }
    } catch {
      unlink(draft)
      throw error
    }
    try Self.withDescriptor(directory, flags: O_RDONLY) { _ in }
  }

  /// Renames a save to the first free `NAME.damaged-N`.
  public func setAside(_ save: StoredSave) throws -> String {
    let target: String = (1...).lazy.map { "\(self.path).damaged-\($0)" }.first { access($0, F_OK) != 0 } ?? path
    guard rename(path(of: save), target) == 0 else { throw PersistenceError.system("set aside", path(of: save)) }
    return target
  }

  /// Unlocks the file.
  public func close() {
    guard let descriptor = lock.withLock({ $0.take() }) else { return }
    // A child process that is just being spawned shares the descriptor, and would keep the lock a moment longer.
    flock(descriptor, LOCK_UN)
    Foundation.close(descriptor)
  }

  private func path(of save: StoredSave) -> String { save == .latest ? path : path + ".previous" }

  /// Opens `path`, calls `body`, and syncs.
  private static func withDescriptor(_ path: String, flags: Int32, _ body: (Int32) throws -> Void) throws {
    let descriptor: Int32 = open(path, flags | O_CLOEXEC, 0o600)
    guard descriptor >= 0 else { throw PersistenceError.system("write", path) }
    defer { Foundation.close(descriptor) }
    try body(descriptor)
    #if canImport(Darwin)
      if fcntl(descriptor, F_FULLFSYNC) == 0 { return }
    #endif
    // Some file systems cannot sync a directory.
    guard fsync(descriptor) == 0 || errno == EINVAL else { throw PersistenceError.system("sync", path) }
  }
}

extension Platform {
  static func writeAll(_ data: Data, to descriptor: Int32, path: String) throws {
    guard data.withUnsafeBytes({ writeAll($0, to: descriptor) }) else { throw PersistenceError.system("write", path) }
  }
}
