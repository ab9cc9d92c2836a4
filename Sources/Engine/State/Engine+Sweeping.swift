import CueSupport

// Turning off the spinners of values that were copied or moved away from their loads.
extension Engine {
  /// The store at the top, also for a child that has been removed and still writes its shared fields.
  package var presentOrFormerRoot: Engine { parent?.presentOrFormerRoot ?? self }

  /// Has the tickets of loads that have ended taken out of a root's state.
  ///
  /// It goes by mail, so that the loads that end in one turn of the executor share a sweep.
  package func scheduleSweep(by token: RunToken) {
    guard !node.status.isClosed, !exchange(&node.runtime.pending.isSweepDue, with: true) else { return }
    post { outsideWrites { sweep(by: token) } }
  }

  /// Assigns a reset's state, which may have been made from the old one before its loads were called off.
  func assignSwept<State>(afterReset state: State) {
    self[whole: State.self, by: .store(.reset)] = TicketSweep().swept(state) ?? state
  }

  private func sweep(by token: RunToken) {
    node.runtime.pending.isSweepDue = false
    guard !node.status.isClosed else { return }
    let access: StateAccess = StateAccess(node: node)
    _ = access.prepareRead(node.state.whole, of: nil, by: nil)
    let state: HeapValue = node.state.copy()
    if TicketSweep().apply(to: state) { access.assign(state, kind: .inPlace, by: .cleanUp(token)) }
  }
}
