import CueObservation
import CueSupport

protocol Share {
  /// Gives the child the parent's value.
  func handDown()
  /// Gives the parent the child's value, if the child has changed it.
  func handUp()
  func stopFollowing()
}

/// Keeps one field of a child the same as one of its parent, by observing both. Confined to the store's executor.
final class SharedField<State, ChildState, Value: Sendable>: Share {
  // The child's attachment holds this, and drops it when the child is removed or its parent closes.
  private unowned let parent: Node
  private unowned let child: Node
  private let parentField: WritableKeyPath<State, Value>
  private let childField: WritableKeyPath<ChildState, Value>
  private let layout: ValueLayout = .of(Value.self)
  private let lifetime: Lifetime = Lifetime()
  /// Tells the child's own writes from the echo of one handed down.
  private var lastAgreed: Value

  init(
    parent: Node, _ parentField: WritableKeyPath<State, Value>, child: Node,
    _ childField: WritableKeyPath<ChildState, Value>
  ) {
    self.parent = parent
    self.parentField = parentField
    self.child = child
    self.childField = childField
    lastAgreed = Engine(parent).read(parentField, by: nil)
    handDown()
    let name: String = "the shared field \(Value.self)"
    let origin: () -> ObserverOrigin = { ObserverOrigin(hearsEqualValues: true) { name } }
    Engine(parent).observe(parentField, startingWithCurrent: false, during: lifetime, origin: origin()) {
      [weak self, lifetime, runtime = parent.runtime] _ in
      runtime.scheduleSharing { if !lifetime.hasEnded { self?.handDown() } }
    }
    Engine(child).observe(childField, startingWithCurrent: false, during: lifetime, origin: origin()) { [weak self] _ in
      self?.handUp()
    }
  }

  func handDown() {
    lastAgreed = Engine(parent).read(parentField, by: nil)
    guard layout.likeness(of: lastAgreed, to: Engine(child).read(childField, by: nil)) != .identical else { return }
    Engine(child)[childField, by: .store(.sharing)] = lastAgreed
  }

  func handUp() {
    let value: Value = Engine(child).read(childField, by: nil)
    guard layout.likeness(of: value, to: lastAgreed) != .identical else { return }
    lastAgreed = value
    Engine(parent)[parentField, by: .store(.sharing)] = value
  }

  func stopFollowing() {
    lifetime.end()
  }
}
