import CueEngine
import CueInteractors
import CueObservation
import CueSupport

extension Store {
  /// The current state, then everything that happens in this store's whole tree, for a logger or for analytics.
  ///
  /// A consumer that falls behind gets the latest 1,024 events; `buffer` sets another bound. While anyone listens, each
  /// write keeps a copy of the state from before it.
  public nonisolated var storeEvents: Flow<StoreEvent, Never> { engine.storeEvents }

  /// The actions and hooks that are in flight here and in the children.
  public var workInFlight: WorkInFlight { engine.workInFlight }

  /// Logs this store's tree until the token goes, to `sink` or else to ``DebugStore/print``.
  public func enableLogging(
    _ filter: LogFilter = LogFilter(), to sink: (@MainActor (String) -> Void)? = nil
  ) -> SubscriptionToken {
    let lifetime: Lifetime = Lifetime()
    DebugStore.log(engine, of: State.self, during: lifetime, filter: filter, to: sink.map { sink in { sink($0) } })
    return SubscriptionToken(lifetime)
  }
}

extension BackgroundStore {
  /// The current state, then everything that happens in this store's tree. See ``Store/storeEvents``.
  public var storeEvents: Flow<StoreEvent, Never> { engine.storeEvents }

  /// The actions and hooks that are in flight here and in the children.
  public var workInFlight: WorkInFlight {
    get async { await ask { $0.workInFlight } }
  }

  /// Logs this store's tree until the token goes, to `sink` or else to ``DebugStore/print``.
  public func enableLogging(
    _ filter: LogFilter = LogFilter(), to sink: (@Sendable (String) -> Void)? = nil
  ) -> SubscriptionToken {
    let lifetime: Lifetime = Lifetime()
    tell { DebugStore.log($0, of: State.self, during: lifetime, filter: filter, to: sink) }
    return SubscriptionToken(lifetime)
  }
}

extension Engine {
  fileprivate var storeEvents: Flow<StoreEvent, Never> {
    Flow { [source = WeakEngine(self)] sink in
      guard let engine = source.engine else { return sink.finish(nil) }
      engine.post {
        let listening: Lifetime = sink.lifetime.makeChild()
        let events: Broadcast<StoreEvent> = Broadcast(buffering: .state) { _ in }
        events.flow.subscribe(sink)
        listening.onEnd { events.finish() }
        engine.listen(during: listening) { events.send($0) }
      }
    }
  }
}
