import CueObservation
import CueSupport

/// Gets a node's state ready for a read or a write that may concern the fence, an open write, a child or an observer.
@usableFromInline
struct StateAccess {
  /// The state that a write goes to.
  @usableFromInline
  struct Target {
    @usableFromInline let address: UnsafeMutableRawPointer
    /// Set if that is not the real state. The run holds it too.
    let privateCopy: HeapValue?
  }

  @usableFromInline let node: Node

  @inlinable
  init(node: Node) {
    self.node = node
  }

  /// Whether a read can do without `prepareRead`.
  @inlinable @inline(__always)
  func isPlainRead(by run: Run?) -> Bool {
    !node.runtime.writes.isOpen && !node.status.hasStaleFields && run?.signal.isLive ?? true
  }

  /// Whether a write concerns no one else and overlaps nothing, and so can do without `write`.
  @inlinable @inline(__always)
  func isPlainWrite(to range: ByteRange, by accessor: Accessor) -> Bool {
    accessor.fencedRun?.signal.isLive == true && !node.runtime.writes.isOpen && !node.observers.mayConcern(range)
  }

  /// The state for `run` to read `range` of: the real one, brought up to date, or its private copy.
  ///
  /// It calls no observer and starts no action, other than to report a late handle, so a view's body may use it.
  @usableFromInline
  func prepareRead(_ range: ByteRange, of keyPath: AnyKeyPath?, by run: Run?) -> UnsafeMutableRawPointer {
    EarlySettlement(node: node).settleBeforeRead(of: range)
    return prepareReadAsItIs(range, of: keyPath, by: run)
  }

  /// The same without settling the tree first, for the engine's own reads in the middle of a step.
  func prepareReadAsItIs(_ range: ByteRange, of keyPath: AnyKeyPath?, by run: Run?) -> UnsafeMutableRawPointer {
    var address: UnsafeMutableRawPointer = node.state.address
    if let run, !run.signal.isLive, let copy = node.enter({ Fence(node: node).privateCopy(for: run) }) {
      address = copy.address
    }
    node.runtime.makeAvailable(range.offset(by: address), keyPath: keyPath)
    if address == node.state.address { node.copyInChildren(within: range) }
    return address
  }

  /// Makes an exclusive write. `body` gets the address of the state that it goes to.
  @usableFromInline
  func write<Result>(
    _ write: FieldWrite, by accessor: Accessor, _ body: (UnsafeMutableRawPointer) throws -> Result
  ) rethrows -> Result {
    try node.enter {
      let target: Target = prepare(write, by: accessor)
      node.runtime.writes.beginExclusiveWrite(to: write.range.offset(by: target.address))
      defer { withExtendedLifetime(target) { node.runtime.writes.endExclusiveWrite() } }
      return try body(target.address)
    }
  }

  /// Applies the fence to a write that is about to begin, and announces it.
  @usableFromInline
  func prepare(_ write: FieldWrite, by accessor: Accessor) -> Target {
    let runtime: Runtime = node.runtime
    var copy: HeapValue?
    if case .handle(let token) = accessor, !token.isLive || runtime.isReleased {
      copy = Fence(node: node).privateCopy(for: token.run)
    }
    let target: Target = Target(address: copy?.address ?? node.state.address, privateCopy: copy)
    if runtime.writes.isOpen {
      runtime.writes.noteWrite()
      EarlySettlement(node: node).settleBeforeWrite(to: write.range)
      runtime.makeAvailable(write.range.offset(by: target.address), keyPath: write.keyPath)
    }
    if copy == nil {
      WriteAnnouncer(node: node).announce(write, by: accessor)
      if write.kind == .inPlace, node.family != nil, !accessor.isRelative {
        AncestorCopies(child: node).letGoOfCollections(changedBy: write)
      }
      if runtime.writes.hasOpenChanges { EarlySettlement(node: node).markUnsettled() }
    } else if runtime.isRecording, let run = accessor.run {
      Recorder(node: node).recordFenced("write to \(write.keyPath.map { "\($0)" } ?? "the state")", by: run)
    }
    return target
  }

  /// Replaces the whole state.
  func assign(_ state: HeapValue, kind: FieldWrite.Kind, by accessor: Accessor) {
    let whole: FieldWrite = FieldWrite(
      range: node.state.whole, keyPath: nil, isStored: true, valueType: state.operations.valueType, kind: kind)
    write(whole, by: accessor) { state.operations.assign(from: state.address, to: $0) }
    withExtendedLifetime(state) {}
  }

  /// Whether anyone could tell the assignment of an equal value from that of a different one.
  @usableFromInline
  func needsComparison(_ range: ByteRange, by accessor: Accessor) -> Bool {
    // A binding always notifies, but an observer that writes back what it was given is not a view to be refreshed.
    if accessor.isBinding { return node.runtime.drain.isInsideObserver }
    guard accessor.fencedRun?.signal.isLive ?? true else { return false }
    var node: Node = node
    var range: ByteRange = range
    while true {
      if let observers = node.observers.existing, observers.hasPendingSubscriptions || observers.isWatching(range) {
        return true
      }
      guard let link = node.attachment?.link else { return false }
      (node, range) = (link.parent, link.range)
    }
  }

  /// Both addresses hold values of `type`.
  @usableFromInline
  static func kind(
    ofAssigning new: UnsafeRawPointer, over old: UnsafeRawPointer, as type: Any.Type, isStored: Bool
  ) -> FieldWrite.Kind {
    let layout: ValueLayout = .of(type)
    let isIdentical: Bool = layout.likeness(at: new, old) == .identical
    guard isIdentical || layout.areEqual(at: new, old) else { return .replacing }
    return !isStored ? .throughSetter : isIdentical ? .identicalValue : .equalValue
  }
}
