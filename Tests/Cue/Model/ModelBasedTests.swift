import Testing

/// The steps for each kind of store. `CUE_STEPS=1000000 swift test -c release --filter ModelBased` is the long run.
private let steps: Int = setting("CUE_STEPS", default: 6_000)

@Suite(.timeLimit(.longForm("CUE_STEPS", perMinute: 10_000)))
@MainActor
struct ModelBasedTests {
  private static let length: Int = 100

  @Test(arguments: StoreUnderTest.Kind.allCases, [false, true])
  func randomProgramsDoWhatTheReferenceModelDoes(on kind: StoreUnderTest.Kind, withListener: Bool) async {
    let programs: Int = (steps + Self.length - 1) / Self.length
    for seed in stride(from: withListener ? 1 : 0, to: programs, by: 2) {
      var generator: ProgramGenerator = ProgramGenerator(seed: UInt64(seed))
      let program: [Move] = generator.program(length: Self.length)
      // A log describes each change, which costs many times as much as a step.
      let listener: StoreUnderTest.Listener = seed % 62 == 1 ? .log : .events
      let setup: ProgramRun.Setup = ProgramRun.Setup(
        kind: kind, listener: withListener ? listener : nil, readsInAction: seed % 4 < 2)
      guard let found = await ProgramRun.disagreement(in: program, on: setup) else { continue }
      let (moves, text) = await shrink(Array(program.prefix(found.steps)), failingWith: found.text, on: setup)
      let lines: [String] = moves.map { "  \($0)".replacing(/(CueTests|Move|World)\./, with: "") }
      Issue.record("Seed \(seed): \(text)\nThe program, shrunk:\n\(lines.joined(separator: "\n"))")
      return
    }
  }

  /// Drops and simplifies moves for as long as the program still fails, or until the time runs out.
  private func shrink(
    _ program: [Move], failingWith text: String, on setup: ProgramRun.Setup
  ) async -> (moves: [Move], text: String) {
    var best: (moves: [Move], text: String) = (program, text)
    var hasShrunk: Bool = true
    while hasShrunk {
      hasShrunk = false
      for index in best.moves.indices.reversed() {
        for replacement in [[]] + best.moves[index].simplifications.map({ [$0] }) {
          var candidate: [Move] = best.moves
          candidate.replaceSubrange(index...index, with: replacement)
          let found: ProgramRun.Disagreement? = await ProgramRun.disagreement(in: candidate, on: setup)
          guard !Task.isCancelled else { return best }
          guard let found else { continue }
          best = (candidate, found.text)
          hasShrunk = true
          break
        }
      }
    }
    return best
  }
}
