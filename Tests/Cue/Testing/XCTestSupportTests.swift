import Cue
import CueTesting
import XCTest

final class XCTestSupportTests: XCTestCase {
  @MainActor
  func testAStoreAndAnExplorationWorkFromXCTest() async throws {
    let store: ModelTestStore = makeTestStore()
    await store.dispatch(Job { _ in throw Oops() })
    let text: String = await failureText { try await store.finish() }
    XCTAssertTrue(text.contains("Unhandled error"))
    let report: ExplorationReport = try await explore { try await Race.all[0].run($0, true) }
    XCTAssertTrue(report.isExhaustive)
  }
}
