import Cue

/// A format's templates, by type, for the reading of one save.
struct Templates {
  private var fresh: [ObjectIdentifier: [FreshTemplate]] = [:]
  private var fixed: [ObjectIdentifier: [Sample]] = [:]
  private var fixedIDs: Set<AnyHashable> = []

  /// Of two that supply the same field, the later wins.
  init(_ templates: [any Encodable & Sendable]) {
    func id(of row: some Identifiable) -> AnyHashable { row.id }
    for template in templates.reversed() {
      if let template = template as? FreshTemplate {
        fresh[ObjectIdentifier(template.valueType), default: []].append(template)
      } else {
        fixed[ObjectIdentifier(type(of: template)), default: []].append(Sample { template })
        if let row = template as? any Identifiable { fixedIDs.insert(id(of: row)) }
      }
    }
  }

  /// For one value of `type`, in the order of their use. `inherited` are the parts of its holder's samples.
  func samples(of type: Any.Type, inheriting inherited: [Sample]) -> [Sample] {
    let made: [Sample] = fresh[ObjectIdentifier(type)]?.map { Sample($0.make) } ?? []
    return made + inherited + (fixed[ObjectIdentifier(type)] ?? [])
  }

  /// Rows that get what tells them apart from one sample would all be dropped but one.
  /// - Throws: ``Misfit``.
  func checkThatNoRowWasLost(in value: Any, savedAs saved: any Decoder) throws {
    guard let rows = value as? any DistinctRows, let savedCount = try? saved.unkeyedContainer().count,
      rows.count < savedCount, try rows.mayHaveMerged(from: saved, fixedIDs: fixedIDs)
    else { return }
    throw Misfit(
      at: saved.codingPath, "its rows would all get the same id, and all but one would be dropped.",
      cure: "Pass `FreshTemplate { … }` for them in `templates`.")
  }
}

/// A collection that drops a row which is like another.
private protocol DistinctRows: Collection {
  /// False if the rows that are missing were alike in the save already.
  func mayHaveMerged(from saved: any Decoder, fixedIDs: Set<AnyHashable>) throws -> Bool
}

extension Set: DistinctRows {
  fileprivate func mayHaveMerged(from saved: any Decoder, fixedIDs: Set<AnyHashable>) throws -> Bool {
    try count < Set<JSONValue>(from: saved).count
  }
}

extension IdentifiedList: DistinctRows {
  fileprivate func mayHaveMerged(from saved: any Decoder, fixedIDs: Set<AnyHashable>) -> Bool {
    count == 1 || ids.contains { fixedIDs.contains($0) }
  }
}
