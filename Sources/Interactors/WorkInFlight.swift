import CueEngine
import CueHooks
import CueSupport

/// What a store and its children are doing at one moment.
public struct WorkInFlight: Sendable, CustomStringConvertible {
  /// An action that has been dispatched and has not ended.
  public struct Action: Sendable {
    /// The action, where it belongs, and who sent it.
    public let author: StoreEvent.Author
    /// Its cancel identifier.
    public let identifier: (any Hashable & Sendable)?
    /// Whether it is still waiting for its turn.
    public let isQueued: Bool
    /// The time since its dispatch. It is `nil` until it first has to wait, while no one listens for events.
    public let age: Duration?
  }

  /// A hook and its status.
  public struct Hook: Sendable {
    /// The hook and where it belongs.
    public let author: StoreEvent.Author
    /// What it is doing.
    public let status: HookStatus
  }

  /// The actions, in the order of their dispatch.
  public let actions: [Action]
  /// The hooks, parents' first.
  public let hooks: [Hook]

  /// A line for each action and hook.
  public var description: String {
    let actionLines: [String] = actions.map { action in
      "\(action.isQueued ? "queued" : "running") \(action.author.name)"
        + (action.identifier.map { ", id \(Dump.line($0))" } ?? "")
        + (action.age.map { ", for \($0.inMilliseconds)" } ?? "")
    }
    let lines: [String] = actionLines + hooks.map { "\($0.author.name) is \($0.status.summary)" }
    return lines.isEmpty ? "nothing in flight" : lines.joined(separator: "\n")
  }
}

extension Engine {
  package var workInFlight: WorkInFlight {
    let now: Duration = timekeeper.elapsed
    return WorkInFlight(
      actions: actionsInFlight.map { author, token in
        WorkInFlight.Action(
          author: author, identifier: token.identifier, isQueued: !token.isRunning || token.kind == .middlewareChain,
          age: token.dispatchedAt.map { now - $0 })
      },
      hooks: subtree.flatMap { engine in
        engine.hooks.map { WorkInFlight.Hook(author: engine.author(ofHook: $0.subject), status: $0.status.value) }
      })
  }
}
