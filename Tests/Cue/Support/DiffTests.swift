import Cue
import CueSupport
import Foundation
import Testing

@testable import CueTesting

@Suite(.timeLimit(.standard))
struct DiffTests {
  private enum Phase {
    case idle
    case loaded(items: [Int], note: String?)
  }

  private struct Account {
    var name: String = "a"
    @Secret var token: String = "hunter2"
    var phase: Phase = .idle
  }

  private final class Ring {
    var value: Int = 0
    var next: Ring?
  }

  private func diff(_ old: Any, _ new: Any) -> String? { Diff.lines(from: old, to: new)?.joined(separator: "\n") }

  @Test func valuesOfEveryKindAreDumpedInAStableOrder() {
    #expect(Dump.lines(Account()) == [#"Account(name: "a", token: <secret>, phase: .idle)"#])
    #expect(Dump.line(Phase.loaded(items: [1], note: nil)) == ".loaded(items: [1], note: nil)")
    #expect(Dump.line([10: "x", 9: "y"]) == #"[9: "y", 10: "x"]"#)
    #expect(Dump.line(Set([[2], [1]])) == "Set([[1], [2]])")
    #expect(Dump.line((1, flag: Optional(true))) == "(1, flag: true)")
    #expect(Dump.line(Date(timeIntervalSince1970: 0.5)) == "Date(1970-01-01 00:00:00 +0000 + 0.5 s)")
    #expect(Dump.line(UUID(uuid: zeroBytes)) == "UUID(00000000-0000-0000-0000-000000000000)")
    #expect(Dump.lines("a\n\u{1B}[2Jb") == [#"""""#, "  a", #"  \u{1B}[2Jb"#, #"""""#])
    #expect(Dump.line("a\n\u{202E}\"") == #""a\n\u{202E}\"""#)
  }

  @Test func cyclesDepthAndLengthAreBounded() {
    let rings: [Ring] = [Ring(), Ring()]
    for ring in rings { ring.next = ring }
    defer { for ring in rings { ring.next = nil } }
    #expect(Dump.line(rings[0]) == "Ring(value: 0, next: Ring(<cycle>))")
    #expect(diff(rings[0], rings[1]) == nil)
    rings[1].value = 1
    #expect(diff(rings[0], rings[1])?.contains("+   value: 1") == true)
    #expect(Dump.lines(Array(0..<100_000)).suffix(2) == ["  … 99900 more", "]"])
    #expect(Dump.lines((0..<200).reduce(0 as Any) { inner, _ in [inner] }).count < 40)
    #expect(Diff.lines(from: Array(0..<10_000), to: Array(20_000..<30_000))?.count == 401)
  }

  @Test func cyclesThroughSetsAndKeysAreBounded() {
    final class Vertex: Hashable {
      var neighbours: Set<Vertex> = []
      var weights: [Vertex: Int] = [:]

      static func == (lhs: Vertex, rhs: Vertex) -> Bool { lhs === rhs }
      func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }
    }
    let clique: [Vertex] = (0..<12).map { _ in Vertex() }
    defer { for vertex in clique { (vertex.neighbours, vertex.weights) = ([], [:]) } }
    (clique[0].neighbours, clique[0].weights) = ([clique[0]], [clique[0]: 1])
    #expect(Dump.line(clique[0]) == "Vertex(neighbours: Set([Vertex(<cycle>)]), weights: [Vertex(<cycle>): 1])")
    for vertex in clique { (vertex.neighbours, vertex.weights) = (Set(clique), [clique[0]: 1, clique[1]: 2]) }
    #expect(Dump.lines(clique[0]).count < 3_000)
    #expect(diff(clique[0].neighbours, Set(clique.dropFirst()))?.contains("-") == true)
  }

  @Test func aSecretIsSeenToChangeAndIsNeverShown() {
    #expect(
      diff(Account(), Account(token: "swordfish")) == """
          Account(
            … 1 unchanged
        -   token: <secret>
        +   token: <secret>
            … 1 unchanged
          )
        """)
    #expect(!"\(Account())".contains("hunter2"))
  }

  @Test func oneChangeAmongAHundredThousandIsAFewLines() {
    struct Row { var id: Int, title: String = "a title that is too long to be stored inline" }
    let old: [Row] = (0..<100_000).map { Row(id: $0) }
    var new: [Row] = old
    new[50_000].id = -1
    #expect(
      diff(old, new) == """
          [
            … 50000 unchanged
            [50000]: Row(
        -     id: 50000
        +     id: -1
              … 1 unchanged
            )
            … 49999 unchanged
          ]
        """)
  }

  @Test func dictionariesSetsAndTextsShowOnlyWhatChanged() {
    #expect(diff(["a": 1, "b": 2], ["b": 2, "c": 3]) == "  [\n-   \"a\": 1\n+   \"c\": 3\n    … 1 unchanged\n  ]")
    #expect(diff(Set([1, 2]), Set([2, 3])) == "  Set([\n-   1\n+   3\n    … 1 unchanged\n  ])")
    #expect(diff("a\nb\nc", "a\nx\nc")?.contains("-   [1]: \"b\"\n+   [1]: \"x\"") == true)
    #expect(
      diff(String(repeating: "a", count: 9_000) + "x", String(repeating: "a", count: 9_000))?.contains("ax\"") == true)
  }

  @Test("Applying a list's diff to the old list gives the new one", arguments: 0..<300)
  func listDiffsApply(seed: UInt64) {
    var random: SplitMix = SplitMix(seed: seed)
    let old: [Int] = (0...random.below(30)).map { _ in random.below(5) }
    let new: [Int] = old.flatMap { [[], [$0, 7], [8], [$0], [$0], [$0]][random.below(6)] } + [9]
    var (rest, result): (ArraySlice<Int>, [Int]) = (old[...], [])
    for line in Diff.lines(from: old, to: new) ?? [] {
      let words: [Substring] = line.split(separator: " ")
      if words.first == "…", let count = Int(words[1]) {
        result += rest.prefix(count)
        rest = rest.dropFirst(count)
      } else if words.first == "-" {
        #expect(rest.popFirst() == Int(words[2]))
      } else if words.first == "+", let value = Int(words[2]) {
        result.append(value)
      }
    }
    #expect(result == new && rest.isEmpty)
  }
}

private let zeroBytes: uuid_t = (0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
