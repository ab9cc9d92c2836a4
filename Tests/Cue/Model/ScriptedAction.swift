import Cue
import CueSupport

/// One dispatch of a script: its handler, and the means to steer and follow it from any thread.
final class ScriptedAction: Sendable {
  let number: Int
  let script: Move.Script
  /// The task that started it, or the task of the action that awaits it.
  let task: Promise<ActionTask> = Promise()
  /// What an awaited dispatch returned.
  let returned: Promise<ActionOutcome> = Promise()
  /// Set as the last thing that the handler does.
  let handlerEnded: Promise<Bool> = Promise()
  private let gate: Promise<Bool> = Promise()
  private let ledger: Ledger

  init(_ script: Move.Script, number: Int, ledger: Ledger) {
    self.script = script
    self.number = number
    self.ledger = ledger
  }

  func openGate() {
    gate.resolve(true)
  }

  var job: Job<World> {
    Job(id: script.id, policy: policy) { [self] store in
      store.log.append(.start(number))
      store.finally { $0.log.append(.finally(self.number)) }
      store.onCancel { $0.log.append(.onCancel(self.number)) }
      run(script.before, on: store)
      switch script.wait {
      case nil: break
      case .gate: _ = await load(0)
      case .chain(let spot, .text, let value): await loadText(World.Note.text(value), into: spot, of: store)
      case .chain(let spot, .stars, let value): await loadStars(value, into: spot, of: store)
      }
      run(script.after, on: store)
      store.log.append(.end(number))
      handlerEnded.resolve(true)
    }
  }

  var childJob: Job<World.Pane> {
    Job(id: script.id, policy: policy) { [self] store in
      store.log.append(.start(number))
      store.finally { $0.log.append(.finally(self.number)) }
      store.onCancel { $0.log.append(.onCancel(self.number)) }
      run(script.before, onChild: store)
      switch script.wait {
      case nil: break
      case .gate: _ = await load(0)
      case .chain(_, .text, let value): store.draft?.text = await load(World.Note.text(value))
      case .chain(_, .stars, let value): store.draft?.stars = await load(value)
      }
      run(script.after, onChild: store)
      store.log.append(.end(number))
      handlerEnded.resolve(true)
    }
  }

  private var policy: ConcurrencyPolicy {
    switch script.rule {
    case .latest: .latest
    case .queue: .queue
    case .two: .limit(2)
    case .drop: .drop
    case .join: .join
    }
  }

  /// Returns `value` once the gate is open, cancelled or not.
  private func load<Value: Sendable>(_ value: Value, isolation: isolated (any Actor)? = #isolation) async -> Value {
    ledger.write { $0.waiting.append(number) }
    _ = await gate.value()
    ledger.write { $0.step.foundCancelled = Task.isCancelled }
    return value
  }

  private func loadText(_ text: String, into spot: World.Spot, of store: isolated Job<World>.Handle) async {
    switch spot.place {
    case .draft: store.draft?.text = await load(text)
    case .rows: store.rows[id: spot.key]?.text = await load(text)
    case .notes: store.notes[spot.key]?.text = await load(text)
    case .shelfDraft: store.shelf.draft?.text = await load(text)
    case .shelfRows: store.shelf.rows[id: spot.key]?.text = await load(text)
    case .shelfNotes: store.shelf.notes[spot.key]?.text = await load(text)
    case .childDraft: store.child?.draft?.text = await load(text)
    }
  }

  private func loadStars(_ stars: Int, into spot: World.Spot, of store: isolated Job<World>.Handle) async {
    switch spot.place {
    case .draft: store.draft?.stars = await load(stars)
    case .rows: store.rows[id: spot.key]?.stars = await load(stars)
    case .notes: store.notes[spot.key]?.stars = await load(stars)
    case .shelfDraft: store.shelf.draft?.stars = await load(stars)
    case .shelfRows: store.shelf.rows[id: spot.key]?.stars = await load(stars)
    case .shelfNotes: store.shelf.notes[spot.key]?.stars = await load(stars)
    case .childDraft: store.child?.draft?.stars = await load(stars)
    }
  }

  private func run(_ statements: [Move.Statement], on store: isolated Job<World>.Handle) {
    for statement in statements {
      switch statement {
      case .edit(let edit): edit.write(through: store)
      case .update(let edits): store.update { for edit in edits { $0.apply(edit) } }
      case .editState(let edit): store.state.apply(edit)
      case .emit: store.emit(store.total)
      }
    }
  }

  private func run(_ statements: [Move.Statement], onChild store: isolated Job<World.Pane>.Handle) {
    for statement in statements {
      switch statement {
      case .edit(let edit): edit.write(throughChild: store)
      case .update(let edits): store.update { for edit in edits { $0.apply(edit) } }
      case .editState(let edit): store.state.apply(edit)
      case .emit: store.emit(-1)
      }
    }
  }
}
