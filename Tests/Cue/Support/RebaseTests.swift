import Cue
import CueSupport
import Foundation
import Testing

@Suite(.timeLimit(.standard))
struct RebaseTests {
  private struct Row: Identifiable, Equatable {
    var id: Int
    var text: String = ""
    var stars: Int = 0
  }

  @Test func bothSidesFieldsAreKeptAndTheChangeWinsAClash() {
    let (base, changed): (Row, Row) = (Row(id: 1), Row(id: 1, text: "changed"))
    let current: Row = Row(id: 1, text: "current", stars: 5)
    #expect(Rebase().value(from: base, to: changed, onto: current) == Row(id: 1, text: "changed", stars: 5))
  }

  @Test func aRangeOrAUUIDIsOneValue() {
    #expect(Rebase().value(from: 5..<9, to: 7..<9, onto: 1..<3) == 7..<9)
    let ids: [UUID] = [(0, 0), (1, 0), (2, 2)].map { UUID(uuid: ($0, $1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)) }
    #expect(Rebase().value(from: ids[0], to: ids[1], onto: ids[2]) == ids[1])
    var merge: Merge = Merge(hasWaited: true)
    #expect(throws: MergeConflict.self) { try merge.edit(from: 1..<9, to: 7..<9, onto: 1..<3) }
  }

  @Test func whatHasBeenRemovedOrReplacedStaysSo() {
    let (base, changed): (Row?, Row?) = (Row(id: 1), Row(id: 1, text: "changed"))
    #expect(Rebase().value(from: base, to: changed, onto: nil) == nil)
    #expect(Rebase().value(from: base, to: changed, onto: Row(id: 2)) == Row(id: 2))
  }

  @Test(
    "Rows keep the additions, removals and moves of both sides",
    arguments: [
      (changed: [0, 1, 2, 3], current: [1, 2, 3, 4], result: [0, 1, 2, 3, 4]),
      (changed: [1, 3], current: [3, 2, 1], result: [3, 1]),
      (changed: [3, 2, 1], current: [1, 2, 4], result: [2, 4, 1]),
      (changed: [1, 2, 4, 3], current: [1, 3], result: [1, 4, 3]),
      (changed: [1, 2], current: [1, 1, 2, 3], result: [1, 2]),
    ])
  func rows(changed: [Int], current: [Int], result: [Int]) {
    let rows: ([Int]) -> [Row] = { $0.map { Row(id: $0) } }
    #expect(Rebase().value(from: rows([1, 2, 3]), to: rows(changed), onto: rows(current)) == rows(result))
  }

  private indirect enum Nested: Equatable {
    case row(Row)
  }

  private enum Mode: Equatable {
    case idle
    case viewing(Row)
    case editing(Row, draft: String)
    case point(x: Int8, y: Int8)
  }

  @Test(
    arguments: [
      [
        .viewing(Row(id: 1)), .viewing(Row(id: 1, text: "a")), .viewing(Row(id: 1, stars: 5)),
        .viewing(Row(id: 1, text: "a", stars: 5)),
      ],
      [
        .editing(Row(id: 1), draft: ""), .editing(Row(id: 1), draft: "a"), .editing(Row(id: 2), draft: ""),
        .editing(Row(id: 2), draft: "a"),
      ],
      [.point(x: 0, y: 0), .point(x: -1, y: 0), .point(x: 0, y: -1), .point(x: -1, y: -1)],
      [.viewing(Row(id: 1)), .idle, .viewing(Row(id: 1, stars: 5)), .idle],
      [.point(x: 0, y: 0), .point(x: 1, y: 0), .idle, .point(x: 1, y: 0)],
    ] as [[Mode]])
  private func anEnumIsTakenApartOnlyWithinOneCase(baseChangedCurrentResult modes: [Mode]) {
    #expect(Rebase().value(from: modes[0], to: modes[1], onto: modes[2]) == modes[3])
  }

  @Test func anIndirectCaseIsOneValue() {
    let changed: Nested = .row(Row(id: 1, text: "a"))
    #expect(Rebase().value(from: .row(Row(id: 1)), to: changed, onto: .row(Row(id: 1, stars: 5))) == changed)
  }

  @Test func aStacksScreensGoByIDAndAPushOrPopSaysWhichThereAre() {
    let base: ScreenStack<Row> = [Row(id: 1), Row(id: 2)]
    var (edited, popped, current) = (base, base, base)
    edited[id: base.ids[0]]?.text = "a"
    popped.pop()
    current[id: base.ids[0]]?.stars = 5
    current.push(Row(id: 3))
    #expect(
      Rebase().value(from: base, to: edited, onto: current) == [
        Row(id: 1, text: "a", stars: 5), Row(id: 2), Row(id: 3),
      ])
    #expect(Rebase().value(from: base, to: popped, onto: current) == [Row(id: 1, stars: 5)])
  }

  @Test func dictionariesAndSetsGoByKeyAndOtherArraysAreOneValue() {
    #expect(Rebase().value(from: [1: 1, 2: 2], to: [1: 9, 3: 3], onto: [1: 1, 2: 2, 4: 4]) == [1: 9, 3: 3, 4: 4])
    #expect(Rebase().value(from: Set([1, 2]), to: [1, 3], onto: [2, 4]) == [3, 4])
    #expect(Rebase().value(from: [1] as [Int], to: [1, 2], onto: [0, 1]) == [1, 2])
  }
}
