/// The identifiers in use in one store or child, for an action type that has them.
@usableFromInline
class SlotTable<Action> {
  static func make() -> SlotTable? {
    func make<Keyed: CancellableAction>(for _: Keyed.Type) -> SlotTable? { KeyedSlotTable<Keyed>() as? SlotTable }
    return (Action.self as? any CancellableAction.Type).flatMap { make(for: $0) }
  }

  /// Whether nothing but its caller has a say in the action.
  @usableFromInline func isPlain(_ action: Action) -> Bool { true }
  /// Records the action's wishes in `run`, and puts it among its slot's arrivals if it has an identifier.
  func enter(_ run: Run, for action: Action) {}
  func slot(for identifier: some Hashable & Sendable) -> Slot? { nil }
}

private final class KeyedSlotTable<Action: CancellableAction>: SlotTable<Action> {
  private final class KeyedSlot: Slot {
    let key: Action.CancelIdentifier
    let table: KeyedSlotTable

    init(key: Action.CancelIdentifier, table: KeyedSlotTable) {
      self.key = key
      self.table = table
    }

    override var identifier: any Hashable & Sendable { key }

    override func discard() {
      table.slots[key] = nil
      if table.slots.isEmpty && table.slots.capacity > 256 { table.slots = [:] }
    }
  }

  @exclusivity(unchecked) private var slots: [Action.CancelIdentifier: KeyedSlot] = [:]

  override func isPlain(_ action: Action) -> Bool { action.cancelIdentifier == nil && !action.runsUntilFinished }

  override func enter(_ run: Run, for action: Action) {
    run.runsUntilFinished = action.runsUntilFinished
    guard let key = action.cancelIdentifier else { return }
    let slot: KeyedSlot = slots[key] ?? makeSlot(for: key)
    run.place = Place(slot: slot, rule: action.concurrencyPolicy.rule)
    slot.arriving.append(run)
  }

  override func slot(for identifier: some Hashable & Sendable) -> Slot? {
    (identifier as? Action.CancelIdentifier).flatMap { slots[$0] }
  }

  private func makeSlot(for key: Action.CancelIdentifier) -> KeyedSlot {
    let slot: KeyedSlot = KeyedSlot(key: key, table: self)
    slots[key] = slot
    return slot
  }
}
