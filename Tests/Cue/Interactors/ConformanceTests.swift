import Cue
import Foundation
import Testing

@Suite(.timeLimit(.standard))
struct ConformanceTests {
  private struct Row: Identifiable, Hashable {
    let id: Int
    var text: String = ""
  }

  private struct Account: Codable {
    @Secret var password: String
  }

  private func makeList(_ ids: ClosedRange<Int>) -> IdentifiedList<Row> {
    var list: IdentifiedList<Row> = []
    for id in ids { list[id: id] = Row(id: id) }
    return list
  }

  @Test func aListHashesByItsElementsHoweverItWasMade() {
    let list: IdentifiedList<Row> = makeList(1...2)
    var edited: IdentifiedList<Row> = makeList(0...2)
    edited.remove(id: 0)
    #expect(edited.hashValue == list.hashValue)
    edited[id: 2]?.text = "changed"
    #expect(edited.hashValue != list.hashValue)
  }

  @Test func aStackIsEncodedAsAnArrayOfItsScreens() throws {
    let stack: ScreenStack<String> = ["list", "detail"]
    #expect(String(decoding: try JSONEncoder().encode(stack), as: UTF8.self) == #"["list","detail"]"#)
  }

  @Test func equalScreensAreDecodedWithIdentifiersOfTheirOwn() throws {
    let stack: ScreenStack<Int> = try JSONDecoder().decode(ScreenStack.self, from: Data("[1,1,2]".utf8))
    #expect(Array(stack) == [1, 1, 2])
    #expect(Set(stack.ids).count == 3)
  }

  @Test func aSecretIsEncodedAsItsBareValue() throws {
    let data: Data = try JSONEncoder().encode(Account(password: "swordfish"))
    #expect(String(decoding: data, as: UTF8.self) == #"{"password":"swordfish"}"#)
  }

  @Test func aDecodedSecretHasItsValueAndStillHidesIt() throws {
    let account: Account = try JSONDecoder().decode(Account.self, from: Data(#"{"password":"swordfish"}"#.utf8))
    #expect(account.password == "swordfish")
    #expect(!"\(account)".contains("swordfish"))
  }
}
