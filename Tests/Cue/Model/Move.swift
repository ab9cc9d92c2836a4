/// One step of a random program.
enum Move: Sendable {
  case dispatch(Script)
  /// Opens the gate of one of the handlers that wait, counted round from the oldest.
  case openGate(Int)
  case cancel(id: String, inChild: Bool)
  /// Cancels the task of the action that was dispatched this many before the last, if it has one.
  case cancelTask(age: Int)
  case cancelAll, reset, showChild, hideChild
  /// A binding's write. A store without bindings has an action make it.
  case bind(World.Edit)
  /// Sends the hook an edit to make.
  case send(World.Edit)
  case stopHook, startHook
  case addObserver(World.Field)
  case removeOldestObserver
  /// A view reads the field, and reads it again whenever it is told. A store off the main actor has none.
  case addView(World.Field)
  case removeOldestView
  /// Replaces the observer that writes `count + 10` to `echo`.
  case setEcho(Echo?)

  enum Echo {
    case byBinding, byAction
  }
}

extension Move {
  /// An action. It ignores its cancellation and writes regardless, so only the fence keeps it out.
  struct Script: Sendable {
    var isForChild: Bool
    var id: String?
    var rule: Rule
    var caller: Caller
    var before: [Statement]
    var wait: Wait?
    var after: [Statement]
  }

  enum Rule {
    case latest, queue, two, drop, join

    var limit: Int { self == .two ? 2 : 1 }
  }

  enum Caller {
    case starts
    /// A task outside the store awaits it.
    case awaits
    /// Another action awaits it, and stands for it when a task is cancelled.
    case awaitsInHandler
  }

  enum Statement: Sendable {
    case edit(World.Edit)
    case update([World.Edit])
    /// The edit, made in place on `store.state`.
    case editState(World.Edit)
    /// The root emits its `total`. The child emits -1, which its parent passes on.
    case emit
  }

  enum Wait: Sendable {
    case gate
    /// `store.draft?.text = await gate()`, or the like.
    case chain(World.Spot, World.Note.Part, Int)
  }
}

extension Move {
  /// The moves that do a little less than this one, for shrinking.
  var simplifications: [Move] {
    guard case .dispatch(let script) = self else { return [] }
    var simpler: [Move] = []
    func offer(_ change: (inout Script) -> Void) {
      var changed: Script = script
      change(&changed)
      simpler.append(.dispatch(changed))
    }
    for index in script.before.indices { offer { $0.before.remove(at: index) } }
    for index in script.after.indices { offer { $0.after.remove(at: index) } }
    if script.wait != nil { offer { $0.wait = nil } }
    if case .chain = script.wait { offer { $0.wait = .gate } }
    if script.id != nil { offer { $0.id = nil } }
    if script.caller != .starts { offer { $0.caller = .starts } }
    return simpler
  }
}
