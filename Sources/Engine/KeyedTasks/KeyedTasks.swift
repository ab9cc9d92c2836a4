/// The identifiers in use in one store or child. Confined to the store's executor.
final class KeyedTasks {
  /// `nil` if the actions have no identifiers.
  let actions: (any KeyTable)?
  /// Apart from the actions', so that the two cannot clash.
  private(set) var effects: (any KeyTable)?

  init() {
    actions = nil
  }

  /// `nil` unless the type is a ``CancellableAction``.
  init?(actionType: Any.Type) {
    guard let table = Self.makeTable(for: actionType) else { return nil }
    actions = table
  }

  /// Notes the wishes of the run's action, and puts it among its queue's arrivals if it has an identifier.
  func add(_ run: Run) {
    guard run.kind == .effect else { return actions?.add(run) ?? () }
    if effects == nil { effects = Self.makeTable(for: type(of: run.subject)) }
    effects?.add(run)
  }

  private static func makeTable(for type: Any.Type) -> (any KeyTable)? {
    func make<Action: CancellableAction>(for _: Action.Type) -> any KeyTable { TypedKeyTable<Action>() }
    return (type as? any CancellableAction.Type).map { make(for: $0) }
  }
}

/// The queues of one type of action, by identifier.
protocol KeyTable: AnyObject {
  func add(_ run: Run)
  func queue(for identifier: some Hashable & Sendable) -> KeyQueue?
  func discard(_ queue: KeyQueue)
}

private final class TypedKeyTable<Action: CancellableAction>: KeyTable {
  @exclusivity(unchecked) private var queues: [Action.CancelIdentifier: KeyQueue] = [:]

  func add(_ run: Run) {
    // A store's runs of one kind all have one type of payload.
    let action: Action = unsafeDowncast(run, to: PayloadRun<Action>.self).payload
    run.state.runsUntilFinished = action.runsUntilFinished
    guard let identifier = action.cancelIdentifier else { return }
    (queues[identifier] ?? makeQueue(for: identifier)).add(run, rule: action.concurrencyPolicy.rule)
  }

  func queue(for identifier: some Hashable & Sendable) -> KeyQueue? {
    (identifier as? Action.CancelIdentifier).flatMap { queues[$0] }
  }

  func discard(_ queue: KeyQueue) {
    guard let identifier = queue.identifier as? Action.CancelIdentifier else { return }
    queues[identifier] = nil
    if queues.isEmpty && queues.capacity > 256 { queues = [:] }
  }

  private func makeQueue(for identifier: Action.CancelIdentifier) -> KeyQueue {
    let queue: KeyQueue = KeyQueue(identifier: identifier, table: self)
    queues[identifier] = queue
    return queue
  }
}
