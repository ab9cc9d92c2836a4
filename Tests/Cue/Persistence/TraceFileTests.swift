import Cue
import CuePersistence
import CueTesting
import Foundation
import Testing

@Suite(.timeLimit(.standard))
@MainActor
struct TraceFileTests {
  private let scratch: Scratch = Scratch()

  @Test func anExplorationsFailureBecomesSpansInstantsAndArrows() async throws {
    let failure: ExplorationFailure = try await #require(throws: ExplorationFailure.self) {
      try await explore { schedule in
        let store: ModelTestStore = TestStore(state: Model(), interactor: Runner(), schedule: schedule)
        store.start(
          Job("cause") { store in
            store.start(Job("effect") { $0.text = "\u{1B}\"" })
            await schedule.pause()
          })
        throw Oops()
      }
    }
    try FileManager.default.createDirectory(at: scratch.directory, withIntermediateDirectories: true)
    let file: URL = scratch.directory.appending(path: "trace.json")
    try TraceFile.write(failure.events, to: file)
    guard
      case .array(let records)? = try JSONDecoder().decode(JSONValue.self, from: Data(contentsOf: file))["traceEvents"]
    else {
      throw Oops()
    }
    #expect(records.map { $0["ph"] } == ["n", "b", "n", "b", "n", "e", "e"].map(JSONValue.string))
    #expect(records.map { $0["ts"] } == (0..<7).map(JSONValue.integer))
    #expect(records.map { $0["id"] } == [0, 1, 1, 2, 2, 2, 1].map(JSONValue.integer))
    #expect((records[2]["bind_id"], records[2]["flow_out"]) == (.integer(2), .bool(true)))
    #expect((records[3]["bind_id"], records[3]["flow_in"]) == (.integer(2), .bool(true)))
    #expect(records[1]["name"] == records[6]["name"])
    #expect(throws: PersistenceError.self) { try TraceFile(scratch.file) }
  }
}
