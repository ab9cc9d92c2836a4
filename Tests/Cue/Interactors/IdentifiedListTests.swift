import Cue
import Foundation
import Testing

@testable import CueTesting

@Suite(.timeLimit(.standard))
struct IdentifiedListTests {
  private struct Item: Identifiable, Equatable, Codable {
    var id: Int
    var value: Int = 0
  }

  @Test(arguments: 0..<20)
  func itActsAsAnArrayDoes(seed: UInt64) throws {
    var (list, model, random): (IdentifiedList<Item>, [Item], SplitMix) = ([], [], SplitMix(seed: seed))
    for step in 0..<300 {
      let id: Int = random.below(12)
      let index: Int? = model.firstIndex { $0.id == id }
      switch random.below(6) {
      case 0 where index == nil:
        let position: Int = random.below(model.count + 1)
        try list.insert(Item(id: id), at: position)
        model.insert(Item(id: id), at: position)
      case 1:
        list[id: id] = nil
        model.removeAll { $0.id == id }
      case 2:
        list[id: id] = Item(id: id, value: step)
        if let index { model[index].value = step } else { model.append(Item(id: id, value: step)) }
      case 3:
        list.sort { $0.value < $1.value }
        model.sort { $0.value < $1.value }
      case 4:
        list.removeAll { $0.value % 7 == id }
        model.removeAll { $0.value % 7 == id }
      default:
        list[id: id]?.id = 100 + step
        if let index { model[index].id = 100 + step }
      }
      try #require(Array(list) == model && list.ids == model.map(\.id), "step \(step)")
      try #require(model.indices.allSatisfy { list.index(id: model[$0].id) == $0 }, "step \(step)")
    }
  }

  @Test func duplicatesAreRefusedAndNothingIsLost() throws {
    var list: IdentifiedList<Item> = try IdentifiedList([Item(id: 1), Item(id: 2), Item(id: 3)])
    let error: DuplicateID? = #expect(throws: DuplicateID.self) { try list.append(Item(id: 1, value: 5)) }
    #expect(error?.description.contains("have the id 1") == true)
    list.move(fromOffsets: [0], toOffset: 2)
    #expect(Array(list) == [Item(id: 2), Item(id: 1), Item(id: 3)])
    #expect(try JSONDecoder().decode(IdentifiedList<Item>.self, from: JSONEncoder().encode(list)) == list)
    #expect(throws: DuplicateID.self) { try list.append(contentsOf: [Item(id: 4), Item(id: 1)]) }
    #expect(list.ids == [2, 1, 3])
  }

  @Test func itHasWhatAListScreenNeeds() throws {
    var list = IdentifiedList([Item(id: 1), Item(id: 2), Item(id: 1, value: 5)]) { _, later in later }
    try list.append(contentsOf: [Item(id: 3), Item(id: 4)])
    list.remove(atOffsets: IndexSet([1, 3]))
    #expect(Array(list) == [Item(id: 1, value: 5), Item(id: 3)])
    #expect("\(list)" == "\(Array(list))")
  }

  @Test func aStackPrintsItsScreensAndPopsToItsRoot() {
    var stack: ScreenStack<String> = ["a", "b"]
    #expect("\(stack)" == #"["a", "b"]"#)
    stack.popToRoot()
    #expect(stack.isEmpty)
  }

  @Test(arguments: [1, 3])
  func anElementThatTakesAnothersIDReplacesIt(taken: Int) throws {
    var list = try IdentifiedList([Item(id: 1), Item(id: 2, value: 7), Item(id: 3)])
    list[id: 2]?.id = taken
    #expect(list.ids == list.map(\.id) && list.count == 2 && list[id: taken]?.value == 7)
  }

  #if os(Linux) || os(macOS)
    @Test func aSaveWithTwoRowsOfOneIDOpensAndNamesTheRowThatGoes() async {
      let result = await #expect(processExitsWith: .success, observing: [\.standardErrorContent]) {
        let save = Data(#"[{"id":1,"value":5},{"id":2,"value":0},{"id":1,"value":6}]"#.utf8)
        let list = try JSONDecoder().decode(IdentifiedList<Item>.self, from: save)
        #expect(list.map(\.value) == [5, 0])
      }
      let log = String(decoding: result?.standardErrorContent ?? [], as: UTF8.self)
      #expect(log.contains("Item(id: 1, value: 6)"))
    }
  #endif
}
