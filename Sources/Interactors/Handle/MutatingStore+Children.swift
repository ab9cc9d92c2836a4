extension MutatingStore {
  /// Runs an action of a child and waits for it. The outcome is ``ActionOutcome/dropped`` if the child is not there.
  ///
  /// ```swift
  /// await store.dispatch(RowAction.refresh, to: \.rows, id: 7)
  /// ```
  @discardableResult
  public func dispatch<Field, ChildAction: Sendable>(
    _ action: ChildAction, to keyPath: KeyPath<State, Field>, id: (any Hashable & Sendable)? = nil,
    fileID: StaticString = #fileID, line: UInt = #line
  ) async -> ActionOutcome {
    let inner: Run = ActionRun(action, runtime: runtime, site: CallSite(fileID, line))
    inner.noteCallersCancellation()
    submit(inner, of: ChildAction.self, to: keyPath, id: id, isAwaited: true)
    return await inner.outcomeForCaller(awaiter: run)
  }

  /// Starts an action of a child. The outcome is ``ActionOutcome/dropped`` if the child is not there.
  @discardableResult
  public func start<Field, ChildAction: Sendable>(
    _ action: ChildAction, to keyPath: KeyPath<State, Field>, id: (any Hashable & Sendable)? = nil,
    fileID: StaticString = #fileID, line: UInt = #line
  ) -> ActionTask {
    let inner: Run = ActionRun(action, runtime: runtime, site: CallSite(fileID, line))
    submit(inner, of: ChildAction.self, to: keyPath, id: id, isAwaited: false)
    return ActionTask(inner)
  }

  /// Removes this child's state from its parent's, which calls off the child's work, this action included.
  ///
  /// In a navigation stack the screens above go too. In a store with no parent it only notes the request, for
  /// `TestStore.wasDismissed`, so that a child can be tested alone.
  public func dismiss() {
    guard isAllowed("dismiss()") else { return }
    if runtime.isRecording { engine.record(.emitted(Dismissal()), by: engine.author(of: run)) }
    engine.dismiss { [engine, run] in engine.describe(run) }
    runtime.catchUpIfNeeded()
  }

  private func submit(_ inner: Run, of action: Any.Type, to keyPath: AnyKeyPath, id: (any Hashable)?, isAwaited: Bool) {
    guard isAllowed("dispatch to a child") else { return inner.retire(.dropped) }
    runtime.outsideWrites { [engine, run] in
      guard let child = engine.child(at: keyPath, id: id, action: action) else { return inner.retire(.dropped) }
      inner.isGate = child.hasMiddleware
      child.accept(inner, from: run, isAwaited: isAwaited)
    }
  }
}

/// Stands in the record for a child's request to be dismissed.
package struct Dismissal: Sendable {}
