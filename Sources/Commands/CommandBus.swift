import Cue
import CueSupport

/// Routes commands to their handlers, and tells listeners what comes of them. It may be used from any thread.
///
/// A handler runs in the task that executes its command, so inside an action it is cancelled, scheduled and explored
/// with that action. The bus is also an interactor: `Store(state: (), interactor: bus)` starts commands without
/// waiting, and logs them.
public final class CommandBus: Sendable {
  private struct Handler<Subject: Command> {
    let run: @Sendable (Subject, CommandReporter<Subject.Output>) async throws -> Subject.Output
  }

  /// `nil` once the bus is invalidated.
  private let handlers: Locked<[ObjectIdentifier: any Sendable]?> = Locked([:])
  private let commandMiddleware: [BusMiddleware<any Command>]
  private let eventMiddleware: [BusMiddleware<any BusEvent>]
  private let onError: @Sendable (any Error) -> Void
  let broadcast: Broadcast<any BusEvent>

  /// Makes a bus.
  /// - Parameters:
  ///   - commandMiddleware: The steps that each command passes before its handler.
  ///   - eventMiddleware: The steps that each event passes before its listeners.
  ///   - historyLimit: How many of the latest events to keep for listeners that come late.
  ///   - onError: Gets the errors that have no caller to be thrown to: those of event middleware. By default they go
  ///     to standard error.
  public init(
    commandMiddleware: [BusMiddleware<any Command>] = [], eventMiddleware: [BusMiddleware<any BusEvent>] = [],
    historyLimit: Int = 0, onError: (@Sendable (any Error) -> Void)? = nil
  ) {
    self.commandMiddleware = commandMiddleware
    self.eventMiddleware = eventMiddleware
    self.onError = onError ?? { Platform.printError("Cue: command bus: \(Dump.describe($0))") }
    broadcast = Broadcast(keepingLatest: historyLimit)
  }

  /// Makes `handler` the one handler of a type of command. Each specialisation of a generic command is its own type.
  /// - Throws: ``CommandBusError`` if the type has a handler already, which stays, or the bus is invalidated.
  public func register<Subject: Command>(
    _ type: Subject.Type,
    handler: @escaping @Sendable (Subject, CommandReporter<Subject.Output>) async throws -> Subject.Output
  ) throws {
    try handlers.withLock { handlers in
      guard handlers != nil else { throw Self.invalidated }
      guard handlers?[ObjectIdentifier(type)] == nil, !(type is any SelfHandlingCommand.Type) else {
        throw CommandBusError(
          description: "\(type) has a handler already. A command has one; to do more, listen to its events.")
      }
      handlers?[ObjectIdentifier(type)] = Handler(run: handler)
    }
  }

  /// Carries out a command, and returns this execution's final output.
  /// - Throws: The handler's or a middleware's error; `CancellationError` if the task is cancelled or a middleware
  ///   drops the command; ``CommandBusError`` if there is no handler or the bus is invalidated.
  @discardableResult
  public nonisolated(nonsending) func execute<Subject: Command>(_ command: Subject) async throws -> Subject.Output {
    guard let passed = try BusMiddleware.run(commandMiddleware, on: command) else { throw CancellationError() }
    return try await carryOut(passed, expecting: Subject.Output.self)
  }

  /// Tells the listeners of a fact.
  public func post(_ fact: some Fact) {
    publish(fact)
  }

  /// Drops the handlers and ends every listener. Executions in flight publish no more, and throw when they end.
  public func invalidate() {
    _ = handlers.withLock { $0.take() }
    broadcast.finish()
  }

  private static var invalidated: CommandBusError {
    CommandBusError(description: "The command bus has been invalidated. Make a new one.")
  }

  private nonisolated(nonsending) func carryOut<Subject: Command, Expected>(
    _ command: Subject, expecting _: Expected.Type
  ) async throws -> Expected {
    let hasEnded: Promise<Bool> = Promise()
    let report: @Sendable (CommandEvent<Subject>.Phase) -> Void = { [self] in
      if hasEnded.current == nil { publish(CommandEvent(command, $0)) }
    }
    do {
      let handler: Handler<Subject> = try handler(for: command, expecting: Expected.self)
      report(.waiting)
      let output: Subject.Output = try await withTaskCancellationHandler {
        try await handler.run(
          command, CommandReporter(onProgress: { report(.progress($0)) }, onData: { report(.data($0)) }))
      } onCancel: {
        hasEnded.resolve(true)
      }
      try Task.checkCancellation()
      guard handlers.withLock({ $0 != nil }), let expected = output as? Expected else { throw Self.invalidated }
      hasEnded.resolve(true)
      publish(CommandEvent(command, .data(output)))
      return expected
    } catch {
      hasEnded.resolve(true)
      publish(CommandEvent(command, error is CancellationError ? .cancelled : .failed(error)))
      throw error
    }
  }

  private func handler<Subject: Command>(for command: Subject, expecting output: Any.Type) throws -> Handler<Subject> {
    guard let handlers = handlers.withLock({ $0 }) else { throw Self.invalidated }
    guard output == Subject.Output.self else {
      throw CommandBusError(
        description: "Middleware put \(Subject.self) in place of a command that gives \(output). "
          + "A replacement must have the same Output.")
    }
    if let registered = handlers[ObjectIdentifier(Subject.self)] as? Handler<Subject> { return registered }
    guard let selfHandling = command as? any SelfHandlingCommand<Subject.Output> else {
      throw CommandBusError(
        description: "\(Subject.self) has no handler. Register one, or conform it to SelfHandlingCommand.")
    }
    return Handler { _, reporter in try await selfHandling.handle(reporter) }
  }

  private func publish(_ event: any BusEvent) {
    do {
      if let passed = try BusMiddleware.run(eventMiddleware, on: event) { broadcast.send(passed) }
    } catch {
      onError(error)
    }
  }
}

extension CommandBus: Interactor {
  /// Executes the command.
  public func onAction(_ action: any Command, store: isolated MutatingStore<Void, any Command>) async throws {
    _ = try await execute(action)
  }
}
