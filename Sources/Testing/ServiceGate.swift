import Cue
import CueSupport

/// Holds a mock service's calls until the test answers them, in any order.
///
/// ```swift
/// let gate = ServiceGate<String, [String]>()
/// let store = TestStore(state: SearchState(), interactor: SearchInteractor { try await gate.call($0) })
/// store.start(.search("a"))
/// await store.settle()
/// try gate.answer(with: ["apple"])
/// ```
public final class ServiceGate<Request: Sendable, Response: Sendable>: Sendable {
  private struct Call {
    let request: Request
    let answer: Promise<Result<Response, any Error>>
  }

  private let calls: Locked<[Call]> = Locked([])
  private let ignoresCancellation: Bool

  /// Makes a gate. With `ignoresCancellation`, a cancelled call goes on waiting, as a careless service would.
  public init(ignoresCancellation: Bool = false) {
    self.ignoresCancellation = ignoresCancellation
  }

  /// The requests that are waiting, oldest first.
  public var requests: [Request] { calls.withLock { $0.filter { $0.answer.current == nil } }.map(\.request) }

  /// Waits for the test's answer. The mock calls this.
  public nonisolated(nonsending) func call(_ request: Request) async throws -> Response {
    if !ignoresCancellation { try await Task.yieldAndThrowIfCancelled() }
    let answer: Promise<Result<Response, any Error>> = Promise()
    let activity: Activity? = Activity.local.get()
    calls.withLock { $0.append(Call(request: request, answer: answer)) }
    activity?.begin(.gate)
    defer { activity?.end(.gate) }
    return try await (ignoresCancellation ? answer.value() : answer.value(ifCancelled: .failure(CancellationError())))
      .get()
  }

  /// Makes the waiting call at `index` in ``requests`` return `response`.
  /// - Throws: ``TestFailure`` if there is no such call.
  public func answer(_ index: Int = 0, with response: Response) throws {
    try resolve(index, .success(response))
  }

  /// Makes the waiting call at `index` in ``requests`` throw `error`.
  /// - Throws: ``TestFailure`` if there is no such call.
  public func fail(_ index: Int = 0, with error: any Error) throws {
    try resolve(index, .failure(error))
  }

  private func resolve(_ index: Int, _ result: Result<Response, any Error>) throws {
    let call: Call = try calls.withLock { calls in
      calls.removeAll { $0.answer.current != nil }
      guard calls.indices.contains(index) else {
        throw TestFailure(
          "The gate has \(calls.count) waiting calls, and none at index \(index). "
            + "Call `await store.settle()` first, so that the action reaches the service.")
      }
      return calls.remove(at: index)
    }
    call.answer.resolve(result)
  }
}
