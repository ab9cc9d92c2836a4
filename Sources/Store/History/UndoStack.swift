import CueEngine
import CueSupport

/// The steps of a ``History``. It knows no store: it is told what has happened, and returns what to assign.
///
/// A step keeps the values on both sides of it. Changes that were left out lie between one step's `after` and the next
/// one's `before`, and are carried over when a step is undone or redone.
struct UndoStack<Value> {
  struct Step {
    var before: Value
    var after: Value
    var cause: StoreEvent.Author
    /// The ids of the actions that wrote it.
    var actions: Set<Int> = []
    /// Whether it assigned a child's state. Undoing it must then replace that child too, or its work would go on.
    var assignsChild: Bool = false
    /// What left-out changes have brought in between this step and the next one towards the present.
    var newcomers: Newcomers = Newcomers()
  }

  /// Whether going from one value to the other is no step.
  typealias Equivalence = (Value, Value) -> Bool

  /// What the store holds.
  private(set) var present: Value
  private let limit: Int
  private let layout: ValueLayout = .of(Value.self)
  private var past: Queue<Step> = Queue()
  /// The latest step, while more writes may join it. It may yet come to nothing, so the steps that it displaces, those
  /// ahead and the one over the limit, are only hidden until it is closed.
  private var open: Step?
  /// The next to redo is last.
  private var future: [Step] = []
  /// The cause of the oldest entry, once the steps before it have been dropped.
  private var firstCause: StoreEvent.Author?

  init(_ value: Value, limit: Int) {
    present = value
    self.limit = max(1, limit)
  }

  var undoCount: Int { min(past.count + (open == nil ? 0 : 1), limit) }
  var redoCount: Int { open == nil ? future.count : 0 }
  var hasOpenStep: Bool { open != nil }

  /// Oldest first, with the present at `undoCount`.
  var entries: [(value: Value, cause: StoreEvent.Author?)] {
    let done: [Step] = past.elements + (open.map { [$0] } ?? [])
    let values: [Value] = done.map(\.before) + [present]
    let causes: [StoreEvent.Author?] = [firstCause] + done.map(\.cause)
    return zip(values, causes).suffix(undoCount + 1) + future.suffix(redoCount).reversed().map { ($0.after, $0.cause) }
  }

  mutating func openStep(to value: Value, by cause: StoreEvent.Author) {
    closeStep()
    open = Step(before: present, after: present, cause: cause)
    advanceOpenStep(to: value, by: cause)
  }

  /// Adds a write to the open step, and drops the step if that takes it back to where it began.
  mutating func extendStep(to value: Value, by cause: StoreEvent.Author, isSame: Equivalence) {
    guard var step = open.take() else { return assertionFailure("Only an open step is extended.") }
    let before: Value = rebase(step, from: step.after, to: step.before) ?? present
    noteInNextUndo(step.newcomers, from: step.before, to: before)
    (step.before, step.newcomers) = (before, Newcomers())
    open = step
    advanceOpenStep(to: value, by: cause)
    if isSame(before, value) { open = nil }
  }

  /// Takes in a change that is no step.
  mutating func leaveOut(changeTo value: Value) {
    let old: Value = exchange(&present, with: value)
    noteInNextUndo(from: old, to: value)
    noteInNextRedo(from: old, to: value)
  }

  mutating func noteAssignmentOfChild() {
    open?.assignsChild = true
  }

  mutating func closeStep() {
    guard let step = open.take() else { return }
    future = []
    past.append(step)
    if past.count > limit { firstCause = past.popFirst()?.cause }
  }

  /// Goes back to a new `present`, and returns the step. Those that left-out changes have made empty are dropped.
  ///
  /// One that might lose a row is dropped with all beyond it, which count on its being undone.
  mutating func undo(isSame: Equivalence) -> Step? {
    closeStep()
    while var step = past.popLast() {
      guard let value = rebase(step, from: step.after, to: step.before) else {
        (past, firstCause) = (Queue(), step.cause)
        break
      }
      noteInNextUndo(exchange(&step.newcomers, with: Newcomers()), from: step.before, to: value)
      guard !isSame(present, value) else { continue }
      (step.before, step.after, present) = (value, present, value)
      future.append(step)
      return step
    }
    return nil
  }

  /// The same, forward.
  mutating func redo(isSame: Equivalence) -> Step? {
    while redoCount > 0, var step = future.popLast() {
      guard let value = rebase(step, from: step.before, to: step.after) else {
        future = []
        break
      }
      noteInNextRedo(exchange(&step.newcomers, with: Newcomers()), from: step.after, to: value)
      guard !isSame(present, value) else { continue }
      (step.before, step.after, present) = (present, value, value)
      past.append(step)
      return step
    }
    return nil
  }

  mutating func reset(to value: Value) {
    self = UndoStack(value, limit: limit)
  }

  private mutating func advanceOpenStep(to value: Value, by cause: StoreEvent.Author) {
    present = value
    open?.after = value
    open?.cause = cause
    if cause.id != 0 { open?.actions.insert(cause.id) }
  }

  /// What `present` becomes by a step, taken from `start` to `end`; `nil` if that might lose a row.
  private func rebase(_ step: Step, from start: Value, to end: Value) -> Value? {
    guard layout.likeness(of: start, to: present) != .identical else { return .some(end) }
    let value: Value = Rebase(sparing: step.newcomers).value(from: start, to: end, onto: present, layout)
    let isSafe: Bool =
      layout.likeness(of: present, to: value) == .identical
      || !RowChange(from: present, to: value).mayLoseRow(of: RowChange(from: start, to: end), sparing: step.newcomers)
    return isSafe ? .some(value) : nil
  }

  /// Tells the next step to undo of some newcomers, and of those that a change has brought.
  private mutating func noteInNextUndo(_ newcomers: Newcomers = Newcomers(), from old: Value, to new: Value) {
    let isOpen: Bool = hasOpenStep
    guard var step = open.take() ?? past.popLast() else { return }
    step.newcomers.formUnion(newcomers)
    step.newcomers.note(from: old, to: new, layout)
    if isOpen { open = step } else { past.append(step) }
  }

  /// The same for the next step to redo.
  private mutating func noteInNextRedo(_ newcomers: Newcomers = Newcomers(), from old: Value, to new: Value) {
    guard let next = future.indices.last else { return }
    future[next].newcomers.formUnion(newcomers)
    future[next].newcomers.note(from: old, to: new, layout)
  }
}
