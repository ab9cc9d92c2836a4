/// How children sit in a field of their parent's state. A field with at most one child uses ``onlyChildKey``.
package struct ChildShape<Field, ChildState> {
  /// Whether the child is always there.
  var isPermanent: Bool = false
  /// The type of the ids, for a field that holds many.
  package var keyType: Any.Type?
  package var keys: (Field) -> [AnyHashable] = { _ in [onlyChildKey] }
  let read: (Field, AnyHashable) -> ChildState?
  /// Stores a child's state and returns its key, which is new if the child has changed its own id.
  let write: (inout Field, AnyHashable, ChildState) -> AnyHashable
  package var remove: ((inout Field, AnyHashable) -> Void)?
  package var startJournal: ((inout Field, JournalToken) -> Void)?
  /// What was touched since the journal started, or `nil` if the collection was replaced.
  package var endJournal: ((inout Field, JournalToken) -> Journal?)?
  /// The key of a child that holds its own.
  package var ownKey: ((ChildState) -> AnyHashable)?
  var caseName: ((ChildState) -> String?)?

  package init(
    read: @escaping (Field, AnyHashable) -> ChildState?,
    write: @escaping (inout Field, AnyHashable, ChildState) -> AnyHashable
  ) {
    self.read = read
    self.write = write
  }

  /// The children that are in one case of an enum.
  package func narrowed<Payload>(to path: CasePath<ChildState, Payload>) -> ChildShape<Field, Payload> {
    var shape: ChildShape<Field, Payload> = ChildShape<Field, Payload>(
      read: { read($0, $1).flatMap(path.extract) }, write: { write(&$0, $1, path.embed($2)) })
    shape.keyType = keyType
    shape.keys = keys
    shape.remove = remove
    shape.startJournal = startJournal
    shape.endJournal = endJournal
    shape.caseName = path.name
    return shape
  }
}

extension ChildShape {
  package static func field() -> ChildShape where Field == ChildState {
    var shape: ChildShape = ChildShape(read: { field, _ in field }) { field, key, state in
      field = state
      return key
    }
    shape.isPermanent = true
    return shape
  }

  package static func optional() -> ChildShape where Field == ChildState? {
    var shape: ChildShape = ChildShape(read: { field, _ in field }) { field, key, state in
      field = state
      return key
    }
    shape.remove = { field, _ in field = nil }
    return shape
  }
}

var onlyChildKey: AnyHashable { 0 }

/// What a write did to a collection of children, so that the store need not compare every one afterwards.
package struct Journal {
  let touchedKeys: [AnyHashable]
  /// Whether the ids, or their order, have changed.
  let isStructural: Bool

  package init(touchedKeys: [AnyHashable], isStructural: Bool) {
    self.touchedKeys = touchedKeys
    self.isStructural = isStructural
  }
}

/// Marks the journal of one write. A copy of the collection that escapes keeps its token alive, so none is ever mistaken.
package final class JournalToken: Sendable {}
