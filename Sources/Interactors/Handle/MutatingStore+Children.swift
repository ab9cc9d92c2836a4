import CueEngine

extension MutatingStore {
  /// Runs an action of a child and waits for it. The outcome is `ActionOutcome.dropped` if the child is not there.
  ///
  /// ```swift
  /// await store.dispatch(RowAction.refresh, to: \.rows, id: 7)
  /// ```
  @discardableResult
  public func dispatch<Field, ChildAction: Sendable>(
    _ action: ChildAction, to keyPath: KeyPath<State, Field>, id: (any Hashable & Sendable)? = nil,
    fileID: StaticString = #fileID, line: UInt = #line
  ) async -> ActionOutcome {
    await engine.submit(
      action, to: ChildAddress(keyPath, id: id, action: ChildAction.self), site: CallSite(fileID, line), from: token,
      isAwaited: true
    )
    .outcomeForCaller(awaiter: token)
  }

  /// Starts an action of a child. The outcome is `ActionOutcome.dropped` if the child is not there.
  @discardableResult
  public func start<Field, ChildAction: Sendable>(
    _ action: ChildAction, to keyPath: KeyPath<State, Field>, id: (any Hashable & Sendable)? = nil,
    fileID: StaticString = #fileID, line: UInt = #line
  ) -> ActionTask {
    ActionTask(
      engine.submit(
        action, to: ChildAddress(keyPath, id: id, action: ChildAction.self), site: CallSite(fileID, line), from: token,
        isAwaited: false), startedBy: token)
  }

  /// Runs an action of a child and waits for it, with the action's type checked by the compiler.
  @discardableResult
  public func dispatch<ChildAction>(
    _ action: ChildAction, to child: ChildPath<State, ChildAction>, fileID: StaticString = #fileID, line: UInt = #line
  ) async -> ActionOutcome {
    await engine.submit(action, to: child.address, site: CallSite(fileID, line), from: token, isAwaited: true)
      .outcomeForCaller(awaiter: token)
  }

  /// Starts an action of a child, with the action's type checked by the compiler.
  @discardableResult
  public func start<ChildAction>(
    _ action: ChildAction, to child: ChildPath<State, ChildAction>, fileID: StaticString = #fileID, line: UInt = #line
  ) -> ActionTask {
    ActionTask(
      engine.submit(action, to: child.address, site: CallSite(fileID, line), from: token, isAwaited: false),
      startedBy: token)
  }

  /// Removes this child's state from its parent's, which calls off the child's work, this action included.
  ///
  /// In a navigation stack the screens above go too. A `TestStore` of the feature alone calls its work off in the same way,
  /// and sets `wasDismissed`. Any other store with no parent does nothing.
  public func dismiss() {
    if engine.allows("dismiss()", by: token) { engine.dismiss(by: token) }
  }
}
