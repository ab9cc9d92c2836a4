#if canImport(Darwin)
  import Darwin
#elseif canImport(Glibc)
  import Glibc
#elseif canImport(Musl)
  import Musl
#endif

/// The few things that the core asks of the C library.
package enum Platform {
  /// Writes a line to standard error in one call where it can, so that lines from two threads do not mix.
  package static func printError(_ line: String) {
    _ = Array((line + "\n").utf8).withUnsafeBytes { writeAll($0, to: STDERR_FILENO) }
  }

  /// Returns false, with `errno` set, if not all could be written.
  package static func writeAll(_ bytes: UnsafeRawBufferPointer, to descriptor: Int32) -> Bool {
    var sent: Int = 0
    while sent < bytes.count {
      let written: Int = write(descriptor, bytes.baseAddress?.advanced(by: sent), bytes.count - sent)
      guard written > 0 || errno == EINTR else { return false }
      sent += max(0, written)
    }
    return true
  }

  /// Whether standard error is a terminal whose user has not asked for plain text.
  package static var standardErrorTakesColor: Bool {
    isatty(STDERR_FILENO) == 1 && (getenv("NO_COLOR")?.pointee ?? 0) == 0
      && getenv("TERM").map { String(cString: $0) } != "dumb"
  }

  package static var threadIdentifier: UInt { withUnsafeBytes(of: pthread_self()) { $0.load(as: UInt.self) } }

  static func yieldThread() {
    sched_yield()
  }

  package static func bytesMatch(_ first: UnsafeRawPointer, _ second: UnsafeRawPointer, count: Int) -> Bool {
    memcmp(first, second, count) == 0
  }
}
