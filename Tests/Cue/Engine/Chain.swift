import Cue

/// The ways to write `store.something?.text = await load()`.
enum Chain: CaseIterable {
  case optional, row, screen, dictionaryValue, dictionaryInDictionary, dictionaryInRow, arrayElement
  case dictionaryInArray, copyOnWriteBox, optionalInStruct, rowInStruct, dictionaryInStruct, dictionaryInOptional
  case throughState, propertyWithDidSet, enumPayload, largeDictionary, largeNestedDictionary, optionalInLargeArray

  func write(to store: isolated DeskJob.Handle, _ load: nonisolated(nonsending) () async -> String) async {
    let top = store.path.ids.first
    switch self {
    case .optional: store.draft?.text = await load()
    case .row: store.rows[id: 1]?.text = await load()
    case .screen: if let top { store.path[id: top]?.text = await load() }
    case .dictionaryValue: store.labels[1]?.text = await load()
    case .dictionaryInDictionary: store.groups[1]?[1]?.text = await load()
    case .dictionaryInRow: store.rows[id: 1]?.notes[1]? = await load()
    case .arrayElement: store.slots[0]?.text = await load()
    case .dictionaryInArray: store.cards[0].notes[1]? = await load()
    case .copyOnWriteBox: store.box.label?.text = await load()
    case .optionalInStruct: store.drawer.draft?.text = await load()
    case .rowInStruct: store.drawer.rows[id: 1]?.text = await load()
    case .dictionaryInStruct: store.drawer.labels[1]?.text = await load()
    case .dictionaryInOptional: store.spare?.labels[1]?.text = await load()
    case .throughState: store.state.labels[1]?.text = await load()
    case .propertyWithDidSet: store.watched?.text = await load()
    case .enumPayload: store.slot.label?.text = await load()
    case .largeDictionary: store.many[1]?.text = await load()
    case .largeNestedDictionary: store.manyGroups[1]?[1]?.text = await load()
    case .optionalInLargeArray: store.manyDrawers[0].draft?.text = await load()
    }
  }

  func text(in desk: Desk) -> String? {
    switch self {
    case .optional: desk.draft?.text
    case .row: desk.rows[id: 1]?.text
    case .screen: desk.path.first?.text
    case .dictionaryValue, .throughState: desk.labels[1]?.text
    case .dictionaryInDictionary: desk.groups[1]?[1]?.text
    case .dictionaryInRow: desk.rows[id: 1]?.notes[1]
    case .arrayElement: desk.slots[0]?.text
    case .dictionaryInArray: desk.cards[0].notes[1]
    case .copyOnWriteBox: desk.box.label?.text
    case .optionalInStruct: desk.drawer.draft?.text
    case .rowInStruct: desk.drawer.rows[id: 1]?.text
    case .dictionaryInStruct: desk.drawer.labels[1]?.text
    case .dictionaryInOptional: desk.spare?.labels[1]?.text
    case .propertyWithDidSet: desk.watched?.text
    case .enumPayload: desk.slot.label?.text
    case .largeDictionary: desk.many[1]?.text
    case .largeNestedDictionary: desk.manyGroups[1]?[1]?.text
    case .optionalInLargeArray: desk.manyDrawers[0].draft?.text
    }
  }

  func remove(from desk: inout Desk) {
    switch self {
    case .optional: desk.draft = nil
    case .row, .dictionaryInRow: desk.rows.remove(id: 1)
    case .screen: desk.path.pop()
    case .dictionaryValue, .throughState: desk.labels[1] = nil
    case .dictionaryInDictionary: desk.groups[1]?[1] = nil
    case .arrayElement: desk.slots[0] = nil
    case .dictionaryInArray: desk.cards[0].notes[1] = nil
    case .copyOnWriteBox: desk.box.label = nil
    case .optionalInStruct: desk.drawer.draft = nil
    case .rowInStruct: desk.drawer.rows.remove(id: 1)
    case .dictionaryInStruct: desk.drawer.labels[1] = nil
    case .dictionaryInOptional: desk.spare = nil
    case .propertyWithDidSet: desk.watched = nil
    case .enumPayload: desk.slot = .empty
    case .largeDictionary: desk.many[1] = nil
    case .largeNestedDictionary: desk.manyGroups[1] = nil
    case .optionalInLargeArray: desk.manyDrawers[0].draft = nil
    }
  }
}

/// An action that is waiting on the right side of a chain.
struct WaitingChain {
  let answer = Latch()
  let end = Latch()
  private let chain: Chain
  private let text: String

  init(_ chain: Chain, text: String = "late") {
    self.chain = chain
    self.text = text
  }

  var job: DeskJob {
    Job("load", id: text) { store in
      await chain.write(to: store) {
        await answer.wait()
        return text
      }
      end.open()
    }
  }
}
