import CueObservation
import CueSupport

/// Someone who hears a store's events, on its executor and in order with its notifications.
struct Listener {
  let origin: ObserverOrigin
  let lifetime: Lifetime
  let hear: (StoreEvent) -> Void
}

extension Runtime {
  /// The caller sees to it that `catchUp` follows.
  func record(_ detail: StoreEvent.Detail, by author: StoreEvent.Author, for only: Lifetime? = nil) {
    let event: StoreEvent = StoreEvent(detail: detail, author: author, time: .init(offset: timekeeper.elapsed))
    schedule(
      Delivery { [listeners = agenda.listeners] feedback in
        listeners.forEachMember { listener in
          guard !listener.lifetime.hasEnded, only == nil || only === listener.lifetime else { return }
          feedback.call(listener.origin) { listener.hear(event) }
        }
      })
  }

  func removeListeners() {
    guard isRecording else { return }
    isRecording = false
    for listener in agenda.listeners.removeAll() { listener.lifetime.end() }
  }
}

extension Node {
  /// Calls `hear` with this node's state, then with each event of the whole tree, until `lifetime` ends.
  ///
  /// The store ends `lifetime` when it is released.
  package final func listen(during lifetime: Lifetime, _ hear: @escaping (StoreEvent) -> Void) {
    guard !isClosed else { return lifetime.end() }
    let listener: Listener = Listener(
      origin: ObserverOrigin(describe: { "a listener to the store's events" }), lifetime: lifetime, hear: hear)
    let key: Int = runtime.agenda.listeners.add(listener)
    runtime.isRecording = true
    for node in root.subtree { node.updateConcern() }
    lifetime.onEnd { [weak runtime] in
      guard let runtime else { return }
      runtime.post {
        _ = runtime.agenda.listeners.remove(key)
        runtime.isRecording = runtime.agenda.listeners.count > 0
      }
    }
    runtime.outsideWrites { [self] in
      if hasStaleFields { refresh(whole) }
      runtime.record(.initial(storedState), by: author(role: .store, label: "the store"), for: lifetime)
      runtime.catchUp()
    }
  }

  /// Names a run in a report, with the line that dispatched it.
  package final func describe(_ run: Run) -> String {
    run.isHook ? author(of: run).name : "action \(author(of: run).name), dispatched at \(run.site)"
  }

  final func record(_ detail: StoreEvent.Detail, by author: StoreEvent.Author) {
    runtime.record(detail, by: author)
  }

  final func author(of run: Run) -> StoreEvent.Author {
    if let known = run.extras?.author { return known }
    if run.isHook { return author(ofHook: run.subject, serial: run.serial) }
    return StoreEvent.Author(
      role: run.isErrand ? .errand : .action, subject: run.subject, site: run.site, id: run.serial, path: path)
  }

  final func author(ofHook hook: any Sendable, serial: Int) -> StoreEvent.Author {
    StoreEvent.Author(role: .hook, subject: hook, id: serial, path: path)
  }

  /// Fixes who a run is and who sent it, while both are known.
  final func introduce(_ run: Run, sentBy sender: Run?) {
    var author: StoreEvent.Author = author(of: run)
    if let sender, sender.isGate {
      (author.sender, author.senderID) = (sender.extras?.author?.sender, sender.extras?.author?.senderID)
    } else if let sender {
      author.sender = (sender.isHook ? .hook : .action, sender.subject)
      author.senderID = sender.extras?.author?.id ?? sender.serial
    }
    run.madeExtras.author = author
    run.madeExtras.dispatchedAt = runtime.timekeeper.elapsed
  }

  final func recordStart(of run: Run) {
    guard !run.isGate, !run.isHook else { return }
    record(.started, by: author(of: run))
    runtime.deliverNow()
  }

  /// A gate's outcome is recorded only if it has no inner run to tell it: a middleware dropped or failed the action.
  final func recordEnd(of run: Run, _ outcome: ActionOutcome) {
    guard !run.isHook, !run.isGate || run.extras?.awaited.wasEverUsed != true else { return }
    let duration: Duration = run.extras?.dispatchedAt.map { runtime.timekeeper.elapsed - $0 } ?? .zero
    record(.ended(outcome, after: duration, reason: run.calledOffBecause), by: author(of: run))
  }

  /// Each firing is an author of its own, so that a timeline or an undo step can tell two apart.
  final func recordFiring(of run: HookRun, element: any Sendable) {
    runtime.lastSerial &+= 1
    run.madeExtras.author = author(ofHook: run.subject, serial: runtime.lastSerial)
    record(.fired(run.subscription?.mayRevealSecrets == true ? nil : element), by: author(of: run))
    runtime.catchUp()
  }

  final func recordFenced(_ request: String, by run: Run) {
    let reason: String =
      run.calledOffBecause?.rawValue ?? (run.isResolved ? "its handler had ended" : "it was being called off")
    record(.fenced(request: request, reason: reason), by: author(of: run))
  }

  /// Keeps the state from before a write. Returns false if it cannot be read, inside another node's open write.
  final func recordWrite(by accessor: Accessor) -> Bool {
    guard extras?.recordedWrite == nil else { return true }
    if runtime.openWrites > 0 && runtime.isWriting(whole.offset(by: base)) { return false }
    if hasStaleFields { refresh(whole) }
    madeExtras.recordedWrite = (storedState, author(of: accessor))
    return true
  }

  private final func author(of accessor: Accessor) -> StoreEvent.Author {
    switch accessor {
    case .handle(let run), .cleanUp(let run): author(of: run)
    case .binding: author(role: .binding, label: "a binding")
    case .store(let write): StoreEvent.Author(role: .store, label: write.label, storeWrite: write, path: path)
    case .parent: author(role: .store, label: "the parent")
    }
  }

  private final func author(role: StoreEvent.Author.Role, label: String) -> StoreEvent.Author {
    StoreEvent.Author(role: role, label: label, path: path)
  }
}
