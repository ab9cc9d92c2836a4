#if canImport(Darwin)
  import Darwin
#elseif canImport(Glibc)
  import Glibc
#elseif canImport(Musl)
  import Musl
#endif

/// A value behind a lock: the package's only lock type.
///
/// It is a POSIX mutex because ThreadSanitizer reports false races on `Synchronization.Mutex` on Linux. Decide under
/// the lock and act after it: resuming a continuation under a lock can deadlock against cancellation.
@usableFromInline
package struct Locked<Value>: ~Copyable, @unchecked Sendable {
  // One allocation, owned by this value, holds the mutex and then the value, which is touched only with it held.
  @usableFromInline let mutex: PlatformMutex
  @usableFromInline let value: UnsafeMutablePointer<Value>

  @inlinable
  package init(_ initial: Value) {
    mutex = PlatformMutex(trailingBytes: MemoryLayout<Value>.size)
    value = mutex.trailingBytes.initializeMemory(as: Value.self, repeating: initial, count: 1)
  }

  @inlinable
  deinit {
    value.deinitialize(count: 1)
    mutex.destroy()
  }

  @inlinable @inline(__always)
  package func withLock<Result>(_ body: (inout Value) throws -> Result) rethrows -> Result {
    mutex.lock()
    defer { mutex.unlock() }
    return try body(&value.pointee)
  }
}

@usableFromInline
struct PlatformMutex {
  /// Rounded up to the largest alignment that a Swift type can have.
  private static var size: Int { (MemoryLayout<pthread_mutex_t>.size + 15) & ~15 }

  private let pointer: UnsafeMutablePointer<pthread_mutex_t>

  @usableFromInline
  init(trailingBytes: Int) {
    pointer = UnsafeMutableRawPointer.allocate(byteCount: Self.size + trailingBytes, alignment: 16)
      .bindMemory(to: pthread_mutex_t.self, capacity: 1)
    pthread_mutex_init(pointer, nil)
  }

  @usableFromInline var trailingBytes: UnsafeMutableRawPointer { UnsafeMutableRawPointer(pointer) + Self.size }

  @usableFromInline func lock() { pthread_mutex_lock(pointer) }
  @usableFromInline func unlock() { pthread_mutex_unlock(pointer) }

  @usableFromInline
  func destroy() {
    pthread_mutex_destroy(pointer)
    pointer.deallocate()
  }
}
