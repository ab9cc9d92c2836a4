/// A value that is set once, and that any number of tasks can wait for.
@usableFromInline
package final class Promise<Value: Sendable>: Sendable {
  @usableFromInline typealias State = (value: Value?, waiters: [UnsafeContinuation<Value, Never>])

  @usableFromInline let state: Locked<State>

  @inlinable
  package init() {
    state = Locked((nil, []))
  }

  package var current: Value? { state.withLock { $0.value } }

  /// Sets the value, unless it is set already.
  @inlinable
  package func resolve(_ value: Value) {
    let waiters: [UnsafeContinuation<Value, Never>] = state.withLock { state in
      guard state.value == nil else { return [] }
      state.value = value
      defer { state.waiters = [] }
      return state.waiters
    }
    for waiter in waiters { waiter.resume(returning: value) }
  }

  /// Waits for the value, cancelled or not.
  @inlinable
  package func value(isolation: isolated (any Actor)? = #isolation) async -> Value {
    await withUnsafeContinuation { continuation in
      let known: Value? = state.withLock { state in
        if state.value == nil { state.waiters.append(continuation) }
        return state.value
      }
      if let known { continuation.resume(returning: known) }
    }
  }

  /// Waits for the value. Cancelling the waiting task resolves the promise with `fallback`.
  @inlinable
  package func value(ifCancelled fallback: Value, isolation: isolated (any Actor)? = #isolation) async -> Value {
    await withTaskCancellationHandler {
      await value(isolation: isolation)
    } onCancel: {
      resolve(fallback)
    }
  }
}
