import Cue

extension CommandBus {
  /// The events of every execution of one type of command, for a hook or a loop.
  ///
  /// With `includingHistory`, those that the bus has kept come first.
  public func events<Subject: Command>(
    of type: Subject.Type, includingHistory: Bool = false
  ) -> Flow<CommandEvent<Subject>, Never> {
    broadcast.flow(includingKept: includingHistory).compactMap { $0 as? CommandEvent<Subject> }
  }

  /// The facts of one type. With `includingHistory`, those that the bus has kept come first.
  public func facts<Subject: Fact>(of type: Subject.Type, includingHistory: Bool = false) -> Flow<Subject, Never> {
    broadcast.flow(includingKept: includingHistory).compactMap { $0 as? Subject }
  }

  /// Calls back, on the publisher's thread, for each execution of one type of command, until the token goes.
  ///
  /// `SubscriptionToken([...])` joins tokens so that they end together.
  public func react<Subject: Command>(
    to type: Subject.Type, includingHistory: Bool = false, waiting: @escaping @Sendable () -> Void = {},
    data: @escaping @Sendable (Subject.Output) -> Void = { _ in },
    error: @escaping @Sendable (any Error) -> Void = { _ in }
  ) -> SubscriptionToken {
    events(of: type, includingHistory: includingHistory).sink { event in
      switch event.phase {
      case .waiting: waiting()
      case .data(let output): data(output)
      case .failed(let failure): error(failure)
      case .progress, .cancelled: break
      }
    }
  }
}
