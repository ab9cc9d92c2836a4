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
    #expect(throws: DecodingError.self) {
      try JSONDecoder().decode(IdentifiedList<Item>.self, from: JSONEncoder().encode([Item(id: 1), Item(id: 1)]))
    }
  }
}
