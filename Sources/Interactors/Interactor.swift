import CueHooks

/// The logic of a feature: what each action does, and what the feature listens to.
///
/// ```swift
/// struct Counter: Interactor {
///   func onAction(_ amount: Int, store: isolated MutatingStore<Int, Int>) async throws {
///     store.state += amount
///   }
/// }
/// ```
public protocol Interactor<State, Action>: Sendable {
  /// The feature's data. It should be a value type: what is done to a class held in it is not fenced.
  associatedtype State: Sendable
  /// What the feature can be asked to do. Conform it to ``CancellableAction`` to give actions identifiers.
  associatedtype Action: Sendable = Never
  /// What the feature listens to. Each case is started when the store is made.
  associatedtype Hook: CaseIterable & Hashable & Sendable = NoHook

  /// Handles one action. An error that leaves it, other than cancellation, goes to the store's error handler.
  func onAction(_ action: Action, store: isolated MutatingStore<State, Action>) async throws

  /// Describes one hook. It is called each time the hook starts.
  func onHook(_ hook: Hook, store: isolated MutatingStore<State, Action>) -> HookStream

  /// The child features that live in parts of the state. It is read once for each store.
  @ChildrenBuilder<State, Action> var children: Children<State, Action> { get }
}

/// The hook type of an interactor without hooks.
public enum NoHook: CaseIterable, Hashable, Sendable {}

extension Interactor {
  /// No children.
  public var children: Children<State, Action> { Children(declarations: []) }
}

extension Interactor where Hook == NoHook {
  /// Never called, as there are no hooks.
  public func onHook(_ hook: NoHook, store: isolated MutatingStore<State, Action>) -> HookStream {}
}

extension Interactor where Action == Never {
  /// Never called, as there are no actions.
  public func onAction(_ action: Never, store: isolated MutatingStore<State, Never>) async throws {}
}

/// The interactor of a store that only holds state, or that stands in for a real one.
package struct InertInteractor<State: Sendable, Action: Sendable>: Interactor {
  package init() {}

  package func onAction(_ action: Action, store: isolated MutatingStore<State, Action>) async throws {}
}
