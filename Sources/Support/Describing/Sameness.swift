/// Decides whether two values of a type that may not be `Equatable` would look the same to a reader.
///
/// It is for diffs and tests. What is stored, shared or announced is decided by ``Likeness``, which overlooks nothing.
package struct Sameness<Value> {
  private let layout: ValueLayout = .of(Value.self)

  package init() {}

  package func callAsFunction(_ first: Value, _ second: Value) -> Bool { layout.areIdenticalOrEqual(first, second) }
}
