import CueEngine

extension ChildShape {
  static func list() -> ChildShape where Field == IdentifiedList<ChildState>, ChildState: Identifiable {
    let id: (AnyHashable) -> ChildState.ID? = { $0.base as? ChildState.ID }
    var shape: ChildShape = ChildShape(read: { list, key in id(key).flatMap { list[id: $0] } }) { list, key, state in
      guard let old = id(key) else { return key }
      list[id: old] = state
      return list.contains(id: old) ? key : AnyHashable(state.id)
    }
    shape.keyType = ChildState.ID.self
    shape.keys = { $0.ids.map { AnyHashable($0) } }
    shape.remove = { list, key in if let id = id(key) { list.remove(id: id) } }
    shape.startJournal = { $0.startJournal($1) }
    shape.endJournal = { $0.endJournal($1) }
    shape.ownKey = { AnyHashable($0.id) }
    return shape
  }

  static func stack() -> ChildShape where Field == ScreenStack<ChildState> {
    let id: (AnyHashable) -> ScreenID? = { $0.base as? ScreenID }
    var shape: ChildShape = ChildShape(read: { stack, key in id(key).flatMap { stack[id: $0] } }) {
      stack, key, screen in
      if let id = id(key) { stack[id: id] = screen }
      return key
    }
    shape.keyType = ScreenID.self
    shape.keys = { $0.ids.map { AnyHashable($0) } }
    shape.remove = { stack, key in if let id = id(key) { stack.pop(from: id) } }
    shape.startJournal = { $0.entries.startJournal($1) }
    shape.endJournal = { $0.entries.endJournal($1) }
    return shape
  }
}
