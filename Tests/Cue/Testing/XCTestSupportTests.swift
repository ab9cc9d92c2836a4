import Cue
import CueTesting
import XCTest

final class XCTestSupportTests: XCTestCase {
  @MainActor
  func testAStoreAndAnExplorationWorkFromXCTest() async throws {
    try await withTimeLimit {
      let store: ModelTestStore = makeTestStore()
      await store.dispatch(Job { _ in throw Oops() })
      let text: String = await failureText { try await store.finish() }
      XCTAssertTrue(text.contains("Unhandled error"))
      let report: ExplorationReport = try await explore { try await Race.all[0].run($0, true) }
      XCTAssertTrue(report.isExhaustive)
    }
  }

  /// Stands in for `executionTimeAllowance`, which XCTest lacks on Linux.
  @MainActor
  private func withTimeLimit(_ body: @escaping @MainActor () async throws -> Void) async throws {
    let ended: XCTestExpectation = XCTestExpectation(description: "The test ends")
    let task: Task<Void, any Error> = Task {
      defer { ended.fulfill() }
      try await body()
    }
    guard await XCTWaiter.fulfillment(of: [ended], timeout: Double(standardMinutes * 60)) == .completed else {
      task.cancel()
      return XCTFail("The test took more than \(standardMinutes) minutes.")
    }
    try await task.value
  }
}
