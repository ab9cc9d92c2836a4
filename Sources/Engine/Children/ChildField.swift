import CueObservation
import CueSupport

typealias KeyedChild = (node: Node, key: AnyHashable)

/// The field of a parent's state that children live in. It is all of a ``Link`` that knows any types.
///
/// Its functions use the states as they are stored, and tell no one.
protocol ChildField: AnyObject {
  var keyPath: AnyKeyPath { get }
  /// The bytes of the parent's state that using the field may touch.
  var range: ByteRange { get }
  /// False if it has a setter or a `didSet`.
  var isStored: Bool { get }
  /// Whether the child is always there.
  var isPermanent: Bool { get }
  var holdsMany: Bool { get }
  /// Whether a child's key is part of its own state.
  var hasOwnKeys: Bool { get }
  var isEnumCase: Bool { get }
  /// False once the enum's case has turned out to be one that cannot be recognised.
  var canMatch: Bool { get }
  var childLayout: ValueLayout { get }

  func isTarget(of write: FieldWrite) -> Bool
  /// `nil` if the field's children have no ids of this type.
  func key(for id: (any Hashable)?) -> AnyHashable?
  func keys(in parent: Node) -> [AnyHashable]
  func state(at key: AnyHashable, in parent: Node) -> HeapValue?
  /// Returns the children that have changed their own ids, with their new keys. A setter runs once.
  func store(_ children: [KeyedChild], in parent: Node) -> [KeyedChild]
  /// Replaces a child's stale copy, and runs none of that state's code.
  func overwrite(at key: AnyHashable, with state: HeapValue, in parent: Node)
  /// A child's state in a copy of its parent's state.
  func state(at key: AnyHashable, inCopy parentState: HeapValue) -> HeapValue?
  /// Writes children's states into such a copy, on which the field's setter or `didSet` runs once.
  func store(_ states: [(key: AnyHashable, state: HeapValue)], inCopy parentState: HeapValue)
  func isKey(_ key: AnyHashable, of child: Node) -> Bool
  func caseName(of child: Node) -> String?
  /// The enum that holds the child's state, if one does.
  func enumValue(of child: Node) -> Any?

  /// Gets ready to find out what a write does to a collection; `nil` for a field that is none.
  func makeBaseline(in parent: Node, preferringJournal: Bool) -> Baseline?
  /// `nil` if every child has to be looked at.
  func changes(since baseline: Baseline, in parent: Node) -> Journal?

  /// Removes a child's state, as an announced write. Returns false if the field cannot do without it.
  func remove(_ key: AnyHashable, from parent: Node) -> Bool
}

/// What the changes to a collection of children are measured against.
enum Baseline {
  /// The collection notes the ids that are touched, and stays uniquely referenced.
  case journal(JournalToken)
  case copy(HeapValue)
}

final class TypedChildField<State, Field, ChildState>: ChildField {
  let range: ByteRange
  private let path: WritableKeyPath<State, Field>
  /// `nil` unless the field is stored.
  private let storedRange: ByteRange?
  private let shape: ChildShape<Field, ChildState>
  private(set) lazy var childLayout: ValueLayout = .of(ChildState.self)

  init(_ path: WritableKeyPath<State, Field>, shape: ChildShape<Field, ChildState>) {
    self.path = path
    self.shape = shape
    storedRange = ByteRange(path)
    range = .reached(by: path)
  }

  var keyPath: AnyKeyPath { path }
  var isStored: Bool { storedRange != nil }
  var isPermanent: Bool { shape.isPermanent }
  var holdsMany: Bool { shape.keys != nil }
  var hasOwnKeys: Bool { shape.hasKey != nil }
  var isEnumCase: Bool { shape.enumCase != nil }
  var canMatch: Bool { shape.enumCase?.canMatch() ?? true }

  func isTarget(of write: FieldWrite) -> Bool {
    guard let keyPath = write.keyPath else { return isStored && Field.self == State.self }
    return isStored ? write.isStored && write.range == range && write.valueType == Field.self : keyPath == path
  }

  func key(for id: (any Hashable)?) -> AnyHashable? {
    guard let keys = shape.keys else { return id == nil ? onlyChildKey : nil }
    return keys.key(id)
  }

  func keys(in parent: Node) -> [AnyHashable] { shape.keys.map { read(parent, $0.all) } ?? [onlyChildKey] }

  func state(at key: AnyHashable, in parent: Node) -> HeapValue? {
    HeapValue(unwrapping: { read(parent) { shape.read($0, key) } })
  }

  func store(_ children: [KeyedChild], in parent: Node) -> [KeyedChild] {
    change(parent) { field in
      for (child, key) in children { child.state.withValue { (state: ChildState) in shape.write(&field, key, state) } }
      guard let refile = shape.refile else { return [] }
      let moved: [KeyedChild] = children.filter { !isKey($0.key, of: $0.node) }
      guard !moved.isEmpty else { return [] }
      return zip(moved, refile(&field, moved.map { $0.key })).map { ($0.node, $1) }
    }
  }

  func overwrite(at key: AnyHashable, with state: HeapValue, in parent: Node) {
    change(parent) { shape.write(&$0, key, state[as: ChildState.self]) }
  }

  func state(at key: AnyHashable, inCopy parentState: HeapValue) -> HeapValue? {
    HeapValue(unwrapping: { shape.read(parentState[as: State.self][keyPath: path], key) })
  }

  func store(_ states: [(key: AnyHashable, state: HeapValue)], inCopy parentState: HeapValue) {
    func write(to field: inout Field) {
      for (key, state) in states { shape.write(&field, key, state[as: ChildState.self]) }
    }
    parentState.update { (parent: inout State) in write(to: &parent[keyPath: path]) }
  }

  func isKey(_ key: AnyHashable, of child: Node) -> Bool { child.state.withValue { shape.hasKey?($0, key) } ?? true }

  func caseName(of child: Node) -> String? { shape.enumCase.flatMap { child.state.withValue($0.name) } }

  func enumValue(of child: Node) -> Any? { shape.enumCase.map { child.state.withValue($0.embed) } }

  func makeBaseline(in parent: Node, preferringJournal: Bool) -> Baseline? {
    guard let keys = shape.keys else { return nil }
    // Starting a journal through a computed property would run its setter.
    guard preferringJournal, isStored, let journal = keys.journal else { return .copy(read(parent) { HeapValue($0) }) }
    let token: JournalToken = JournalToken()
    change(parent) { journal.start(&$0, token) }
    return .journal(token)
  }

  func changes(since baseline: Baseline, in parent: Node) -> Journal? {
    switch baseline {
    case .journal(let token): change(parent) { shape.keys?.journal?.end(&$0, token) }
    case .copy(let old): read(parent) { shape.keys?.differences(old[as: Field.self], $0) }
    }
  }

  func remove(_ key: AnyHashable, from parent: Node) -> Bool {
    guard let remove = shape.remove else { return false }
    Engine(parent).update(path, by: .store(.dismissal)) { remove(&$0, key) }
    return true
  }

  private func read<Result>(_ parent: Node, _ body: (Field) -> Result) -> Result {
    parent.state.read(path, storedAt: storedRange, body)
  }

  private func change<Result>(_ parent: Node, _ body: (inout Field) -> Result) -> Result {
    parent.state.change(path, storedAt: storedRange, body)
  }
}
