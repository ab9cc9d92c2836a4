import CueObservation

/// Finds a node's child for a view or an action, and brings it to life if need be.
struct ChildLookup {
  let parent: Node

  func child(at keyPath: AnyKeyPath, id: (any Hashable)?, action: Any.Type) -> Node? {
    for link in links(at: keyPath, id: id, action: action) {
      if let child = link.child(at: Self.key(for: id)), child.attachment?.link != nil { return child }
    }
    return nil
  }

  /// The same for a view, which hears when the answer changes. A closed parent gives closed children.
  func trackedChild(
    at keyPath: AnyKeyPath, id: (any Hashable)?, action: Any.Type, where matches: (Node, _ caseName: String?) -> Bool
  ) -> Node? {
    let links: [Link] = links(at: keyPath, id: id, action: action)
    let key: AnyHashable = Self.key(for: id)
    for link in links {
      let isClosed: Bool = parent.status.isClosed
      guard let child = isClosed ? link.makeClosedChild(at: key) : link.child(at: key),
        let attachment = child.attachment, attachment.link != nil || isClosed, matches(child, attachment.caseName)
      else { continue }
      Beacon.access(&attachment.presenceBeacon)
      return child
    }
    for link in links { Beacon.access(&link.appearanceBeacon) }
    return nil
  }

  private static func key(for id: (any Hashable)?) -> AnyHashable { id.map { AnyHashable($0) } ?? onlyChildKey }

  /// A child that was never declared is reported.
  private func links(at keyPath: AnyKeyPath, id: (any Hashable)?, action: Any.Type) -> [Link] {
    let idType: ObjectIdentifier? = id.map { ObjectIdentifier(type(of: $0)) }
    let links: [Link] = parent.links.filter { link in
      link.field.keyPath == keyPath && link.declaration.actionType == action
        && link.field.keyType.map(ObjectIdentifier.init) == idType
    }
    if links.isEmpty && !parent.status.isClosed {
      parent.runtime.report(StoreMisuse.unknownChild(keyPath, action: action), from: "a request for a child")
    }
    return links
  }
}
