import CueObservation
import CueSupport

/// Says which child is meant. It never changes, and is used only on the store's executor.
@usableFromInline
package struct ChildAddress: @unchecked Sendable {
  let keyPath: AnyKeyPath
  let id: (any Hashable)?
  let actionType: Any.Type
  /// It is given the child, and the enum that holds its state if one does.
  var matches: (Engine, _ enumValue: () -> Any?) -> Bool = { _, _ in true }

  package init(_ keyPath: AnyKeyPath, id: (any Hashable)?, action: Any.Type) {
    self.keyPath = keyPath
    self.id = id
    actionType = action
  }

  /// Only a child with this type of state.
  package func holding<ChildState>(_: ChildState.Type) -> ChildAddress {
    var address: ChildAddress = self
    address.matches = { child, _ in child.node.state.operations.valueType == ChildState.self }
    return address
  }

  /// Only a child in this case of an enum.
  package func inCase<ChildState, Enum>(_ embed: @escaping (ChildState) -> Enum) -> ChildAddress {
    var address: ChildAddress = self
    address.matches = { child, enumValue in
      guard child.node.state.operations.valueType == ChildState.self else { return false }
      let state: ChildState = child.readState(by: nil)
      return (enumValue() as? Enum).map { CasePath(embed).makes($0, of: state) } ?? false
    }
    return address
  }
}

/// Finds a node's child for a view or an action, and brings it to life if need be.
struct ChildLookup {
  let parent: Node

  func child(at address: ChildAddress) -> Node? {
    for (link, key) in places(for: address) {
      if let child = link.child(at: key), child.attachment?.link != nil, matches(child, address, link) { return child }
    }
    return nil
  }

  /// The same for a view, which hears when the answer changes. A closed parent gives closed children.
  func trackedChild(at address: ChildAddress) -> Node? {
    let places: [(link: Link, key: AnyHashable)] = places(for: address)
    for (link, key) in places {
      let isClosed: Bool = parent.status.isClosed
      guard let child = isClosed ? link.makeClosedChild(at: key) : link.child(at: key),
        let attachment = child.attachment, attachment.link != nil || isClosed, matches(child, address, link)
      else { continue }
      Beacon.access(&attachment.presenceBeacon)
      return child
    }
    for (link, _) in places { Beacon.access(&link.appearanceBeacon) }
    return nil
  }

  private func matches(_ child: Node, _ address: ChildAddress, _ link: Link) -> Bool {
    address.matches(Engine(child)) { link.field.enumValue(of: child) }
  }

  /// A child that was never declared is reported.
  private func places(for address: ChildAddress) -> [(link: Link, key: AnyHashable)] {
    // The child that is there may have been replaced inside an open change.
    EarlySettlement(node: parent).settleBeforeRead(of: parent.state.whole)
    let places: [(link: Link, key: AnyHashable)] = parent.links.compactMap { link in
      guard link.field.keyPath == address.keyPath, link.declaration.actionType == address.actionType else { return nil }
      return link.field.key(for: address.id).map { (link, $0) }
    }
    if places.isEmpty && !parent.status.isClosed {
      parent.runtime.report(
        StoreMisuse.unknownChild(address.keyPath, action: address.actionType), from: "a request for a child")
    }
    return places
  }
}
