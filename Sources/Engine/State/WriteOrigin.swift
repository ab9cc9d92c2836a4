import CueObservation

/// The write that a commit began with. What it causes in parents, children and shared fields counts as part of it.
package struct WriteOrigin {
  let node: Node
  let accessor: Accessor
  /// The field that a binding wrote; `nil` for any other writer.
  package var boundField: AnyKeyPath?
  /// Whether it has assigned a child's state, as opposed to changing it in place.
  package internal(set) var assignsChild: Bool = false
  /// Whether it has moved a child to a row whose id an earlier row of that child had. Old values are then ambiguous.
  package internal(set) var reusesID: Bool = false

  package var author: StoreEvent.Author { Recorder(node: node).author(of: accessor) }
  package var storeWrite: StoreWrite? { if case .store(let write) = accessor { write } else { nil } }
}

extension PendingWork {
  /// Called once a write has been announced. The commit forgets the origin, which would keep its run and node alive.
  func noteOrigin(of write: FieldWrite, in node: Node, by accessor: Accessor) {
    guard write.stage.isCertain, !queues.commits.isEmpty, !accessor.isRelative else { return }
    let new: WriteOrigin = WriteOrigin(
      node: node, accessor: accessor, boundField: accessor.isBinding ? write.keyPath : nil)
    // Writes share a commit if one is made inside another. A reset must not go unnoticed among them.
    if origin == nil || new.storeWrite == .reset { origin = new }
  }
}
