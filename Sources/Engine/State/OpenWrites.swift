import CueObservation
import CueSupport

/// The writes that have begun and not ended. While there is one, no observer is called and no action starts.
///
/// There are two sorts. An *exclusive write*, such as `update` or a setter, is a call that cannot suspend. A *change*, such
/// as `store.items.append(x)`, hands a value to the user's code, and that can: Swift opens `store.draft` before it
/// evaluates the right side of `store.draft?.text = await load()`. A change that is found waiting is *set aside*: it no
/// longer counts as open, and is merged into the state when it ends.
///
/// All open changes belong to one task, because entering from another sets them aside.
@usableFromInline
struct OpenWrites {
  /// Taken when a change begins, to tell at its end what has happened meanwhile.
  @usableFromInline
  struct Mark {
    @usableFromInline var timesSetAside: UInt32 = 0
    @usableFromInline var nestedWrites: UInt32 = 0
  }

  /// Memory that no one else may use as it is.
  struct Claim {
    let addresses: ByteRange
    /// `nil` for an exclusive write.
    let loan: Loan?
  }

  private(set) var claims: [Claim] = []
  @usableFromInline var task: UInt = 0
  @usableFromInline var now: Mark = Mark()
  @usableFromInline var changeCount: UInt16 = 0
  @usableFromInline var exclusiveCount: UInt16 = 0
  /// Whether the executor is going to look for changes that have suspended.
  var isCheckScheduled: Bool = false

  @inlinable @inline(__always) var isOpen: Bool { changeCount | exclusiveCount != 0 }
  @inlinable @inline(__always) var hasOpenChanges: Bool { changeCount != 0 }

  @inlinable @inline(__always)
  mutating func beginChange(in task: UInt) -> Mark {
    self.task = task
    changeCount += 1
    return now
  }

  @inlinable @inline(__always)
  func isStillOpen(_ mark: Mark) -> Bool { mark.timesSetAside == now.timesSetAside }

  /// Returns whether the change has stayed open, and nothing has been written since it began.
  @inlinable @inline(__always) @discardableResult
  mutating func endChange(_ mark: Mark) -> Bool {
    guard isStillOpen(mark) else { return false }
    changeCount -= 1
    return mark.nestedWrites == now.nestedWrites
  }

  mutating func noteWrite() {
    if hasOpenChanges { now.nestedWrites &+= 1 }
  }

  mutating func beginExclusiveWrite(to addresses: ByteRange) {
    claims.append(Claim(addresses: addresses, loan: nil))
    exclusiveCount += 1
  }

  mutating func endExclusiveWrite() {
    exclusiveCount -= 1
    removeLastClaim(for: nil)
  }

  mutating func add(_ loan: Loan, of addresses: ByteRange) {
    claims.append(Claim(addresses: addresses, loan: loan))
  }

  mutating func remove(_ loan: Loan) {
    removeLastClaim(for: loan)
  }

  /// Returns the loans that satisfy `isIncluded`, for the caller to set aside. Their changes stay open.
  mutating func takeLoans(where isIncluded: (Claim) -> Bool) -> [Loan] {
    guard claims.contains(where: { $0.loan != nil && isIncluded($0) }) else { return [] }
    defer { claims.removeAll { $0.loan != nil && isIncluded($0) } }
    return claims.filter(isIncluded).compactMap(\.loan)
  }

  /// Returns the loans, for the caller to set aside.
  mutating func setAsideAllChanges() -> [Loan] {
    changeCount = 0
    now.timesSetAside &+= 1
    return takeLoans { _ in true }
  }

  /// The loans that have not been set aside.
  var loans: [Loan] { claims.compactMap(\.loan) }

  func isWrittenExclusively(_ addresses: ByteRange) -> Bool {
    exclusiveCount > 0 && claims.contains { $0.loan == nil && $0.addresses.overlaps(addresses) }
  }

  private mutating func removeLastClaim(for loan: Loan?) {
    guard let index = claims.lastIndex(where: { $0.loan === loan }) else { return assertionFailure("No such claim.") }
    claims.remove(at: index)
  }
}

extension Runtime {
  /// Tells the tasks that may have a change open apart. It is 0 where there is no need to: outside any task nothing can
  /// suspend, and `runFirstStretch` sees for itself when a first stretch has.
  @inlinable @inline(__always)
  var currentTask: UInt { drain.isInsideFirstStretch ? 0 : Self.addressOfCurrentTask() }

  @usableFromInline
  static func addressOfCurrentTask() -> UInt {
    // An `UnsafeCurrentTask` is one pointer, which is only compared.
    withUnsafeCurrentTask { task in task.map { unsafeBitCast($0, to: UInt.self) } ?? 0 }
  }

  @usableFromInline
  func setAsideChangesOfOtherTasks() {
    if writes.task != currentTask { setAsideOpenChanges() }
  }

  func setAsideOpenChanges() {
    for loan in writes.setAsideAllChanges() { loan.setAside() }
    // Whatever they held up can go on. The commit cannot wait for the drain: it would hand a parent's copy down over what
    // the child writes in between.
    drain.workWasAdded()
    commitNow()
  }

  /// Sees to it that the open changes are set aside if they suspend, before anything can resume them.
  func watchForSuspension() {
    guard writes.hasOpenChanges, writes.task != 0, !writes.isCheckScheduled else { return }
    writes.isCheckScheduled = true
    host.afterCurrentJob { [self] in
      writes.isCheckScheduled = false
      if writes.hasOpenChanges { enter(for: nil) { setAsideOpenChanges() } }
    }
  }

  /// Makes memory fit to be read or written: fills in what is out on loan, and traps if an exclusive write has it.
  func makeAvailable(_ addresses: ByteRange, keyPath: AnyKeyPath?) {
    guard !writes.claims.isEmpty else { return }
    if writes.isWrittenExclusively(addresses) { fatalError(StoreMisuse.overlap(keyPath).description) }
    for loan in writes.takeLoans(where: { $0.addresses.overlaps(addresses) }) { loan.setAside() }
  }
}
