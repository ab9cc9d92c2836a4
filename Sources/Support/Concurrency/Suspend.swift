/// Suspends until the continuation that `register` is given is resumed, which `onCancel` must bring about.
///
/// The task wakes straight on `isolation`. If the inner closure did not name it, it would go by way of the thread pool.
package func suspend(
  isolation: isolated (any Actor)? = #isolation, register: (UnsafeContinuation<Void, Never>) -> Void,
  onCancel: @Sendable () -> Void
) async {
  await withTaskCancellationHandler(
    operation: { await withUnsafeContinuation(isolation: isolation, register) }, onCancel: onCancel)
}

extension Task where Success == Never, Failure == Never {
  /// For the start of a wait. It lets other work run before it throws, or a loop that swallows the error would not.
  package nonisolated(nonsending) static func yieldAndThrowIfCancelled() async throws {
    guard isCancelled else { return }
    await yield()
    throw _Concurrency.CancellationError()
  }
}
