import Cue
import CueCommands
import CueTesting
import Testing

@Suite(.timeLimit(.standard))
@MainActor
struct CommandBusTests {
  private struct Fetch<Value: Sendable>: Command {
    typealias Output = Value

    var key: Int = 0
  }

  private struct Twice: SelfHandlingCommand {
    let number: Int

    func handle(_ reporter: CommandReporter<Int>) async throws -> Int {
      guard number >= 0 else { throw Oops() }
      reporter.progress(0.5)
      reporter.publish(number)
      return number * 2
    }
  }

  private struct Ping: Fact, Equatable {
    let number: Int
  }

  @Test func eachCommandTypeHasExactlyOneHandler() async throws {
    let bus: CommandBus = CommandBus()
    try bus.register(Fetch<Int>.self) { command, _ in command.key }
    #expect(await failureText { try bus.register(Fetch<Int>.self) { _, _ in 0 } }.contains("has a handler already"))
    #expect(await failureText { try bus.register(Twice.self) { _, _ in 0 } }.contains("has a handler already"))
    #expect(await failureText { try await bus.execute(Fetch<String>()) }.contains("Fetch<String> has no handler"))
    #expect(try await bus.execute(Fetch<Int>(key: 3)) == 3)
  }

  @Test func reactionsHearEachPhaseUntilTheirTokensGo() async throws {
    let (bus, log): (CommandBus, Recorder<String>) = (CommandBus(), Recorder())
    let tokens: SubscriptionToken = SubscriptionToken([
      bus.react(
        to: Twice.self, waiting: { log.add("waiting") }, data: { log.add("\($0)") }, error: { log.add("\($0)") }),
      bus.events(of: Twice.self).sink { if case .progress(let share) = $0.phase { log.add("\(share)") } },
    ])
    #expect(try await bus.execute(Twice(number: 2)) == 4)
    await #expect(throws: Oops()) { try await bus.execute(Twice(number: -1)) }
    tokens.cancel()
    try await bus.execute(Twice(number: 3))
    #expect(log.values == ["waiting", "0.5", "2", "4", "waiting", "Oops()"])
  }

  @Test func anExecutionGetsItsOwnResultAndIsCancelledWithItsAction() async throws {
    let (bus, gate): (CommandBus, ServiceGate<Int, Int>) = (CommandBus(), ServiceGate(ignoresCancellation: true))
    try bus.register(Fetch<Int>.self) { command, _ in try await gate.call(command.key) }
    let store: ModelTestStore = makeTestStore(hook: { store in
      HookStream(bus.events(of: Fetch<Int>.self)) { store.log.append("\($0.command.key) \($0.phase)") }
    })
    let tasks: [ActionTask] = [1, 2].map { key in store.start(Job { $0.count = try await bus.execute(Fetch(key: key)) })
    }
    await store.settle()
    tasks[0].cancel()
    try gate.answer(1, with: 20)
    try gate.answer(with: 10)
    try await store.finish()
    #expect((store.count, store.log) == (20, ["1 waiting", "2 waiting", "2 data(20)", "1 cancelled"]))
  }

  @Test func commandMiddlewarePassesReplacesDropsAndThrows() async throws {
    let log: Recorder<String> = Recorder()
    let judge: BusMiddleware<any Command> = BusMiddleware { command in
      switch (command as? Twice)?.number {
      case 1: .replace(Twice(number: 5))
      case 2: .drop
      case 3: throw Oops()
      case 4: .replace(command)
      case 6: .replace(Fetch<String>())
      default: .pass
      }
    }
    let bus: CommandBus = CommandBus(commandMiddleware: [.logging(to: log.add), judge])
    #expect(try await bus.execute(Twice(number: 1)) == 10)
    #expect(log.values == ["Twice(number: 1)", "Twice(number: 5)"])
    for (number, reason) in [(2, "CancellationError"), (3, "Oops"), (4, "more than 16 times"), (6, "same Output")] {
      #expect(await failureText { try await bus.execute(Twice(number: number)) }.contains(reason))
    }
  }

  @Test func eventMiddlewareAndHistory() async {
    let (errors, seen): (Recorder<String>, Recorder<Int>) = (Recorder(), Recorder())
    let judge: BusMiddleware<any BusEvent> = BusMiddleware { event in
      guard let ping = event as? Ping else { return .drop }
      guard ping.number != 0 else { throw Oops() }
      return ping.number < 0 ? .replace(Ping(number: -ping.number)) : .pass
    }
    let bus: CommandBus = CommandBus(
      eventMiddleware: [.reportingFailures { errors.add("\(type(of: $0)) \($1)") }, judge], historyLimit: 2,
      onError: { errors.add("\($0)") })
    for number in [1, 0, 2, -3] { bus.post(Ping(number: number)) }
    _ = try? await bus.execute(Twice(number: -1))
    let tokens: [SubscriptionToken] = [true, false].map {
      bus.facts(of: Ping.self, includingHistory: $0).sink { seen.add($0.number) }
    }
    bus.post(Ping(number: 4))
    #expect((seen.values, errors.values) == ([2, 3, 4, 4], ["Oops()", "Twice Oops()"]))
    SubscriptionToken(tokens).cancel()
  }

  @Test func aBusIsAnInteractorAndCanBeInvalidated() async throws {
    let bus: CommandBus = CommandBus()
    var events: Flow<CommandEvent<Twice>, Never>.Iterator = bus.events(of: Twice.self).makeAsyncIterator()
    let store: TestStore<Void, any Command> = TestStore(state: (), interactor: bus)
    #expect(await store.dispatch(Twice(number: 1)) == .finished)
    bus.invalidate()
    await store.dispatch(Twice(number: 1))
    #expect(try await events.rest().count == 4)
    #expect(await failureText { try await store.finish() }.contains("has been invalidated"))
  }
}
