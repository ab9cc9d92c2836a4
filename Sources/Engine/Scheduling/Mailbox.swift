import CueSupport
import Synchronization

/// Work handed over from any thread. It is read before any job that its sender enqueues later.
@usableFromInline
struct Mailbox: ~Copyable, Sendable {
  struct Letter {
    let open: @Sendable () -> Void
  }

  final class Contents: Sendable {
    let state: Locked<(letters: [Letter], isWakeScheduled: Bool)> = Locked(([], false))
    let answered: Locked<[ReplySlot]> = Locked([])
  }

  private let contents: LazyReference<Contents> = LazyReference()
  @usableFromInline let isFilled: Atomic<Bool> = Atomic(false)
  /// Used only on the executor.
  let isBeingRead: Atomic<Bool> = Atomic(false)

  @inlinable @inline(__always)
  var hasMail: Bool { isFilled.load(ordering: .acquiring) }

  /// Calls `wake` unless an earlier wake is still on its way.
  func add(_ letter: Letter, wake: () -> Void) {
    contents.load { Contents() }.state.withLock { state in
      state.letters.append(letter)
      isFilled.store(true, ordering: .releasing)
      // Under the lock, or a second poster could resume a task before this wake is in the queue.
      if !exchange(&state.isWakeScheduled, with: true) { wake() }
    }
  }

  func add(answered slot: ReplySlot) {
    contents.load { Contents() }.answered.withLock { $0.append(slot) }
  }

  func takeAnswered() -> [ReplySlot] { contents.load()?.answered.withLock { exchange(&$0, with: []) } ?? [] }

  func takeAll(wasWoken: Bool) -> [Letter] {
    contents.load { Contents() }.state.withLock { state in
      if wasWoken { state.isWakeScheduled = false }
      isFilled.store(false, ordering: .releasing)
      return exchange(&state.letters, with: [])
    }
  }
}

extension Runtime {
  /// Runs `work` on the executor. It may be called from any thread.
  func post(_ work: @escaping @Sendable () -> Void) {
    mailbox.add(Mailbox.Letter(open: work)) { host.enqueue { self.readMail(wasWoken: true) } }
    host.didPost()
  }

  /// Has the answer that a slot has taken announced. It may be called from any thread.
  func post(answerIn slot: ReplySlot) {
    mailbox.add(answered: slot)
    post { self.announceAnswers() }
  }

  /// Ends the waits that have been answered, ahead of the mail. Call it before acting on who awaits whom.
  func announceAnswers() {
    for slot in mailbox.takeAnswered() { slot.announce() }
  }

  /// Unless it was woken for this, it reads the mail only where an action could start, and no handler is being started.
  @usableFromInline
  func readMail(wasWoken: Bool) {
    let isFree: Bool = canStartNow && !drain.isInsideFirstStretch && !mailbox.isBeingRead.load(ordering: .relaxed)
    guard wasWoken || isFree else { return }
    mailbox.isBeingRead.store(true, ordering: .relaxed)
    for letter in mailbox.takeAll(wasWoken: wasWoken) { enter(for: nil, letter.open) }
    mailbox.isBeingRead.store(false, ordering: .relaxed)
  }
}
