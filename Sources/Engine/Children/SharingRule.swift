import CueObservation
import CueSupport

/// Which value of a parent a field of its child is the same as. It is all of sharing that knows any types.
///
/// Each `HeapValue` holds a value of the child's field.
protocol SharingRule: AnyObject {
  /// The bytes that a write must touch to change the value.
  var parentRange: ByteRange { get }
  var childRange: ByteRange { get }
  var layout: ValueLayout { get }
  /// Whether the parent's field is a collection, of which each child shares one element.
  var isByID: Bool { get }
  /// False if the parent's field has a setter or a `didSet`.
  var isStoredInParent: Bool { get }
  var isStoredInChild: Bool { get }

  func value(inChild child: Node) -> HeapValue
  func value(inChildState childState: HeapValue) -> HeapValue
  /// `current` says which element is meant. It is `nil` if the parent has no such element.
  func value(inParent parent: Node, matching current: HeapValue) -> HeapValue?
  func parentField(of parent: Node) -> HeapValue
  func write(_ value: HeapValue, toChild child: Node)
  /// `old` is given if the child has changed the value in place, so that a new id is still the same element's.
  func write(_ value: HeapValue, changedFrom old: HeapValue?, toParent parent: Node)
  /// The same, but it tells no one.
  func store(_ value: HeapValue, changedFrom old: HeapValue?, inParent parent: Node)
  /// Makes the change from `old` to `value` in a copy of the parent's state.
  func rebase(_ value: HeapValue, from old: HeapValue, ontoCopy parentState: HeapValue)
  /// The parent's value with the change from `old` to `value`.
  func rebase(_ value: HeapValue, from old: HeapValue, ontoParent parent: Node) -> HeapValue
  /// Gives the parent's value to a state that no child has been made of yet.
  func fill(_ childState: HeapValue, from parent: Node)
  /// The same from a copy of the parent's state.
  func fill(_ childState: HeapValue, fromCopy parentState: HeapValue)
  /// Copies the field from one state of the child to another.
  func copy(from source: HeapValue, to childState: HeapValue)
  /// Writes to standard error, once. It is no issue, because starting a child afresh in an `update` is no mistake.
  func warnOfRefusedWrite(toChildAt path: @autoclosure () -> String)
  /// The same, because a child may mean to show a row that is yet to be added.
  func warnOfLeavingTheList(byChildAt path: @autoclosure () -> String)
}

/// How a shared value is found in a field of the parent.
package struct SharedPart<Field, Value> {
  let read: (Field, _ current: Value) -> Value?
  /// `nil` if the value is the whole field.
  let write: ((inout Field, _ new: Value, _ changedFrom: Value?) -> Void)?

  /// An element of a collection.
  package init(read: @escaping (Field, Value) -> Value?, write: @escaping (inout Field, Value, Value?) -> Void) {
    self.read = read
    self.write = write
  }

  /// The whole field.
  package init() where Field == Value {
    read = { field, _ in field }
    write = nil
  }
}

final class TypedSharingRule<State, Field, ChildState, Value>: SharingRule {
  let parentRange: ByteRange
  let childRange: ByteRange
  private(set) lazy var layout: ValueLayout = .of(Value.self)
  private let parentPath: WritableKeyPath<State, Field>
  private let childPath: WritableKeyPath<ChildState, Value>
  private let part: SharedPart<Field, Value>
  private var hasWarned: Bool = false

  init(
    _ part: SharedPart<Field, Value>, of parentPath: WritableKeyPath<State, Field>,
    as childPath: WritableKeyPath<ChildState, Value>
  ) {
    self.part = part
    self.parentPath = parentPath
    self.childPath = childPath
    parentRange = .reached(by: parentPath)
    childRange = .reached(by: childPath)
  }

  var isByID: Bool { part.write != nil }
  var isStoredInParent: Bool { ByteRange(parentPath) != nil }
  var isStoredInChild: Bool { ByteRange(childPath) != nil }

  func value(inChild child: Node) -> HeapValue { HeapValue(Engine(child).read(childPath, by: nil)) }

  func value(inChildState childState: HeapValue) -> HeapValue {
    HeapValue(childState[as: ChildState.self][keyPath: childPath])
  }

