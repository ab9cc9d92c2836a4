/// An engine that knows its interactor's type.
@usableFromInline
final class InteractorEngine<Logic: Interactor>: Engine<Logic.State, Logic.Action>, @unchecked Sendable {
  @usableFromInline let interactor: Logic

  @usableFromInline
  init(state: UnsafeMutablePointer<Logic.State>, interactor: Logic, runtime: Runtime, entries: Entries) {
    self.interactor = interactor
    super.init(state: state, middleware: interactor.middlewareChain, runtime: runtime, entries: entries)
  }

  override func activate() {
    let children: [ChildDeclaration<Logic.State, Logic.Action>] = interactor.children.declarations
    guard !children.isEmpty || !Logic.Hook.allCases.isEmpty else { return }
    runtime.holdingStarts {
      madeExtras.hooks = Logic.Hook.allCases.map { hook in
        makeHook(hook) { [interactor] store in interactor.onHook(hook, store: store) }
      }
      madeExtras.links = children.map { $0.makeLink(self) }
      updateConcern()
      for link in madeExtras.links { link.activate() }
      for hook in madeExtras.hooks { hook.start() }
    }
  }
}

extension Engine {
  /// Makes an engine whose children and hooks have yet to be brought to life by `activate`.
  ///
  /// A generic class's methods are never specialised, but these closures are, in the client that makes the store.
  /// That halves the cost of an action.
  @inlinable
  package static func make<Logic: Interactor<State, Action>>(
    state: State, interactor: Logic, runtime: Runtime
  ) -> Engine {
    let entries: Entries = Entries { action, store in
      try await unsafeDowncast(store.engine, to: InteractorEngine<Logic>.self).interactor.onAction(action, store: store)
    } startTask: { node, run in
      let engine: InteractorEngine<Logic> = unsafeDowncast(node, to: InteractorEngine<Logic>.self)
      return MutatingStore(engine: engine, run: run).onExecutor { store in
        guard store.run.startsDirectly, #available(iOS 26, macOS 26, tvOS 26, watchOS 26, visionOS 26, *) else {
          return store.startThroughHost()
        }
        // Passing this closure through the host would wrap it in four more, and double the cost of a start.
        return Task.immediate {
          let engine: InteractorEngine<Logic> = unsafeDowncast(store.engine, to: InteractorEngine<Logic>.self)
          var failure: (any Error)?
          do {
            try await engine.interactor.onAction(unsafeDowncast(store.run, to: ActionRun.self).action, store: store)
          } catch {
            failure = error
          }
          _ = engine.finish(store.run, throwing: failure)
        }
      }
    }
    let pointer: UnsafeMutablePointer<State> = .allocate(capacity: 1)
    pointer.initialize(repeating: state, count: 1)
    return InteractorEngine(state: pointer, interactor: interactor, runtime: runtime, entries: entries)
  }
}
