import CueSupport
import Foundation
import Testing

@Suite(.timeLimit(.standard))
struct ValueTests {
  private final class Object {}

  private struct Padded<Item>: Equatable {
    var flag = false
    var item: Item
    var last = false

    static func == (lhs: Padded, rhs: Padded) -> Bool { true }
  }

  private indirect enum Tree: CustomReflectable {
    case leaf, bud
    case node(left: Int)
    case node(right: Int)
    case branch(Tree, String)

    var customMirror: Mirror { Mirror(self, children: []) }
  }

  private struct Row: Identifiable, Equatable {
    var id: Int
    var text = ""
    var stars = 0
  }

  /// A text in a buffer of its own.
  private func long(_ end: String = "") -> String { String(repeating: "x", count: 40) + end }

  private func merged<Value>(base: Value, changed: Value, current: Value) -> Value? {
    var (merge, result) = (Merge(hasWaited: true), current)
    do { try merge.edit(from: base, to: changed, onto: current)?(&result) } catch { return nil }
    return result
  }

  @Test func paddingMakesNoDifference() {
    var (first, second) = (Padded(item: 1.5), Padded(item: 1.5))
    withUnsafeMutableBytes(of: &first) { $0[3] = 1 }
    withUnsafeMutableBytes(of: &second) { $0[3] = 2 }
    #expect(Likeness(first, second) == .identical)
  }

  @Test func contentsDecideAndEqualityDoesNot() {
    #expect(Likeness(Padded(item: [long(): [Double.nan]]), Padded(item: [long(): [Double.nan]])) == .identical)
    #expect(Likeness(Padded(item: 0.0), Padded(item: -0.0)) == .different)
    #expect(Likeness(Padded(item: [1: long()]), Padded(item: [1: long("!")])) == .different)
    #expect(Likeness(Padded(item: Set([long()])), Padded(item: Set([long("!")]))) == .different)
    #expect(Likeness(Padded<Int?>(item: nil), Padded(item: 0)) == .different)
    #expect(Likeness(Array(0..<200), Array(0..<199) + [0]) == .different)
    #expect(Likeness(Data(count: 100), Data(count: 100)) == .identical)
    let distance = Measurement<UnitLength>(value: 1, unit: .kilometers)
    #expect(Likeness(distance, distance.converted(to: .meters)) == .different)
  }

  @Test func casesAreToldApartWhateverTheirMirrorShows() {
    let trees: () -> [Tree] = {
      [.leaf, .bud, .node(left: 1), .node(right: 1), .branch(.leaf, long()), .branch(.bud, long())]
    }
    for (one, first) in trees().enumerated() {
      for (other, second) in trees().enumerated() {
        #expect(Likeness(first, second) == (one == other ? .identical : .different), "\(one) and \(other)")
      }
    }
  }

  @Test func objectsAreComparedByIdentity() {
    struct Holder { weak var object: Object? }
    let (one, other) = (Object(), Object())
    #expect(Likeness(Padded(item: one), Padded(item: one)) == .identical)
    #expect(Likeness(Padded(item: one), Padded(item: other)) == .differentObjects)
    #expect(Likeness(Holder(object: one), Holder(object: other)) == .differentObjects)
    #expect(Likeness(Padded<Any>(item: long()), Padded(item: long())) == .identical)
    #expect(Likeness(Padded<Any>(item: 1), Padded(item: UInt(1))) == .different)
  }

  @Test func aLateEditFollowsItsElementInAnArray() {
    let (base, changed) = ([Row(id: 1), Row(id: 2)], [Row(id: 1, text: "late"), Row(id: 2)])
    #expect(
      merged(base: base, changed: changed, current: [Row(id: 2), Row(id: 1, stars: 1)])
        == [Row(id: 2), Row(id: 1, text: "late", stars: 1)])
    #expect(merged(base: base, changed: changed, current: [Row(id: 2)]) == [Row(id: 2)])
    #expect(merged(base: ["a", "b"], changed: ["A", "b"], current: ["c", "b", "a"]) == ["c", "b", "A"])
    #expect(merged(base: ["a", "b"], changed: ["A", "b"], current: ["b"]) == nil)
    #expect(merged(base: [[1, 0], [2, 0]], changed: [[1, 5], [2, 0]], current: [[3, 0], [4, 0]]) == nil)
    #expect(
      merged(base: [[1, 0], [2, 0]], changed: [[1, 5], [2, 0]], current: [[3, 0], [2, 0]]) == [[3, 5], [2, 0]])
    #expect(merged(base: ["a"], changed: ["a", "b"], current: ["a", "c"]) == nil)
  }

  @Test func keysAndMembersAreMergedOneByOne() {
    #expect(merged(base: [1: 1, 2: 2], changed: [1: 5, 3: 3], current: [1: 1, 2: 2, 4: 4]) == [1: 5, 3: 3, 4: 4])
    #expect(merged(base: [:], changed: [1: 1], current: [1: 2]) == nil)
    #expect(merged(base: Set([1, 2]), changed: [2, 3], current: [1, 2, 4]) == [2, 3, 4])
  }

  @Test func aFieldInAnothersPaddingIsLeftAlone() {
    struct Outer {
      var inner = Padded(item: 0)
      var neighbour: UInt8 = 0
    }
    let result = merged(base: Outer(), changed: Outer(inner: Padded(item: 1)), current: Outer(neighbour: 7))
    #expect((result?.inner.item, result?.neighbour) == (1, 7))
    let value = HeapValue(Padded(item: 2))
    var outer = Outer(neighbour: 7)
    withUnsafeMutablePointer(to: &outer) { value.operations.assign(from: value.address, to: $0) }
    #expect((outer.inner.item, outer.neighbour, value[as: Padded<Int>.self].item) == (2, 7, 2))
  }

  @Test func longArraysDifferInEveryFieldAndInNoPadding() {
    func rows(padding: UInt8) -> [Padded<String>] {
      Array(unsafeUninitializedCapacity: 130) { buffer, count in
        buffer.initialize(repeating: Padded(item: "a"))
        let bytes: UnsafeMutableRawBufferPointer = UnsafeMutableRawBufferPointer(buffer)
        for index in buffer.indices { bytes[index * MemoryLayout<Padded<String>>.stride + 1] = padding }
        count = buffer.count
      }
    }
    let original: [Padded<String>] = rows(padding: 0)
    #expect(Likeness(original, rows(padding: 1)) == .identical)
    let edits: [(inout Padded<String>) -> Void] = [{ $0.flag = true }, { $0.item = "b" }, { $0.last = true }]
    for index in [0, 63, 64, 129] {
      for edit in edits {
        var edited: [Padded<String>] = rows(padding: 1)
        edit(&edited[index])
        #expect(Likeness(original, edited) == .different, "row \(index)")
      }
    }
  }
}
