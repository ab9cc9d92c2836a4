/// A keyed piece of work that a ready-made interactor runs for an action, with a handle and a fence of its own.
///
/// It lets such an interactor queue and cancel work without asking anything of the user's action type.
struct Errand<State: Sendable, Action: Sendable>: CancellableAction, CustomReflectable {
  let name: String
  let cancelIdentifier: Int?
  let concurrencyPolicy: ConcurrencyPolicy
  let body: @Sendable (isolated MutatingStore<State, Action>) async throws -> Void

  var customMirror: Mirror { Mirror(self, unlabeledChildren: [name], displayStyle: .struct) }
}

/// One store's errands.
final class Errands<State: Sendable, Action: Sendable> {
  let slots: SlotTable<Errand<State, Action>>? = .make()
  /// Lets the interactor's own observer tell its writes from a binding's or a parent's.
  var isInteractorWriting: Bool = false
}

extension Engine {
  final var errands: Errands<State, Action> {
    let errands: Errands<State, Action> = madeExtras.errands as? Errands<State, Action> ?? Errands()
    madeExtras.errands = errands
    return errands
  }
}

extension MutatingStore {
  /// How many errands this run is, or is awaited by.
  var errandDepth: Int { sequence(first: run) { $0.extras?.awaiter }.count { $0.isErrand } }

  /// Starts an errand, which is called off with this run.
  func begin(_ errand: Errand<State, Action>) -> Run {
    let inner: Run = ActionRun(errand, runtime: runtime, site: run.site)
    inner.isErrand = true
    inner.noteCallersCancellation()
    engine.submit(inner, from: run, isAwaited: true)
    return inner
  }

  func cancelErrand(id: Int) {
    guard !engine.isFenced(run), let slot = engine.errands.slots?.slot(for: id) else { return }
    runtime.callOff(slot.runs, reason: .conditionEnded)
  }
}
