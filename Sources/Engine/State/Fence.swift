import CueSupport

/// Keeps a run that has lost its rights away from the state.
///
/// The run goes on against a private copy. Just dropping its writes would make a loop that drains the state endless, and
/// `Task.isCancelled` would miss callbacks that captured the handle.
struct Fence {
  let node: Node

  /// Whether the run may still write and dispatch. If not, the log hears that `request` was refused, and a handle that is
  /// used after its handler is reported.
  func allows(_ request: @autoclosure () -> String?, by run: Run) -> Bool {
    if !run.state.outlivesStore && node.runtime.isReleased { run.signal.revoke() }
    if run.signal.isLive { return true }
    if !run.signal.isRevoked && run.state.wasUsedLate() {
      node.runtime.report(StoreMisuse.lateHandle, from: Recorder(node: node).describe(run))
    }
    if node.runtime.isRecording, let request = request() { Recorder(node: node).recordFenced(request, by: run) }
    return false
  }

  /// The state that the run uses in place of the real one, if it has lost its rights.
  func privateCopy(for run: Run) -> HeapValue? {
    guard !allows(nil, by: run) else { return nil }
    // A run that is called off in the middle of a write is fenced when that write ends or is set aside.
    if node.runtime.writes.isOpen && run.state.phase == .running && run.privateCopy == nil { return nil }
    givePrivateCopy(to: run)
    return run.privateCopy
  }

  func givePrivateCopy(to run: Run) {
    guard run.privateCopy == nil else { return }
    _ = StateAccess(node: node).prepareRead(node.state.whole, of: nil, by: nil)
    run.privateCopy = node.state.copy()
  }
}
