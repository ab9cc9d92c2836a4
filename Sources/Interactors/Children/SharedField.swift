import CueObservation
import CueSupport

protocol Share {
  /// Gives the child the parent's value.
  func handDown()
  /// Gives the parent the child's value, if the child has changed it.
  func handUp()
}

/// Keeps one field of a child equal to one of its parent, until the child's lifetime ends.
final class SharedField<State: Sendable, ChildState: Sendable, Value: Sendable>: Share {
  // The child's attachment holds this, and drops it when the child is removed or its parent closes.
  private unowned let parent: StateNode<State>
  private unowned let child: StateNode<ChildState>
  private let parentField: WritableKeyPath<State, Value>
  private let childField: WritableKeyPath<ChildState, Value>
  private let isSame: Sameness<Value> = Sameness()
  /// Tells the child's own writes from the echo of one handed down.
  private var lastAgreed: Value

  init(
    parent: StateNode<State>, _ parentField: WritableKeyPath<State, Value>, child: StateNode<ChildState>,
    _ childField: WritableKeyPath<ChildState, Value>, during lifetime: Lifetime
  ) {
    (self.parent, self.parentField, self.child, self.childField) = (parent, parentField, child, childField)
    lastAgreed = parent.read(parentField, by: nil)
    handDown()
    let name: String = "the shared field \(Value.self)"
    parent.observe(parentField, startingWithCurrent: false, during: lifetime, origin: ObserverOrigin { name }) {
      [weak self, runtime = parent.runtime] _ in
      runtime.scheduleSharing { if !lifetime.hasEnded { self?.handDown() } }
    }
    child.observe(childField, startingWithCurrent: false, during: lifetime, origin: ObserverOrigin { name }) {
      [weak self] _ in
      self?.handUp()
    }
  }

  func handDown() {
    lastAgreed = parent.read(parentField, by: nil)
    guard !isSame(lastAgreed, child.read(childField, by: nil)) else { return }
    child.assign(lastAgreed, to: childField, by: .store(.sharing))
  }

  func handUp() {
    let value: Value = child.read(childField, by: nil)
    guard !isSame(value, lastAgreed) else { return }
    lastAgreed = value
    parent.assign(value, to: parentField, by: .store(.sharing))
  }
}
