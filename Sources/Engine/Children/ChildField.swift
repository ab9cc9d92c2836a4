import CueObservation
import CueSupport

/// The field of a parent's state that children live in. It is all of a ``Link`` that knows any types.
///
/// Its functions use the states as they are stored, and tell no one.
protocol ChildField: AnyObject {
  var keyPath: AnyKeyPath { get }
  /// The bytes of the parent's state that using the field may touch.
  var range: ByteRange { get }
  /// Whether the child is always there.
  var isPermanent: Bool { get }
  /// Whether the field is the child's state itself, so that the child's byte ranges hold in the parent too.
  var isInline: Bool { get }
  /// The type of the ids, for a field that holds many.
  var keyType: Any.Type? { get }
  var childLayout: ValueLayout { get }

  func isTarget(of write: FieldWrite) -> Bool
  func keys(in parent: Node) -> [AnyHashable]
  func state(at key: AnyHashable, in parent: Node) -> HeapValue?
  /// Returns the child's key, which is new if the child has changed its own id.
  func store(_ child: Node, at key: AnyHashable, in parent: Node) -> AnyHashable
  /// The key of a child that holds its own.
  func ownKey(of child: Node) -> AnyHashable?
  func caseName(of child: Node) -> String?

  /// Has a collection note the ids that a write touches. Returns `nil` if it cannot.
  func startJournal(in parent: Node) -> JournalToken?
  /// Returns `nil` if the collection was replaced.
  func endJournal(_ token: JournalToken, in parent: Node) -> Journal?

  /// Removes a child's state, as an announced write. Returns false if the field cannot do without it.
  func remove(_ key: AnyHashable, from parent: Node) -> Bool
}

final class TypedChildField<State, Field, ChildState>: ChildField {
  private let path: WritableKeyPath<State, Field>
  /// `nil` unless the field is stored.
  private let storedRange: ByteRange?
  private let shape: ChildShape<Field, ChildState>
  private(set) lazy var childLayout: ValueLayout = .of(ChildState.self)

  init(_ path: WritableKeyPath<State, Field>, shape: ChildShape<Field, ChildState>) {
    self.path = path
    self.shape = shape
    storedRange = ByteRange(path)
  }

  var keyPath: AnyKeyPath { path }
  var range: ByteRange { .reached(by: path) }
  var isPermanent: Bool { shape.isPermanent }
  var isInline: Bool { shape.isPermanent && storedRange != nil }
  var keyType: Any.Type? { shape.keyType }

  func isTarget(of write: FieldWrite) -> Bool {
    write.keyPath.map { $0 == path } ?? (storedRange != nil && Field.self == State.self)
  }

  func keys(in parent: Node) -> [AnyHashable] { parent.state.read(path, storedAt: storedRange, shape.keys) }

  func state(at key: AnyHashable, in parent: Node) -> HeapValue? {
    HeapValue(unwrapping: { parent.state.read(path, storedAt: storedRange) { shape.read($0, key) } })
  }

  func store(_ child: Node, at key: AnyHashable, in parent: Node) -> AnyHashable {
    child.state.withValue { (state: ChildState) in
      parent.state.change(path, storedAt: storedRange) { shape.write(&$0, key, state) }
    }
  }

  func ownKey(of child: Node) -> AnyHashable? { shape.ownKey.map { child.state.withValue($0) } }

  func caseName(of child: Node) -> String? { shape.caseName.flatMap { child.state.withValue($0) } }

  func startJournal(in parent: Node) -> JournalToken? {
    // Starting a journal through a computed property would run its setter.
    guard let start = shape.startJournal, storedRange != nil else { return nil }
    let token: JournalToken = JournalToken()
    parent.state.change(path, storedAt: storedRange) { start(&$0, token) }
    return token
  }

  func endJournal(_ token: JournalToken, in parent: Node) -> Journal? {
    parent.state.change(path, storedAt: storedRange) { shape.endJournal?(&$0, token) }
  }

  func remove(_ key: AnyHashable, from parent: Node) -> Bool {
    guard let remove = shape.remove else { return false }
    Engine(parent).update(path, by: .store(.dismissal)) { remove(&$0, key) }
    return true
  }
}
