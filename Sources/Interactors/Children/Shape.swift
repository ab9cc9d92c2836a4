/// How children sit in a field of their parent's state. A field with at most one child uses ``onlyKey``.
struct Shape<Field, ChildState> {
  static var onlyKey: AnyHashable { 0 }

  /// Whether the child is always there.
  var isPermanent: Bool = false
  /// The type of the ids, for a field that holds many.
  var keyType: Any.Type?
  var keys: (Field) -> [AnyHashable] = { _ in [onlyKey] }
  var read: (Field, AnyHashable) -> ChildState?
  /// Stores a child's state and returns its key, which is new if the child has changed its own id.
  var write: (inout Field, AnyHashable, ChildState) -> AnyHashable
  var remove: ((inout Field, AnyHashable) -> Void)?
  var startJournal: ((inout Field, JournalToken) -> Void)?
  /// What was touched since the journal started, or `nil` if the collection was replaced.
  var endJournal: ((inout Field, JournalToken) -> (keys: [AnyHashable], isStructural: Bool)?)?
  /// The key of a child that holds its own.
  var ownKey: ((UnsafePointer<ChildState>) -> AnyHashable)?
  var caseName: (UnsafePointer<ChildState>) -> String? = { _ in nil }

  func narrowed<Payload>(to path: CasePath<ChildState, Payload>) -> Shape<Field, Payload> {
    Shape<Field, Payload>(
      keyType: keyType, keys: keys, read: { read($0, $1).flatMap(path.extract) },
      write: { write(&$0, $1, path.embed($2)) }, remove: remove, startJournal: startJournal, endJournal: endJournal,
      caseName: { path.name(with: $0.pointee) })
  }
}

extension Shape where Field == ChildState {
  static var field: Shape {
    Shape(isPermanent: true, read: { field, _ in field }) { field, key, state in
      field = state
      return key
    }
  }
}

extension Shape {
  static func optional() -> Shape where Field == ChildState? {
    Shape(
      read: { field, _ in field },
      write: { field, key, state in
        field = state
        return key
      }, remove: { field, _ in field = nil })
  }

  static func list() -> Shape where Field == IdentifiedList<ChildState>, ChildState: Identifiable {
    let id: (AnyHashable) -> ChildState.ID? = { $0.base as? ChildState.ID }
    return Shape(
      keyType: ChildState.ID.self, keys: { $0.ids.map { AnyHashable($0) } },
      read: { list, key in id(key).flatMap { list[id: $0] } },
      write: { list, key, state in
        guard let old = id(key) else { return key }
        list[id: old] = state
        return list.contains(id: old) ? key : AnyHashable(state.id)
      }, remove: { list, key in if let id = id(key) { list.remove(id: id) } },
      startJournal: { $0.startJournal($1) }, endJournal: { $0.endJournal($1) }, ownKey: { AnyHashable($0.pointee.id) })
  }

  static func stack() -> Shape where Field == ScreenStack<ChildState> {
    Shape(
      keyType: ScreenID.self, keys: { $0.ids.map { AnyHashable($0) } },
      read: { stack, key in (key.base as? ScreenID).flatMap { stack[id: $0] } },
      write: { stack, key, screen in
        if let id = key.base as? ScreenID { stack[id: id] = screen }
        return key
      }, remove: { stack, key in if let id = key.base as? ScreenID { stack.pop(from: id) } },
      startJournal: { $0.entries.startJournal($1) }, endJournal: { $0.entries.endJournal($1) })
  }
}