  func value(inParent parent: Node, matching current: HeapValue) -> HeapValue? {
    HeapValue(unwrapping: { part.read(Engine(parent).read(parentPath, by: nil), current[as: Value.self]) })
  }

  func parentField(of parent: Node) -> HeapValue { HeapValue(Engine(parent).read(parentPath, by: nil)) }

  func write(_ value: HeapValue, toChild child: Node) {
    Engine(child).update(childPath, kind: .replacing, by: .store(.sharing)) { $0 = value[as: Value.self] }
  }

  func write(_ value: HeapValue, changedFrom old: HeapValue?, toParent parent: Node) {
    // A write to an element that has gone is no write to the collection.
    func isThere(_ element: HeapValue) -> Bool { self.value(inParent: parent, matching: element) != nil }
    guard !isByID || isThere(value) || old.map(isThere) == true else { return }
    // The parent's field may itself be a row that is shared by id, whose new id has to go further up as that.
    let isInPlace: Bool = isByID || old.map { !layout.haveSameID($0, value) } == true
    Engine(parent).update(parentPath, kind: isInPlace ? .inPlace : .replacing, by: .store(.sharing)) {
      put(value, changedFrom: old, in: &$0)
    }
  }

  func store(_ value: HeapValue, changedFrom old: HeapValue?, inParent parent: Node) {
    parent.state.change(parentPath, storedAt: ByteRange(parentPath)) { put(value, changedFrom: old, in: &$0) }
  }

  func rebase(_ value: HeapValue, from old: HeapValue, ontoCopy parentState: HeapValue) {
    parentState.update { (state: inout State) in
      guard let current = part.read(state[keyPath: parentPath], old[as: Value.self]) else { return }
      let result: Value = Rebase().value(from: old[as: Value.self], to: value[as: Value.self], onto: current, layout)
      put(HeapValue(result), changedFrom: nil, in: &state[keyPath: parentPath])
    }
  }

  func rebase(_ value: HeapValue, from old: HeapValue, ontoParent parent: Node) -> HeapValue {
    guard let current = self.value(inParent: parent, matching: old) else { return value }
    return HeapValue(
      Rebase().value(from: old[as: Value.self], to: value[as: Value.self], onto: current[as: Value.self], layout))
  }

  func warnOfRefusedWrite(toChildAt path: @autoclosure () -> String) {
    warnOnce(
      "Cue: a write of the parent left \(childPath) of the child `\(path())` as a fresh state has it, so \(parentPath) "
        + "has kept its value. To clear both, write the parent's field. To start the child afresh, assign its state "
        + "directly, as in `store.form = Form()`.")
  }

  func warnOfLeavingTheList(byChildAt path: @autoclosure () -> String) {
    warnOnce(
      "Cue: \(childPath) of the child `\(path())` was given an id that \(parentPath) does not have, so its writes no "
        + "longer reach that list. To change the row's id, have the child write just the id, as in `store.note.id = 9`. To "
        + "show a new row, add it to the list first.")
  }

  func fill(_ childState: HeapValue, from parent: Node) {
    fill(childState, fromField: Engine(parent).read(parentPath, by: nil))
  }

  func fill(_ childState: HeapValue, fromCopy parentState: HeapValue) {
    fill(childState, fromField: parentState[as: State.self][keyPath: parentPath])
  }

  func copy(from source: HeapValue, to childState: HeapValue) {
    childState.update { (state: inout ChildState) in
      state[keyPath: childPath] = source[as: ChildState.self][keyPath: childPath]
    }
  }

  private func warnOnce(_ warning: @autoclosure () -> String) {
    if !exchange(&hasWarned, with: true) { Platform.printError(warning().escapedForDisplay) }
  }

  private func fill(_ childState: HeapValue, fromField field: Field) {
    childState.update { (state: inout ChildState) in
      guard let value = part.read(field, state[keyPath: childPath]) else { return }
      state[keyPath: childPath] = value
    }
  }

  private func put(_ value: HeapValue, changedFrom old: HeapValue?, in field: inout Field) {
    guard let write = part.write else { return field = value[as: Field.self] }
    write(&field, value[as: Value.self], old?[as: Value.self])
  }
}
