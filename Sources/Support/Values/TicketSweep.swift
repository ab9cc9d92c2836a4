/// Takes tickets out of a value that was copied while it was loading, where no load would ever come for them.
///
/// It looks into structs, tuples, optionals, enums and the containers that are ``Sweepable``, but not into objects,
/// existentials or indirect cases. It passes over each part whose type has no room for a ticket.
package struct TicketSweep {
  private let isStale: (LoadTicket) -> Bool

  /// A sweep of the tickets whose loads have ended.
  package init() {
    self.init(isStale: \.hasEnded)
  }

  /// A sweep for what replaces `current`. It also takes the hand-made tickets that `current` no longer has.
  package init<Value>(replacing current: Value) {
    var handMade: Set<ObjectIdentifier> = []
    let survey: TicketSweep = TicketSweep { ticket in
      if ticket.isHandMade { handMade.insert(ObjectIdentifier(ticket)) }
      return false
    }
    _ = survey.swept(current)
    self.init { !$0.isRunning && !handMade.contains(ObjectIdentifier($0)) }
  }

  private init(isStale: @escaping (LoadTicket) -> Bool) {
    self.isStale = isStale
  }

  package static func concerns(_ type: Any.Type) -> Bool { ValueLayout.of(type).sweepRule.isNeeded }

  /// `nil` if there is nothing to take out. `layout` must be that of `Value`.
  package func swept<Value>(_ value: Value, _ layout: ValueLayout = .of(Value.self)) -> Value? {
    var result: Value = value
    return withUnsafeMutablePointer(to: &result) { apply(at: $0, layout) } ? .some(result) : nil
  }

  /// Returns whether anything was taken out.
  package func apply(to value: HeapValue) -> Bool {
    withExtendedLifetime(value) { apply(at: value.address, .of(value.operations.valueType)) }
  }

  /// The address holds a value of the layout's type.
  private func apply(at address: UnsafeMutableRawPointer, _ layout: ValueLayout) -> Bool {
    guard layout.sweepRule.isNeeded else { return false }
    switch layout.kind {
    case .record(let fields):
      return fields.count { apply(at: address + $0.offset, $0.layout) } > 0
    case .optional(let wrapped, let type):
      return type.hasValue(at: address)
        && wrapped.loadTarget?.sweepEntry(at: address, with: self) ?? apply(at: address, wrapped)
    case .enumeration:
      return layout.sweepRule.payloads?.withPayloads(at: [address]) { apply(at: address, $0) } ?? false
    case .container(is LoadTickets.Type):
      let tickets: UnsafeMutablePointer<LoadTickets> = address.assumingMemoryBound(to: LoadTickets.self)
      guard tickets.pointee.contains(where: isStale) else { return false }
      tickets.pointee.all.removeAll(where: isStale)
      return true
    case .container(let type as any Sweepable.Type):
      return type.apply(self, at: address)
    default:
      return false
    }
  }
}

/// Whether the values of a type have room for a ticket.
final class SweepRule: Sendable {
  let isNeeded: Bool
  /// Set for an enum.
  let payloads: EnumPayloads?

  init(for layout: ValueLayout) {
    var visited: Set<ObjectIdentifier> = []
    isNeeded = Self.hasRoom(layout, visited: &visited)
    payloads = isNeeded ? EnumPayloads(of: layout.operations.valueType) : nil
  }

  private static func hasRoom(_ layout: ValueLayout, visited: inout Set<ObjectIdentifier>) -> Bool {
    guard !layout.isPlainData, visited.insert(ObjectIdentifier(layout)).inserted else { return false }
    let parts: [ValueLayout]
    switch layout.kind {
    case .container(is LoadTickets.Type): return true
    case .container(let type as any Sweepable.Type): parts = [type.partLayout]
    case .record(let fields): parts = fields.map(\.layout)
    case .optional(let wrapped, _): parts = [wrapped]
    case .enumeration: parts = EnumPayloads(of: layout.operations.valueType)?.layouts.compactMap { $0 } ?? []
    default: parts = []
    }
    return parts.contains { hasRoom($0, visited: &visited) }
  }
}

/// A container that ``TicketSweep`` looks into.
package protocol Sweepable: SendableMetatype {
  associatedtype Part

  /// Replaces each part for which `replacement` gives another. If there is none, it copies nothing.
  mutating func replaceParts(with replacement: (Part) -> Part?)
}

extension Sweepable {
  fileprivate static var partLayout: ValueLayout { .of(Part.self) }

  /// The address holds a `Self`, which was opened from a layout's own type.
  fileprivate static func apply(_ sweep: TicketSweep, at address: UnsafeMutableRawPointer) -> Bool {
    let layout: ValueLayout = partLayout
    var hasChanged: Bool = false
    address.assumingMemoryBound(to: Self.self).pointee.replaceParts { part in
      guard let swept = sweep.swept(part, layout) else { return nil }
      hasChanged = true
      return .some(swept)
    }
    return hasChanged
  }
}

extension Array: Sweepable {
  package mutating func replaceParts(with replacement: (Element) -> Element?) {
    for index in indices { if let new = replacement(self[index]) { self[index] = new } }
  }
}

extension Dictionary: Sweepable {
  /// Its parts are entries, so that one can go.
  package mutating func replaceParts(with replacement: (Value?) -> Value??) {
    for (key, value) in self { if let new = replacement(.some(value)) { self[key] = new } }
  }
}
