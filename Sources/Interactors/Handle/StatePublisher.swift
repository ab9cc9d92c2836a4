import CueEngine
import CueHooks
import CueObservation
import CueSupport

/// A store's fields as flows: `store.publisher.draft` gives each later change of `draft`.
///
/// A consumer that falls behind gets the latest 1,024 changes. The flows finish when the store goes, and do not keep
/// it alive.
@dynamicMemberLookup
public struct StatePublisher<State: Sendable>: Sendable {
  private let source: WeakEngine
  private let hook: HookRecord?
  private var startsWithCurrent: Bool = false

  package init(_ engine: Engine) {
    self.init(engine, hook: nil)
  }

  init(_ engine: Engine, hook: HookRecord?) {
    source = WeakEngine(engine)
    self.hook = hook
  }

  /// The same flows, each starting with the value that the field has when it is subscribed to.
  public var withCurrent: StatePublisher {
    var publisher: StatePublisher = self
    publisher.startsWithCurrent = true
    return publisher
  }

  /// The changes of the whole state.
  public var state: Flow<State, Never> { self[\.self] }

  /// The changes of a field.
  public subscript<Value: Sendable>(dynamicMember keyPath: KeyPath<State, Value> & Sendable) -> Flow<Value, Never> {
    self[keyPath]
  }

  /// The changes of a nested field, a key path held in a variable, or a field whose name this type hides.
  public subscript<Value: Sendable>(keyPath: KeyPath<State, Value>) -> Flow<Value, Never> {
    // The key path is hashed on the subscriber's thread, and applied only on the store's executor.
    let path: Confined<KeyPath<State, Value>> = Confined(keyPath)
    return Flow { [source, startsWithCurrent, weak hook] sink in
      let origin: ObserverOrigin = ObserverOrigin(
        surround: hook?.feedbackCounter, describe: { "a subscriber to \(path.value)" })
      guard let engine = source.engine else { return sink.finish(nil) }
      engine.subscribe(sink, to: path.value, startingWithCurrent: startsWithCurrent, origin: origin)
    }
  }
}
