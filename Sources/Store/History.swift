import CueEngine
import CueObservation
import CueSupport
import Observation

/// The recent values of a store's state, or of a part of it, with their causes: for undo, and for stepping through a bug.
///
/// ```swift
/// let edits = History(of: \.document, in: store)
/// edits.undo()
/// ```
///
/// Moving assigns the part and nothing else. An action that wrote the step being undone and is still running is called
/// off first, so that it cannot write again; all other actions and hooks go on. A new change drops the steps ahead.
@MainActor
public final class History<Value: Sendable>: Observable {
  /// A value, and what brought it about.
  public struct Entry: Sendable {
    /// The value after the step.
    public var value: Value
    /// Who wrote it; `nil` for the value that the history began with.
    public let cause: StoreEvent.Author?
  }

  /// What counts as one step.
  public enum Granularity: Sendable {
    /// An action's consecutive writes, one firing of a hook, or one binding's write.
    case action
    /// Each write.
    case write
  }

  private let registrar: ObservationRegistrar = ObservationRegistrar()
  private let lifetime: Lifetime = Lifetime()
  private let limit: Int
  private let granularity: Granularity
  private let restore: (Value, _ callingOff: Int?) -> Void
  private let isSame: Sameness<Value> = Sameness()
  private var recorded: [Entry]
  private var current: Int = 0
  private var lastWriter: StoreEvent.Author?
  private var isLastWriteRecorded: Bool = false
  private var isMoving: Bool = false

  /// Starts recording a part of the state; `\.self` is all of it. It keeps at most `limit` steps.
  public init<State, Action>(
    of keyPath: WritableKeyPath<State, Value>, in store: Store<State, Action>, limit: Int = 100,
    by granularity: Granularity = .action
  ) {
    self.limit = max(1, limit)
    self.granularity = granularity
    recorded = [Entry(value: store.engine.read(keyPath, by: nil), cause: nil)]
    restore = { [source = WeakEngine(store.engine), identity = ObjectIdentifier(lifetime)] value, action in
      guard let engine = source.engine, engine.acceptsBindings else { return }
      if let action { engine.callOffAction(id: action) }
      engine.update(keyPath, by: .store(.history(identity))) { $0 = value }
    }
    store.engine.listen(during: lifetime.makeChild()) { [weak self] in
      // A shared field's writes belong to the step that caused them.
      guard let self, $0.kind == .write, $0.author.storeWrite != .sharing else { return }
      (lastWriter, isLastWriteRecorded) = ($0.author, false)
    }
    store.engine.observe(
      keyPath, startingWithCurrent: false, during: lifetime.makeChild(), origin: ObserverOrigin { "a history" }
    ) {
      [weak self] in self?.record($0)
    }
  }

  deinit {
    lifetime.end()
  }

  /// The values, oldest first.
  public var entries: [Entry] {
    registrar.access(self, keyPath: \.position)
    return recorded
  }

  /// The index in ``entries`` of the current value.
  public var position: Int {
    registrar.access(self, keyPath: \.position)
    return current
  }

  /// Whether there is a step to go back over.
  public var canUndo: Bool { position > 0 }

  /// Whether there is a step to go forward over.
  public var canRedo: Bool { position < recorded.count - 1 }

  /// Goes back one step, if there is one.
  public func undo() {
    if canUndo { move(to: current - 1, callingOff: recorded[current].cause?.id) }
  }

  /// Goes forward one step, if there is one.
  public func redo() {
    if canRedo { move(to: current + 1, callingOff: nil) }
  }

  private func move(to index: Int, callingOff action: Int?) {
    registrar.withMutation(of: self, keyPath: \.position) { current = index }
    isMoving = true
    restore(recorded[index].value, action)
    isMoving = false
  }

  private func record(_ value: Value) {
    guard !isMoving, lastWriter?.storeWrite != .history(ObjectIdentifier(lifetime)),
      !isSame(value, recorded[current].value)
    else {
      return
    }
    let continuesStep: Bool =
      exchange(&isLastWriteRecorded, with: true)
      || (granularity == .action && lastWriter?.id != 0 && lastWriter?.id == recorded[current].cause?.id)
    registrar.withMutation(of: self, keyPath: \.position) {
      recorded.removeSubrange((continuesStep && current > 0 ? current : current + 1)...)
      recorded.append(Entry(value: value, cause: lastWriter))
      if recorded.count > limit + 1 { recorded.removeFirst() }
      current = recorded.count - 1
    }
  }
}
