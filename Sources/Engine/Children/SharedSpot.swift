import CueObservation
import CueSupport

/// Where a value that comes from above lies in a node's state.
///
/// The share is the node's own, or an ancestor's whose key path reaches down into it, as `\.form.user` does.
struct SharedSpot {
  let share: Share
  /// Of the value in the node's state. It is `nil` for the node's own share, whose key path may be computed.
  private let offset: Int?

  static func all(in node: Node) -> [SharedSpot] {
    var spots: [SharedSpot] = node.attachment?.shares.map { SharedSpot(share: $0, offset: nil) } ?? []
    var (inner, bytes): (Node, ByteRange) = (node, node.state.whole)
    while let link = inner.attachment?.link, link.isInline {
      (inner, bytes) = (link.parent, link.range(ofChilds: bytes))
      for share in inner.attachment?.shares ?? []
      where share.rule.isStoredInChild && bytes.contains(share.rule.childRange) {
        spots.append(SharedSpot(share: share, offset: share.rule.childRange.start - bytes.start))
      }
    }
    return spots
  }

  /// Whether others have a part in the node's state other than at one of ``all(in:)``: through a wider share, one through
  /// a setter or a sibling's, or as its children.
  static func isSharedElsewhere(_ node: Node) -> Bool {
    guard node.links.isEmpty else { return true }
    let known: [Share] = all(in: node).map(\.share)
    var (inner, bytes): (Node, ByteRange) = (node, node.state.whole)
    while let link = inner.attachment?.link {
      (inner, bytes) = (link.parent, link.range(ofChilds: bytes))
      let upward: [Share] = inner.attachment?.shares.filter { share in !known.contains { $0 === share } } ?? []
      let downward: [any SharingRule] = inner.links.filter { $0 !== link }.flatMap(\.declaration.sharingRules)
      let ranges: [ByteRange] = upward.map(\.rule.childRange) + downward.map(\.parentRange)
      if ranges.contains(where: bytes.overlaps) { return true }
    }
    return false
  }

  /// `state` must be of the node's type of state.
  func value(in state: HeapValue) -> HeapValue {
    guard let offset else { return share.rule.value(inChildState: state) }
    return withExtendedLifetime(state) { HeapValue(copying: state.address + offset, share.rule.layout.operations) }
  }

  /// Both must be of the node's type of state.
  func copy(from source: HeapValue, to state: HeapValue) {
    guard let offset else { return share.rule.copy(from: source, to: state) }
    withExtendedLifetime((source, state)) {
      share.rule.layout.operations.assign(from: source.address + offset, to: state.address + offset)
    }
  }
}
