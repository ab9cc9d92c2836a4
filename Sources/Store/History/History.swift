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
/// off first, so that it cannot write again; all other actions and hooks go on. A new change drops the steps ahead, and
/// a `reset` that reaches the part drops them all.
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

  /// Ends when this is released, or its store closes.
  let lifetime: Lifetime = Lifetime()
  var undoManagerLink: UndoManagerLink<Value>?

  private let registrar: ObservationRegistrar = ObservationRegistrar()
  private let layout: ValueLayout = .of(Value.self)
  private let assign: (Value, Engine, FieldWrite.Kind, Accessor) -> Void
  /// `nil` once the store has closed. A weak reference would slow every action of the store.
  private var engine: Engine?
  private var stack: UndoStack<Value>
  private var grouping: StepGrouping
  private var lastStroke: StepGrouping.Stroke = StepGrouping.Stroke()
  private var ignoredCauses: [@MainActor (StoreEvent.Author) -> Bool] = []
  /// Each copies one ignored part from its first argument to its second.
  private var ignoredParts: [(Value, inout Value) -> Void] = []
  /// What the store holds while an undone step's actions are called off, when the stack is a step behind it already.
  private var valueDuringCallOff: Value?
  /// Set until the observers of an undo or a redo have been called.
  private var isMoving: Bool = false

  /// Starts recording a part of the state; `\.self` is all of it. It keeps the last `limit` steps, and at least one.
  public init<State, Action>(
    of keyPath: WritableKeyPath<State, Value>, in store: Store<State, Action>, limit: Int = 100,
    by granularity: Granularity = .action
  ) {
    engine = store.engine
    assign = { value, engine, kind, accessor in engine.update(keyPath, kind: kind, by: accessor) { $0 = value } }
    stack = UndoStack(store.engine.read(keyPath, by: nil), limit: limit)
    grouping = StepGrouping(joinsWritesOfOneRun: granularity == .action)
    store.engine.follow(keyPath, during: lifetime) { [weak self] event in
      switch event {
      case .start(let value): self?.start(from: value)
      case .write(let value, let origin): self?.record(value, from: origin)
      case .end: self?.end()
      }
    }
  }

  deinit {
    lifetime.end()
  }

  /// The values, oldest first.
  /// - Complexity: O(*n*) in the number of steps.
  public var entries: [Entry] { observedStack.entries.map(Entry.init) }

  /// The index in ``entries`` of the current value.
  public var position: Int { observedStack.undoCount }

  /// Whether there is a step to go back over, and a store to do it in.
  public var canUndo: Bool { position > 0 && engine != nil }

  /// Whether there is a step to go forward over, and a store to do it in.
  public var canRedo: Bool { observedStack.redoCount > 0 && engine != nil }

  /// Goes back one step, if there is one.
  ///
  /// If ignored changes mean that this could lose or double a row, it changes nothing, and forgets all steps back.
  public func undo() {
    move { [self] engine in
      let current: Value = stack.present
      guard let step = stack.undo(isSame: isSame) else { return nil }
      valueDuringCallOff = .some(current)
      engine.callOffActions(ids: step.actions)
      // It is gone if one of the clean-ups has reset the store.
      return valueDuringCallOff.take() == nil ? nil : step
    }
  }

  /// Goes forward one step, if there is one.
  ///
  /// If ignored changes mean that this could lose or double a row, it changes nothing, and forgets all steps ahead.
  public func redo() {
    move { [self] _ in
      guard let step = stack.redo(isSame: isSame) else { return nil }
      undoManagerLink?.noteStep()
      return step
    }
  }

  /// Forgets every step, and leaves the state as it is.
  public func clear() {
    forgetSteps(keeping: stack.present)
  }

  /// From now on, makes one step of a run of writes through a binding to one field.
  ///
  /// ```swift
  /// edits.groupTyping(untilPauseOf: .seconds(1)) { $0.action is EditorAction }
  /// ```
  ///
  /// - Parameters:
  ///   - pause: The time without a change, on the store's clock, that ends the step. So does another writer's change.
  ///   - isTyping: Which actions and hooks type too. Those of one enum case count as one writer. It must not write.
  public func groupTyping(
    untilPauseOf pause: Duration = .seconds(1),
    including isTyping: @escaping @MainActor (StoreEvent.Author) -> Bool = { _ in false }
  ) {
    grouping.typing = StepGrouping.Typing(pause: pause, includes: isTyping)
  }

  /// From now on, makes no step of what some writers change, such as a sync with a server. `isIgnored` must not write.
  ///
  /// Undo and redo keep such a change, unless it lies in a field that their step changed too, or in a row that they
  /// remove or move.
  public func ignoreChanges(by isIgnored: @escaping @MainActor (StoreEvent.Author) -> Bool) {
    ignoredCauses.append(isIgnored)
  }

  /// From now on, makes no step of a change to nothing but ignored parts, such as a selection.
  ///
  /// Undo and redo keep such a change, unless their step changed that part along with others.
  public func ignoreChanges<Part>(to part: WritableKeyPath<Value, Part>) {
    ignoredParts.append { $1[keyPath: part] = $0[keyPath: part] }
  }

  private var observedStack: UndoStack<Value> {
    registrar.access(self, keyPath: \.position)
    return stack
  }

  /// This history, as the author of its own writes.
  private var ownWrite: StoreWrite { .history(ObjectIdentifier(lifetime)) }

  /// Compares all but the ignored parts, and the loads in flight.
  private var isSame: UndoStack<Value>.Equivalence {
    { [layout, ignoredParts] first, second in
      var second: Value = second
      for copyPart in ignoredParts { copyPart(first, &second) }
      return layout.likeness(of: first, to: second) <= .differentPlaceholders
    }
  }

  /// Assigns the stack's new value if `takeStep` returns a step. No observer comes between the two.
  private func move(_ takeStep: @escaping (Engine) -> UndoStack<Value>.Step?) {
    guard let engine, engine.acceptsBindings else { return }
    engine.outsideWrites { [self] in
      guard !engine.isClosed, valueDuringCallOff == nil else { return }
      let wasMoving: Bool = exchange(&isMoving, with: true)
      defer { isMoving = wasMoving }
      engine.withObserversDeferred {
        let sweep: TicketSweep = TicketSweep(replacing: stack.present)
        if let step = takeStep(engine) {
          // The step may be from the middle of a load that has ended since.
          if let swept = sweep.swept(stack.present, layout) { stack.leaveOut(changeTo: swept) }
          assign(stack.present, engine, step.assignsChild ? .replacing : .inPlace, .store(ownWrite))
        }
        notify()
      }
    }
  }

  private func start(from value: Value) {
    valueDuringCallOff = nil
    forgetSteps(keeping: value)
  }

  private func forgetSteps(keeping value: Value) {
    stack.reset(to: value)
    undoManagerLink?.noteClearing()
    notify()
  }

  private func end() {
    lifetime.end()
    engine.take()?.notify { self.publish() }
  }

  private func record(_ value: Value, from origin: WriteOrigin) {
    if let previous = valueDuringCallOff { return keepIgnoredChanges(from: previous, to: value, by: origin.author) }
    guard !origin.reusesID else { return start(from: value) }
    guard !layout.haveSameBytes(of: stack.present, value) else { return }
    if origin.storeWrite == ownWrite || (isMoving && origin.author.role == .binding) {
      // A setter, a shared field or an observer may have made something else of the value.
      stack.leaveOut(changeTo: value)
    } else if origin.storeWrite != .reset {
      recordChange(to: value, from: origin)
    } else if layout.likeness(of: stack.present, to: value) != .identical {
      start(from: value)
    }
    notify()
  }

  /// The undo overwrites what its clean-ups write, but for what is left out of the history, such as a spinner.
  private func keepIgnoredChanges(from previous: Value, to value: Value, by author: StoreEvent.Author) {
    var kept: Value = ignoredCauses.contains { $0(author) } ? value : previous
    for copyPart in ignoredParts { copyPart(value, &kept) }
    stack.leaveOut(changeTo: Rebase().value(from: previous, to: kept, onto: stack.present, layout))
    valueDuringCallOff = .some(value)
  }

  /// Each way through asks at most once whether the value has changed, as that can cost as much as the write did.
  private func recordChange(to value: Value, from origin: WriteOrigin) {
    let author: StoreEvent.Author = origin.author
    let isIgnored: Bool = ignoredCauses.contains { $0(author) }
    let stroke: StepGrouping.Stroke = grouping.stroke(
      by: author, to: origin.boundField, at: engine?.timekeeper.elapsed ?? .zero)
    if !isIgnored && stack.hasOpenStep && grouping.joins(stroke, to: lastStroke) {
      stack.extendStep(to: value, by: author, isSame: isSame)
      if origin.assignsChild { stack.noteAssignmentOfChild() }
      lastStroke = stroke
    } else if isSame(stack.present, value) {
      stack.leaveOut(changeTo: value)
    } else if isIgnored {
      stack.closeStep()
      stack.leaveOut(changeTo: value)
    } else {
      stack.openStep(to: value, by: author)
      if origin.assignsChild { stack.noteAssignmentOfChild() }
      if !stroke.canBeContinued { stack.closeStep() }
      lastStroke = stroke
      undoManagerLink?.noteStep()
    }
  }

  /// Tells views and the undo manager, in order with the store's observers and never inside a commit.
  private func notify() {
    if let engine { engine.notify { self.publish() } } else { publish() }
  }

  private func publish() {
    registrar.withMutation(of: self, keyPath: \.position) {}
    undoManagerLink?.update()
  }
}
