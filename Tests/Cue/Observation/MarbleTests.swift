import Cue
import CueTesting
import Testing

/// Each position is one second. A letter is an element, `-` silence, `|` the finish, `^` a failure, and `[ab]` several
/// at one instant. An alarm that is due goes before an element sent at the same instant.
@Suite(.timeLimit(.standard))
@MainActor
struct MarbleTests {
  typealias Stream = Flow<String, any Error>

  private func run(_ inputs: String..., through apply: ([Stream], VirtualClock) -> Stream) async -> String {
    let clock: VirtualClock = VirtualClock()
    let sources: [FailableBroadcast<String, any Error>] = inputs.map { _ in FailableBroadcast() }
    let seen: Recorder<(time: Duration, mark: String)> = Recorder()
    let token: SubscriptionToken = apply(sources.map(\.flow), clock).sink {
      seen.add((clock.now.offset, $0))
    } onFinish: {
      seen.add((clock.now.offset, $0 == nil ? "|" : "^"))
    }
    let scripts: [[Substring]] = inputs.map { $0.matches(of: /\[.*?\]|./).map(\.output) }
    let length: Int = scripts.map(\.count).max() ?? 0
    for tick in 0..<length {
      for (script, source) in zip(scripts, sources) where tick < script.count {
        for mark in script[tick] where !"-[]".contains(mark) {
          if mark.isLetter || mark.isNumber {
            source.send("\(mark)")
          } else {
            source.finish(throwing: mark == "^" ? Oops() : nil)
          }
        }
      }
      await clock.advance(by: .seconds(1))
    }
    // Releasing a source would finish it.
    withExtendedLifetime(sources) { token.cancel() }
    let last: Int = Int(seen.values.last?.time.components.seconds ?? -1)
    return (0..<last + 1).map { tick in
      let marks: String = seen.values.filter { $0.time == .seconds(tick) }.map(\.mark).joined()
      return marks.isEmpty ? "-" : marks.count == 1 ? marks : "[\(marks)]"
    }.joined()
  }

  @Test(arguments: [
    ("abcd----e---f-g----|", "------d----e-----g-|"), ("abcd----e---f-g-|", "------d----e----[g|]"),
    ("a|", "-[a|]"), ("----|", "----|"), ("a^", "-[a^]"), ("a--b---", "---a--b"),
  ])
  func debounce(input: String, output: String) async {
    #expect(await run(input) { $0[0].debounce(for: .seconds(3), clock: $1) } == output)
  }

  @Test(
    "Throttling gives the first element at once, and the latest when the interval ends",
    arguments: [("123-------", "1----3"), ("123|", "1--[3|]"), ("ab----c----d", "a----b----c"), ("a-----b", "a-----b")])
  func throttle(input: String, output: String) async {
    #expect(await run(input) { $0[0].throttle(for: .seconds(5), clock: $1) } == output)
  }

  @Test func collect() async {
    #expect(await run("abcde|") { flows, _ in flows[0].collect(count: 2).map { $0.joined() } } == "-[ab]-[cd]-[e|]")
    #expect(
      await run("ab---cde-f^") { $0[0].collect(for: .seconds(3), count: 3, clock: $1).map { $0.joined() } }
        == "---[ab]---[cde]--[f^]")
  }

  @Test(arguments: [("a-b-c---d", "a-b-c--^"), ("----", "---^"), ("-a|", "-a|")])
  func timeout(input: String, output: String) async {
    #expect(await run(input) { $0[0].timeout(after: .seconds(3), clock: $1) } == output)
  }

  @Test func timer() async {
    #expect(
      await run("-------") { Flow.timer(every: .seconds(2), clock: $1).map(String.init).eraseFailure() } == "--1-2-3")
  }

  @Test(arguments: [("a-c-e-g-|", "-b-d-f-h|", "abcdefgh|"), ("a|", "-b-c|", "ab-c|"), ("a-^", "-b-c", "ab^")])
  func merge(first: String, second: String, output: String) async {
    #expect(await run(first, second) { flows, _ in flows[0].merge(with: flows[1]) } == output)
  }

  @Test(arguments: [
    ("1-2-3|", "-a-b-c|", "-[1a][2a][2b][3b][3c]|"), ("1|", "--a-b|", "--[1a]-[1b]|"), ("-|", "a-b", "-|"),
    ("1-^", "-a-b", "-[1a]^"),
  ])
  func combineLatest(first: String, second: String, output: String) async {
    #expect(await run(first, second) { flows, _ in flows[0].combineLatest(flows[1]).map { $0 + $1 } } == output)
    #expect(await run(first, second) { flows, _ in Flow.combineLatest(flows).map { $0.joined() } } == output)
  }

  @Test func withLatestFrom() async {
    #expect(
      await run("1-2--3|", "-a-b|") { flows, _ in flows[0].withLatestFrom(flows[1]).map { $0 + $1 } } == "--[2a]--[3b]|"
    )
  }

  @Test("The outer goes on when an inner ends, and no old element follows a switch")
  func flatMapLatest() async {
    let output: String = await run("1--2---[23]-|", "-a-bc-d", "--x-y|", "--------z-w|") { flows, _ in
      flows[0].flatMapLatest { flows[Int($0) ?? 0] }
    }
    #expect(output == "-a--y---z-w|")
  }

  @Test func untimedOperators() async {
    #expect(await run("aabba|") { flows, _ in flows[0].removeDuplicates() } == "a-b-a|")
    #expect(await run("abc") { flows, _ in flows[0].scan("", +) } == "a[ab][abc]")
    #expect(await run("abc") { flows, _ in flows[0].prefix(2) } == "a[b|]")
    #expect(await run("abc") { flows, _ in flows[0].prefix(0) } == "|")
    #expect(await run("-ab") { flows, _ in flows[0].prepend("x", "y").dropFirst() } == "yab")
    #expect(await run("abc") { flows, _ in flows[0].withPrevious().map { $0 + $1 } } == "-[ab][bc]")
  }
}
