import CueObservation
import CueSupport

/// A stored field that is out of the state while the user's code changes it, so that the change copies nothing.
///
/// Usually it is just moved back. If anyone needs the field before that, the state gets a snapshot, and the change is
/// merged into whatever the field holds when it ends. Confined to the store's executor.
@usableFromInline
final class Loan {
  private enum Phase {
    /// The field's memory is uninitialised.
    case out
    /// The field's memory has been filled with a copy of `original`.
    case setAside(original: HeapValue, Snapshotter.Doubts)
  }

  @usableFromInline let value: MovedValue
  let node: Node
  /// The field's memory: in the node's state or in its run's private copy, both of which this holds.
  private let home: UnsafeMutableRawPointer
  private let privateCopy: HeapValue?
  private let write: FieldWrite
  /// `write` does not keep it alive.
  private let keyPath: AnyKeyPath?
  private let accessor: Accessor
  private let mark: OpenWrites.Mark
  @exclusivity(unchecked) private var phase: Phase = .out

  private init(_ write: FieldWrite, in node: Node, by accessor: Accessor) {
    var possible: FieldWrite = write
    possible.stage = .possible
    let target: StateAccess.Target = StateAccess(node: node).prepare(possible, by: accessor)
    self.node = node
    self.write = write
    keyPath = write.keyPath
    self.accessor = accessor
    privateCopy = target.privateCopy
    home = target.address + write.range.start
    value = MovedValue(from: home, .of(write.valueType))
    mark = node.runtime.writes.beginChange(in: node.runtime.currentTask)
    node.runtime.writes.add(self, of: write.range.offset(by: target.address))
    node.runtime.watchForSuspension()
  }

  /// `end` must follow.
  @usableFromInline
  static func begin(_ write: FieldWrite, in node: Node, by accessor: Accessor) -> Loan {
    node.enter { Loan(write, in: node, by: accessor) }
  }

  func setAside() {
    guard case .out = phase else { return assertionFailure("A loan is set aside once.") }
    let (original, doubts): (HeapValue, Snapshotter.Doubts) = value.snapshot()
    original.operations.copy(from: original.address, to: home)
    phase = .setAside(original: original, doubts)
    EarlySettlement(node: node).markUnsettled()
  }

  @usableFromInline
  func end() {
    node.enter {
      switch phase {
      case .out: moveBack()
      case .setAside(let original, let doubts): merge(from: original, doubts)
      }
      node.runtime.writes.endChange(mark)
      if node.runtime.writes.hasOpenChanges { EarlySettlement(node: node).markUnsettled() }
    }
  }

  private func moveBack() {
    node.runtime.writes.remove(self)
    value.move(to: home)
    announceProgress()
  }

  /// Announces the field as written, with whatever the change has done to it by now.
  func announceProgress() {
    guard privateCopy == nil else { return }
    var done: FieldWrite = write
    done.stage = .done
    WriteAnnouncer(node: node).announce(done, by: accessor)
  }

  private func merge(from original: HeapValue, _ doubts: Snapshotter.Doubts) {
    // What the snapshot lacks is only in the changed value, so that has to land even if the run has been called off.
    let mustLand: Bool = doubts.contains(.missingContents) && privateCopy == nil
    let writer: Accessor = mustLand ? accessor.run.map { .cleanUp(RunToken($0)) } ?? accessor : accessor
    let hasWaited: Bool = !node.runtime.writes.isStillOpen(mark)
    var merge: Merge = Merge(hasWaited: hasWaited)
    withExtendedLifetime(original) {
      let late: LateChange = LateChange(node: node, write: write, accessor: writer)
      late.apply(from: original.address, to: value.address, with: &merge)
      // The snapshot may hold some or all of the change, which the merge then does not write.
      guard hasWaited else { return announceProgress() }
      // A change that cannot be seen may have gone through storage that the state shares.
      let isUnseen: Bool =
        doubts.contains(.hiddenStorage) && value.layout.likeness(at: original.address, value.address) == .identical
      if isUnseen || (doubts.contains(.dictionary) && merge.changesDictionaryInArray) {
        late.report(.cannotBeFenced(keyPath))
      }
    }
  }
}
