import CueSupport
import Synchronization

/// Work handed over from any thread.
final class Mailbox: Sendable {
  struct Letter {
    let open: @Sendable () -> Void
  }

  let contents: Locked<(letters: [Letter], isWakeScheduled: Bool)> = Locked(([], false))
}

extension Runtime {
  /// Runs `work` on the executor, in order with other posts and ahead of any task that the caller resumes afterwards.
  package func post(_ work: @escaping @Sendable () -> Void) {
    mailbox.contents.withLock { mail in
      mail.letters.append(Mailbox.Letter(open: work))
      hasMail.store(true, ordering: .releasing)
      guard !mail.isWakeScheduled else { return }
      mail.isWakeScheduled = true
      // Under the lock, or a second poster could resume a task before this wake is in the queue.
      host.enqueue { self.readMail(wasWoken: true) }
    }
  }

  /// Posts `question`, and waits for its answer.
  package nonisolated(nonsending) func ask<Answer: Sendable>(_ question: @escaping @Sendable () -> Answer) async
    -> Answer
  {
    await withUnsafeContinuation { continuation in post { continuation.resume(returning: question()) } }
  }

  /// Lets what was posted earlier go ahead of a call that is made directly on the executor.
  @inlinable @inline(__always)
  package func readMailFirst() {
    if hasMail.load(ordering: .acquiring) { readMail(wasWoken: false) }
  }

  @usableFromInline
  func readMail(wasWoken: Bool) {
    guard wasWoken || (canStartNow && nesting == 0 && !isReadingMail) else { return }
    let letters: [Mailbox.Letter] = mailbox.contents.withLock { mail in
      if wasWoken { mail.isWakeScheduled = false }
      hasMail.store(false, ordering: .releasing)
      return exchange(&mail.letters, with: [])
    }
    isReadingMail = true
    for letter in letters { letter.open() }
    isReadingMail = false
  }
}
