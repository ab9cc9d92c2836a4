extension Runtime {
  /// The one way in: all that writes state, or starts or ends a run, is the `body` of this.
  ///
  /// First it sets aside any write that is waiting in another task. Whatever `body` schedules, it need not see to:
  /// the drain afterwards does. Calls may nest.
  ///
  /// - Parameter readingMail: Whether what other threads posted earlier goes first. That is for commands from outside.
  ///   A handler's stretch must not be interrupted, and a view's read must not run actions.
  @inlinable @inline(__always)
  func enter<Result>(for node: Node?, readingMail: Bool = false, _ body: () throws -> Result) rethrows -> Result {
    assert(isOnExecutor())
    if writes.hasOpenChanges { setAsideChangesOfOtherTasks() }
    if readingMail && mailbox.hasMail { readMail(wasWoken: false) }
    defer {
      if drain.hasWork { drainPendingWork() }
      assert(invariantsHold(in: node))
    }
    return try body()
  }

  /// Traps, rather than returning false, because that is all that an executor offers.
  @usableFromInline
  func isOnExecutor() -> Bool {
    host.assertIsolated()
    return true
  }
}
