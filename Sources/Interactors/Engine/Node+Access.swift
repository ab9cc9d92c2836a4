import CueObservation

/// Who is reading or writing.
@usableFromInline
package enum Accessor {
  /// An action or a hook, through its handle, which may have been revoked.
  case handle(Run)
  /// A clean-up, which writes the real state even though its handle has been revoked.
  case cleanUp(Run)
  /// A view, through a binding.
  case binding
  /// The store itself: a reset, a dismissal, a shared field or a restored value.
  case store(StoreWrite)
  /// A parent, handing its child a state that it has already announced itself.
  case parent

  var isParent: Bool { if case .parent = self { true } else { false } }

  var run: Run? {
    switch self {
    case .handle(let run), .cleanUp(let run): run
    case .binding, .store, .parent: nil
    }
  }
}

@usableFromInline
package enum StoreWrite: Sendable, Equatable {
  case reset, dismissal, sharing
  /// An undo or a redo, by the history that this identifies.
  case history(ObjectIdentifier)

  var label: String { if case .history = self { "history" } else { "\(self)" } }
}

extension Node {
  /// The state for `run` to read `range` of: the real one, brought up to date, or its private copy.
  @usableFromInline
  final func prepareRead(_ range: ByteRange, of keyPath: AnyKeyPath, by run: Run?) -> UnsafeMutableRawPointer {
    let target: UnsafeMutableRawPointer = run.flatMap { privateBase(for: $0) } ?? base
    if runtime.openWrites > 0 { runtime.checkOverlap(range.offset(by: target), keyPath: keyPath) }
    if hasStaleFields && target == base { refresh(range) }
    return target
  }

  /// Opens a write to `range`, which `Runtime.endWrite` closes, and returns the state that it goes to.
  @usableFromInline
  final func beginWrite(
    _ range: ByteRange, of keyPath: AnyKeyPath, kind: WriteKind, by accessor: Accessor
  ) -> UnsafeMutableRawPointer {
    var target: UnsafeMutableRawPointer = base
    if case .handle(let run) = accessor, let copy = privateBase(for: run) {
      target = copy
      if runtime.isRecording { recordFenced("write to \(keyPath)", by: run) }
    }
    if runtime.openWrites > 0 { runtime.checkOverlap(range.offset(by: target), keyPath: keyPath) }
    if target == base && concern.load(ordering: .acquiring) & range.mask != 0 {
      announceWrite(range, of: keyPath, kind: kind, by: accessor)
    }
    if runtime.openWrites == 0 {
      runtime.outermostWrite = range.offset(by: target)
    } else {
      runtime.agenda.innerWrites.append(range.offset(by: target))
    }
    runtime.openWrites += 1
    return target
  }

  /// Whether the run may no longer write or dispatch. A handle that is used after its handler is reported here.
  final func isFenced(_ run: Run) -> Bool {
    if !run.isSheltered && runtime.isReleased.load(ordering: .relaxed) { run.revoke() }
    if run.isLive { return false }
    if !run.isRevoked && !run.madeExtras.hasReportedMisuse {
      run.madeExtras.hasReportedMisuse = true
      runtime.report(StoreMisuse.lateHandle, from: describe(run))
    }
    return true
  }

  final func givePrivateCopy(to run: Run) {
    guard run.extras?.privateCopy == nil else { return }
    if runtime.openWrites > 0 { runtime.checkOverlap(whole.offset(by: base), keyPath: nil) }
    if hasStaleFields { refresh(whole) }
    run.madeExtras.privateCopy = copyState()
  }

  private final func privateBase(for run: Run) -> UnsafeMutableRawPointer? {
    guard isFenced(run) else { return nil }
    // A run that is called off in the middle of a write is fenced when that write ends.
    if runtime.openWrites > 0 && run.phase == .running && run.extras?.privateCopy == nil { return nil }
    givePrivateCopy(to: run)
    return run.extras?.privateCopy?.base
  }

  private final func announceWrite(_ range: ByteRange, of keyPath: AnyKeyPath, kind: WriteKind, by accessor: Accessor) {
    admitObservers()
    if hasStaleFields { refresh(range) }
    var needsCommit: Bool = false
    if !accessor.isParent {
      if let attachment = extras?.attachment {
        // A child is committed ahead of its ancestors, so that the event of a write comes before any news of it.
        if runtime.isRecording || observers != nil || attachment.link?.structure != nil { scheduleCommit(by: accessor) }
        warnAncestors(of: range, kind: kind, by: accessor)
      }
      if runtime.isRecording { needsCommit = recordWrite(by: accessor) }
    }
    if let observers, observers.willWrite(range, kind: kind) {
      if case .binding = accessor, kind != .repeating { observers.insist(on: keyPath) }
      needsCommit = true
    }
    if let extras {
      for link in extras.links where link.range.overlaps(range) {
        link.willWrite(to: keyPath, kind: kind, by: accessor)
        needsCommit = true
      }
    }
    if needsCommit { scheduleCommit(by: accessor) } else { updateConcern() }
  }

  final func scheduleCommit(by accessor: Accessor) {
    let agenda: Agenda = runtime.agenda
    agenda.feedback.noteWork()
    if let run = accessor.run {
      agenda.hookRound = run.hookRound
    } else if !agenda.isDelivering && !agenda.isCommitting {
      agenda.hookRound = 0
    }
    guard !awaitsCommit else { return }
    awaitsCommit = true
    agenda.written.append(self)
    runtime.hasWork = true
  }

  /// Lets children and observers know of the writes that have just ended.
  final func commit() {
    awaitsCommit = false
    if let extras {
      for link in extras.links { link.reconcile() }
      if hasStaleFields { refresh(whole) }
      if let link = extras.attachment?.link, link.structure != nil { link.checkKey(of: self) }
      if let (old, author) = extras.recordedWrite.take() { record(.changed(old: old, new: storedState), by: author) }
    }
    guard let observers else { return }
    observers.conclude { runtime.schedule($0) }
    if observers.mask != concern.load(ordering: .relaxed) { updateConcern() }
  }

  /// Lets in observers that have subscribed since the last write. The caller sees to it that `catchUp` follows.
  final func admitObservers() {
    guard let observers, observers.hasNews, runtime.openWrites == 0 else { return }
    if hasStaleFields { refresh(whole) }
    observers.admit(deliver: runtime.schedule)
  }
}

extension Runtime {
  @inlinable @inline(__always)
  package func endWrite() {
    openWrites &-= 1
    if openWrites > 0 { endInnerWrite() } else if hasWork { catchUp() }
  }

  @usableFromInline
  func endInnerWrite() {
    agenda.innerWrites.removeLast()
  }

  /// Called only while some write is open.
  func isWriting(_ addresses: ByteRange) -> Bool {
    outermostWrite.overlaps(addresses) || (openWrites > 1 && agenda.innerWrites.contains(where: addresses.overlaps))
  }

  func checkOverlap(_ addresses: ByteRange, keyPath: AnyKeyPath?) {
    if isWriting(addresses) { fatalError(StoreMisuse.overlap(keyPath).description) }
  }
}
