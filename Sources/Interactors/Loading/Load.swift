import CueEngine
import CueSupport

/// Where in a store's state a ``Loadable`` lies.
struct LoadPlace<Value> {
  /// What a run finds there, or anyone else if that is `nil`. It gives `nil` if the place has gone.
  let read: (RunToken?) -> Loadable<Value>?
  let write: (Accessor, (inout Loadable<Value>) -> Void) -> Void
  /// Whether `write` makes the place, and removes it again if nothing is left in it.
  var isNewEntry: Bool = false
}

/// One load, from turning the spinner on to turning it off. Confined to the store's executor.
final class Load<Value>: @unchecked Sendable {
  private let place: LoadPlace<Value>
  private let engine: Engine
  private let token: RunToken
  /// Not a constant, so that it can be asked whether anyone else has it.
  private var ticket: LoadTicket
  /// The store at the top when the load began. It is `nil` once the load has ended.
  private var root: Engine?

  /// Turns the spinner on. The run must have its rights.
  init(into place: LoadPlace<Value>, of engine: Engine, by token: RunToken) {
    self.place = place
    self.engine = engine
    self.token = token
    ticket = LoadTicket(isForNewEntry: place.isNewEntry)
    root = engine.presentOrFormerRoot
    // First, because an observer of the write may call the run off.
    token.addCleanUp(for: self) { self.end(with: nil) }
    place.write(.handle(token)) { $0.begin(ticket) }
  }

  /// Lands what the operation gave, unless it was cancelled or the run has lost its rights.
  func finish(with result: Result<Value, any Error>, isCancelled: Bool) -> ActionOutcome {
    guard engine.allows(nil, by: token) else {
      // The clean-up sees to the real state. This is for the run's private copy.
      place.write(.handle(token)) { $0.end(ticket, with: nil) }
      return .cancelled
    }
    let outcome: ActionOutcome = if case .failure(let error) = result { ActionOutcome(error) } else { .finished }
    guard !isCancelled, outcome != .cancelled else {
      end(with: nil)
      return .cancelled
    }
    return end(with: result) ? outcome : .dropped
  }

  /// Ends the load in the real state, once. Returns whether the value was still waiting for it.
  @discardableResult
  func end(with result: Result<Value, any Error>?) -> Bool {
    guard let root = root.take() else { return false }
    token.removeCleanUp(for: self)
    ticket.end()
    let isAwaited: Bool = place.read(nil)?.isWaiting(for: ticket) ?? false
    // Not fenced: with the clean-up gone, a call-off from another thread would leave the spinner on.
    if isAwaited { place.write(.cleanUp(token)) { $0.end(ticket, with: result) } }
    // The value has been copied or moved meanwhile, and may be waiting elsewhere in the state.
    if !isKnownUniquelyReferenced(&ticket) { root.scheduleSweep(by: token) }
    return isAwaited
  }
}
