import CueEngine

/// A keyed piece of work that a ready-made interactor runs for an action, with a handle and a fence of its own.
///
/// It lets such an interactor queue and cancel work without asking anything of the user's action type.
struct KeyedEffect<State: Sendable, Action: Sendable>: CancellableAction, CustomReflectable {
  let name: String
  let cancelIdentifier: Int?
  let concurrencyPolicy: ConcurrencyPolicy
  let body: @Sendable (isolated MutatingStore<State, Action>) async throws -> Void

  var customMirror: Mirror { Mirror(self, unlabeledChildren: [name], displayStyle: .struct) }
}

extension MutatingStore {
  /// How many effects this run is, or is awaited by.
  var effectDepth: Int { sequence(first: token, next: \.awaiter).count { $0.kind == .effect } }

  /// Starts an effect, which is called off with this run.
  func begin(_ effect: KeyedEffect<State, Action>) -> RunToken {
    let run: RunToken = engine.makeRun(effect, kind: .effect, site: token.site)
    engine.submit(run, from: token, isAwaited: true)
    return run
  }

  func cancelEffect(id: Int) {
    if engine.allows(nil, by: token) { engine.callOff(engine.effects(id: id), reason: .conditionEnded) }
  }

  func runEffect() async {
    var outcome: ActionOutcome = .finished
    do { try await token.payload(as: KeyedEffect<State, Action>.self).body(self) } catch {
      outcome = ActionOutcome(error)
    }
    engine.finish(token, outcome: outcome)
  }
}
