import CueSupport

/// A state that a store or child shows for a while in place of its real one. Confined to the store's executor.
struct StandIn {
  let node: Node
  let lifetime: Lifetime
  /// Turns a copy of the node's state into the real one.
  let reveal: (HeapValue) -> Void
}

// What is saved must be the real state, since the process may end before that is back.
extension Engine {
  /// Notes that the state is a stand-in until the returned closure is first called.
  /// - Parameter real: Turns the state that is shown into the real one. It must not read or write the store's state.
  package func beginStandIn<State>(real: @escaping (_ shown: State) -> State) -> () -> Void {
    let (pending, lifetime): (PendingWork, Lifetime) = (node.runtime.pending, Lifetime())
    let key: Int = pending.standIns.add(
      StandIn(node: node, lifetime: lifetime) { $0.update { (state: inout State) in state = real(state) } })
    return {
      _ = pending.standIns.remove(key)
      lifetime.end()
    }
  }

  /// A field as it is behind the stand-ins of this store's whole tree, and a lifetime that ends with each of those.
  ///
  /// A child that is only in a stand-in has no other state than the one that it shows.
  package func readBehindStandIns<State, Value>(
    _ keyPath: KeyPath<State, Value>
  ) -> (value: Value, standIns: [Lifetime]) {
    let standIns: [StandIn] = node.runtime.existingPending?.standIns.members ?? []
    guard !standIns.isEmpty else { return (read(keyPath, by: nil), []) }
    let top: Node = node.root
    _ = StateAccess(node: top).prepareRead(top.state.whole, of: nil, by: nil)
    let state: HeapValue = top.state.copy()
    // Newest first, since one's real state may hold what an earlier one shows.
    let changes: [StateCopy.Change] = standIns.reversed().compactMap { standIn in
      Descent(from: top, to: standIn.node).map { StateCopy.Change(steps: $0.steps, body: standIn.reveal) }
    }
    StateCopy(state: state).make(changes)
    let own: HeapValue? = Descent(from: top, to: node)?.state(in: state)
    return (own.map { $0[as: State.self][keyPath: keyPath] } ?? read(keyPath, by: nil), standIns.map(\.lifetime))
  }
}
