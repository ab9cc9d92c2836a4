import CueObservation

// Without `final`, clients call its accessors through a table and never inline them.

/// An action's or a hook's own handle on its store, through which it reads and writes state.
///
/// When the store calls the action off, the handle is revoked: the handler goes on against a private copy of the state,
/// and its writes and dispatches reach nothing. A handle ends with its handler; using it later is reported as misuse.
@dynamicMemberLookup
public final actor MutatingStore<State: Sendable, Action: Sendable> {
  @usableFromInline let engine: Engine<State, Action>
  @usableFromInline let run: Run

  @inlinable
  init(engine: Engine<State, Action>, run: Run) {
    self.engine = engine
    self.run = run
  }

  /// The store's executor, which all its handles share.
  @inlinable public nonisolated var unownedExecutor: UnownedSerialExecutor { engine.runtime.executor }

  /// The whole state.
  @inlinable public var state: State {
    @inline(__always) get { engine.readState(by: run) }
    @inline(__always) set { engine.assignState(newValue, by: .handle(run)) }
    @inline(__always) _modify {
      let state: UnsafeMutablePointer<State> = engine.beginChange(by: .handle(run))
      defer { engine.runtime.endWrite() }
      yield &state.pointee
    }
  }

  /// A field of the state, changed in place.
  @inlinable public subscript<Value>(dynamicMember keyPath: WritableKeyPath<State, Value> & Sendable) -> Value {
    @inline(__always) get { engine.read(keyPath, by: run) }
    @inline(__always) set { engine.assign(newValue, to: keyPath, by: .handle(run)) }
    @inline(__always) _modify {
      let state: UnsafeMutablePointer<State> = engine.beginChange(keyPath, by: .handle(run))
      defer { engine.runtime.endWrite() }
      yield &state.pointee[keyPath: keyPath]
    }
  }

  /// A read-only field of the state.
  @inlinable public subscript<Value>(dynamicMember keyPath: KeyPath<State, Value> & Sendable) -> Value {
    @inline(__always) get { engine.read(keyPath, by: run) }
  }

  /// A field named by a key path in a variable, or one whose name the store's own members hide: `store[\.clock]`.
  @inlinable public subscript<Value>(keyPath: WritableKeyPath<State, Value>) -> Value {
    @inline(__always) get { engine.read(keyPath, by: run) }
    @inline(__always) set { engine.assign(newValue, to: keyPath, by: .handle(run)) }
    @inline(__always) _modify {
      let state: UnsafeMutablePointer<State> = engine.beginChange(keyPath, by: .handle(run))
      defer { engine.runtime.endWrite() }
      yield &state.pointee[keyPath: keyPath]
    }
  }

  /// A read-only field named by a key path.
  @inlinable public subscript<Value>(keyPath: KeyPath<State, Value>) -> Value {
    @inline(__always) get { engine.read(keyPath, by: run) }
  }

  /// Changes many fields with one notification. Inside `change`, use its argument, not the store.
  ///
  /// - Complexity: Observed fields are kept for comparison, so changing an observed collection here copies it once.
  ///   `store.items.append(item)` does not.
  @inlinable @discardableResult
  public func update<Result>(_ change: (inout State) throws -> Result) rethrows -> Result {
    try engine.changeState(by: .handle(run), change)
  }

  /// Changes the state from any thread, such as a delegate's.
  ///
  /// Posts apply in order, before anything that the poster resumes afterwards, and by the time the action ends. They
  /// are fenced like any other write.
  public nonisolated func post(_ change: @escaping @Sendable (inout State) -> Void) {
    let remote: Run.Remote = run.remote
    remote.posts.withLock {
      $0.append(Agenda.Work { [engine, run] in engine.changeState(by: .handle(run), change) })
    }
    engine.runtime.post { remote.posts.withLock { $0.popFirst() }?.run() }
  }

  /// Runs `cleanUp` once, when the handler ends or is called off, whichever is first.
  ///
  /// Clean-ups run newest first, and before a successor starts. Unlike a `defer`, one writes the real state.
  public func finally(_ cleanUp: @escaping (inout State) -> Void) {
    add(cleanUp, isForCancelOnly: false)
  }

  /// Like ``finally(_:)``, but only if the store calls the action off.
  public func onCancel(_ cleanUp: @escaping (inout State) -> Void) {
    add(cleanUp, isForCancelOnly: true)
  }

  /// The store's clock. Sleep on it, so that tests can run in virtual time.
  public nonisolated var clock: StoreClock {
    StoreClock(timekeeper: engine.runtime.timekeeper, interruption: run.borrowsTask ? run.remote.interruption : nil)
  }

  /// The state's fields as flows.
  public nonisolated var publisher: StatePublisher<State> { StatePublisher(engine, hook: (run as? HookRun)?.hook) }

  private func add(_ cleanUp: @escaping (inout State) -> Void, isForCancelOnly: Bool) {
    guard run.phase == .running, run.extras?.privateCopy == nil else {
      // Too late to reach the state, but it may have something else to undo.
      if engine.isFenced(run) && run.isRevoked { engine.runtime.outsideWrites { self.update(cleanUp) } }
      return
    }
    run.madeExtras.cleanUps.append(
      Run.CleanUp(isForCancelOnly: isForCancelOnly) { [engine, unowned run] in
        engine.changeState(by: .cleanUp(run), cleanUp)
      })
  }
}

extension MutatingStore: RuntimeBound {
  nonisolated var runtime: Runtime { engine.runtime }
}
