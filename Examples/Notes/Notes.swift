import Cue
import CueCommands
import ExampleSupport

struct Note: Model, Equatable {
  let id: Int
  var text: String
}

actor SampleNotes: Remote {
  struct NotFound: Error, CustomStringConvertible {
    let description: String
  }

  private var notes: [Int: String] = [1: "Buy oat milk", 2: "Return the ladder", 3: "Water the ferns"]

  func all() -> [Note] { notes.sorted { $0.key < $1.key }.map(Note.init) }

  func item(_ id: Int) throws -> Note {
    guard let text = notes[id] else { throw NotFound(description: "there is no note \(id)") }
    return Note(id: id, text: text)
  }

  func save(_ item: Note) {
    notes[item.id] = item.text
  }

  func delete(_ id: Int) throws {
    notes[try item(id).id] = nil
  }
}

@main
struct Notes {
  @MainActor
  static func main() async throws {
    Console.refuseArguments(program: "Notes")
    let bus: CommandBus = CommandBus()
    try bus.registerFeatures(over: SampleNotes())
    let store: Store<Void, any Command> = Store(state: (), interactor: bus) { Console.say("That failed: \($0.error).") }
    let line: @Sendable (Note) -> String = { "\($0.id): \($0.text)" }
    // The cached copy and the remote's are both published; the second is shown only if it differs.
    let reactions: SubscriptionToken = SubscriptionToken([
      shown(bus.events(of: List<Note>.self)) { $0.isEmpty ? ["There are no notes."] : $0.map(line) },
      shown(bus.events(of: Detail<Note>.self)) { [line($0)] },
      bus.react(to: Update<Note>.self, data: { Console.say("Saved \(line($0))") }),
      bus.react(to: Delete<Note>.self, data: { _ in Console.say("Deleted.") }),
    ])
    let run: @MainActor ((any Command)?) async -> Bool = { command in
      if let command { await store.dispatch(command) }
      return command != nil
    }
    await Console.runShell([
      ShellCommand("list", "list the notes") { _ = await run(List<Note>()) },
      ShellCommand("show NUMBER", "show one note") { (id: String) in await run(Int(id).map(Detail<Note>.init)) },
      ShellCommand("update NUMBER TEXT", "change or add a note") { (text: String) in
        guard let id = Int(text.wordAndRest.word), !text.wordAndRest.rest.isEmpty else { return false }
        return await run(Update(item: Note(id: id, text: text.wordAndRest.rest)))
      },
      ShellCommand("delete NUMBER", "delete a note") { (id: String) in await run(Int(id).map(Delete<Note>.init)) },
    ])
    reactions.cancel()
  }

  private static func shown<Subject>(
    _ events: Flow<CommandEvent<Subject>, Never>, as lines: @escaping @Sendable (Subject.Output) -> [String]
  ) -> SubscriptionToken {
    events.map { event -> [String] in if case .data(let output) = event.phase { lines(output) } else { [] } }
      .removeDuplicates().sink { $0.forEach(Console.say) }
  }
}
