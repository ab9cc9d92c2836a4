import CueObservation
import CueSupport

/// What the log keeps about a node's writes until they are committed.
final class WriteRecord {
  let oldState: any Sendable
  /// `nil` while the write may yet come to nothing.
  var author: StoreEvent.Author?

  init(oldState: any Sendable) {
    self.oldState = oldState
  }
}

/// Puts what happens in a node into words and into ``StoreEvent``s.
struct Recorder {
  let node: Node

  private var runtime: Runtime { node.runtime }
  private var path: String { node.attachment?.path ?? "" }

  func addListener(during lifetime: Lifetime, needingWholeState: Bool, _ hear: @escaping (StoreEvent) -> Void) {
    guard !node.status.isClosed else { return lifetime.end() }
    runtime.add(EventLog.Listener(lifetime: lifetime, needsWholeState: needingWholeState, hear: hear))
    if needingWholeState { runtime.log?.root = node.root }
    for node in node.root.subtree { Subscriptions(node: node).updateMask() }
    runtime.outsideWrites {
      node.copyInChildren()
      runtime.record(.initial(node.state.value), by: authorOfStore, for: lifetime)
    }
  }

  // MARK: Authors

  var authorOfStore: StoreEvent.Author { author(role: .store, label: "the store") }

  /// Names a run in a report, with the line that dispatched it.
  func describe(_ run: Run) -> String {
    run.kind == .hook ? author(of: run).name : "action \(author(of: run).name), dispatched at \(run.site)"
  }

  func author(of run: Run) -> StoreEvent.Author {
    if let known = run.trace?.author { return known }
    if run.kind == .hook { return author(ofHook: run.subject, id: run.authorID) }
    return StoreEvent.Author(
      role: run.kind == .effect ? .effect : .action, subject: run.subject, site: run.site, id: run.serial, path: path,
      senderID: run.senderID == 0 ? nil : run.senderID)
  }

  func author(ofHook hook: any Sendable, id: Int) -> StoreEvent.Author {
    StoreEvent.Author(role: .hook, subject: hook, id: id, path: path)
  }

  /// Fixes who a run is and who sent it, while both are known.
  func introduce(_ run: Run, sentBy sender: Run?) {
    var author: StoreEvent.Author = author(of: run)
    if let sender, sender.kind == .middlewareChain {
      author.sender = sender.trace?.author?.sender
    } else if let sender {
      author.sender = (sender.kind == .hook ? .hook : .action, sender.subject)
    }
    run.madeTrace.author = author
    run.madeTrace.dispatchedAt = runtime.timekeeper.elapsed
  }

  // MARK: Runs

  func record(_ detail: StoreEvent.Detail, by run: Run) {
    if runtime.isRecording { runtime.record(detail, by: author(of: run)) }
  }

  func recordStart(of run: Run) {
    guard run.kind != .middlewareChain else { return }
    record(.started, by: run)
    runtime.deliverNow()
  }

  /// A middleware chain's outcome is recorded only if it has no inner run to tell it: it dropped or failed the action.
  func recordEnd(of run: Run, _ outcome: ActionOutcome) {
    guard run.kind != .middlewareChain || run.waits?.awaited.wasEverUsed != true else { return }
    let duration: Duration = run.trace?.dispatchedAt.map { runtime.timekeeper.elapsed - $0 } ?? .zero
    record(.ended(outcome, after: duration, reason: run.state.callOffReason), by: run)
  }

  func recordFenced(_ request: String, by run: Run) {
    record(Self.fenced(request, by: run), by: run)
  }

  static func fenced(_ request: String, by run: Run) -> StoreEvent.Detail {
    let reason: String =
      run.state.callOffReason?.rawValue
      ?? (run.signal.outcome == nil ? "it was being called off" : "its handler had ended")
    return .fenced(request: request, reason: reason)
  }

  // MARK: Writes

  /// Keeps the state from before a write, and who makes it. Returns whether `recordWrite` must follow.
  func note(_ stage: FieldWrite.Stage, by accessor: Accessor) -> Bool {
    // The state cannot be read inside an exclusive write of its own that began before anyone listened.
    if node.pendingRecord == nil, stage.hasOldValues,
      !runtime.writes.isWrittenExclusively(node.state.whole.offset(by: node.state.address))
    {
      _ = StateAccess(node: node).prepareReadAsItIs(node.state.whole, of: nil, by: nil)
      node.pendingRecord = WriteRecord(oldState: node.state.value)
    }
    guard let record = node.pendingRecord else { return false }
    if stage.isCertain && record.author == nil { record.author = author(of: accessor) }
    return true
  }

  func recordWrite() {
    guard let record = node.pendingRecord.take(), let author = record.author else { return }
    runtime.record(.changed(old: record.oldState, new: node.state.value), by: author)
  }

  func author(of accessor: Accessor) -> StoreEvent.Author {
    switch accessor {
    case .handle(let token), .cleanUp(let token): author(of: token.run)
    case .binding: author(role: .binding, label: "a binding")
    case .store(let write): StoreEvent.Author(role: .store, label: write.label, storeWrite: write, path: path)
    case .parent, .child: authorOfStore
    }
  }

  private func author(role: StoreEvent.Author.Role, label: String) -> StoreEvent.Author {
    StoreEvent.Author(role: role, label: label, path: path)
  }
}
