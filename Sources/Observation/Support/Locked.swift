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
package struct Locked<Value>: ~Copyable, @unchecked Sendable {
  // Both pointers are owned by this value, and `value` is touched only with `mutex` held.
  private let mutex: UnsafeMutablePointer<pthread_mutex_t> = .allocate(capacity: 1)
  @usableFromInline let value: UnsafeMutablePointer<Value> = .allocate(capacity: 1)

  package init(_ initial: Value) {
    pthread_mutex_init(mutex, nil)
    value.initialize(to: initial)
  }

  deinit {
    pthread_mutex_destroy(mutex)
    mutex.deallocate()
    value.deinitialize(count: 1)
    value.deallocate()
  }

  @inline(__always)
  package func withLock<Result>(_ body: (inout Value) throws -> Result) rethrows -> Result {
    pthread_mutex_lock(mutex)
    defer { pthread_mutex_unlock(mutex) }
    return try body(&value.pointee)
  }
}
