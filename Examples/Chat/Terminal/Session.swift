import Cue
import ExampleSupport

/// Turns what the user types into actions.
@MainActor
final class Session {
  private static let help: [String] = [
    "TEXT            send a message",
    "/search TEXT    print the matching messages",
    "/rooms          list the rooms",
    "/open ROOM      open a room, making it if it is new (Tab goes to the next)",
    "/close          close the room",
    "/delete ROOM    delete a room, after /yes or /no",
    "/draft [TEXT]   show or set the room's draft",
    "/retry          load the history again",
    "/help           show this",
    "/quit           leave",
  ]
  /// How long the end of input waits for a peer to take what is unsent.
  private static let patience: Duration = .seconds(10)

  private let store: AppStore
  private let service: any ChatService
  private let screen: Screen
  private let presenter: Presenter
  private var unsent: [Int: (room: RoomStore, text: String)] = [:]
  private var sendCount: Int = 0
  /// Set from text that did not fit until another key, so that what is left out is one piece.
  private var isLineFull: Bool = false
  private let unsentCount: CurrentValue<Int> = CurrentValue(0)

  init(store: AppStore, service: any ChatService, screen: Screen, presenter: Presenter) {
    (self.store, self.service, self.screen, self.presenter) = (store, service, screen, presenter)
  }

  func run() async {
    await store.dispatch(.open(AppState.defaultRoom))
    guard !screen.isInteractive else { return await readKeys() }
    await Console.forEachLine(handle)
    _ = try? await unsentCount.filter { $0 == 0 }.first(timeout: Self.patience)
    await service.finish()
    for room in store.childIDs(of: \.rooms).compactMap({ store.childStore(\.rooms, id: $0) as RoomStore? }) {
      for await _ in room.hookStatuses(of: RoomHook.messageReceived).filter({ $0 != .running }).prefix(1) {}
    }
  }

  /// Calls off what is left. Text that was never sent is named, and goes back to its room's draft.
  func end() async {
    if store.isConnected || service.connection == nil {
      _ = try? await unsentCount.filter { $0 == 0 }.first(timeout: .seconds(1))
    }
    for (_, message) in unsent.sorted(by: { $0.key < $1.key }) {
      Console.printError("Not sent: \(message.text.safeForTerminal)")
    }
    store.cancelAll()
  }

  private func readKeys() async {
    screen.say("* Type a message, or /help.")
    var decoder: KeyDecoder = KeyDecoder()
    for await bytes in Console.bytes() {
      for key in decoder.decode(bytes) {
        let wasLineFull: Bool = exchange(&isLineFull, with: false)
        switch key {
        case .text(let text): isLineFull = wasLineFull || !insert(text)
        case .edit(let edit): changeInput { $0.apply(edit) }
        case .tab: await openNextRoom()
        case .interrupt: return
        case .endOfInput: if screen.input.text.isEmpty { return }
        case .enter: if await !submit() { return }
        }
      }
    }
  }

  /// Returns whether all of it fits.
  private func insert(_ text: String) -> Bool {
    if changeInput({ $0.insert(text, limit: LineDecoder.limit) }) { return true }
    screen.say("* The line holds at most \(LineDecoder.limit) bytes, and the rest is left out. Send it in parts.")
    return false
  }

  /// A message is the room's draft as it is typed; a command is not.
  private func changeInput<Result>(_ change: (inout InputLine) -> Result) -> Result {
    let result: Result = change(&screen.input)
    let line: InputLine = screen.input
    let wasCommand: Bool = exchange(&screen.isTypingCommand, with: line.isCommand)
    let draft: String = line.isCommand ? "" : line.text
    if !wasCommand || !draft.isEmpty { store.room?.draft = draft }
    return result
  }

  /// Returns false to leave.
  private func submit() async -> Bool {
    let line: InputLine = changeInput { exchange(&$0, with: InputLine()) }
    let texts: [String] = line.text.split(whereSeparator: \.isNewline).filter { !$0.allSatisfy(\.isWhitespace) }
      .map(String.init)
    guard !texts.isEmpty else { return true }
    guard line.hasLineBreaks else { return await handle(line.text) }
    await inRoom { room in for text in texts { await send(text, in: room) } }
    return true
  }

  private func openNextRoom() async {
    let rooms: [String] = store.childIDs(of: \.rooms)
    guard let next = rooms.drop(while: { $0 != store.openRoom }).dropFirst().first ?? rooms.first else { return }
    await open(next)
  }

  /// Returns false to leave.
  private func handle(_ line: String) async -> Bool {
    let (word, rest): (String, String) = line.wordAndRest
    switch word {
    case "/quit": return false
    case "/help": Self.help.forEach(screen.say)
    case "/rooms":
      for room in store.rooms {
        screen.say("* \(room.id): \(room.id == store.openRoom ? "open" : "\(room.unread) unread")")
      }
    case "/open" where !rest.isEmpty && rest.wordAndRest.rest.isEmpty: await open(rest)
    case "/delete" where !rest.isEmpty: await store.dispatch(.askToDelete(rest))
    case "/open", "/delete": screen.say("* \(word) needs a room's name, in one word.")
    case "/close":
      await store.dispatch(.close)
      screen.say("* No room is open. Try /rooms, or /open ROOM.")
    case "/yes", "/no":
      let choice: Prompt<AppAction>.Choice? = store.prompt?.choices.first { ($0.role == .cancel) == (word == "/no") }
      if let choice { store.choose(choice, in: \.prompt) } else { screen.say("* There is no question to answer.") }
    case "/search" where rest.isEmpty: screen.say("* /search needs some text.")
    case "/search": await inRoom { await search(rest, in: $0) }
    case "/retry": await inRoom { await $0.dispatch(.load) }
    case "/draft": await inRoom { if rest.isEmpty { screen.say("* Draft: \($0.draft)") } else { $0.draft = rest } }
    case _ where word.hasPrefix("/"): screen.say("* Unknown command \(word). Try /help.")
    default: await inRoom { await send(line, in: $0) }
    }
    return true
  }

  private func inRoom(_ body: @MainActor (RoomStore) async -> Void) async {
    guard let room = store.room else { return screen.say("* No room is open. Try /open \(AppState.defaultRoom).") }
    await body(room)
  }

  private func open(_ room: String) async {
    guard room != store.openRoom else { return screen.say("* \(room) is open already.") }
    screen.say("* Opening \(room).")
    await store.dispatch(.open(room))
  }

  private func search(_ query: String, in room: RoomStore) async {
    do {
      let matches: [Message] = try await room.dispatch(awaiting: { .search(query, $0) })
      screen.say("* \(matches.count) \(matches.count == 1 ? "match" : "matches") for \"\(query)\"")
      for message in matches { presenter.show(message, indent: "  ") }
    } catch {
      if !(error is CancellationError) { screen.say("* The search failed: \(error)") }
    }
  }

  private func send(_ text: String, in room: RoomStore) async {
    let kept: String = exchange(&room.draft, with: text)
    let task: ActionTask = room.start(.send)
    if !kept.isEmpty { room.draft = kept }
    sendCount += 1
    unsent[sendCount] = (room, text)
    unsentCount.send(unsent.count)
    let tracking: Task<Void, Never> = Task { [number = sendCount] in
      _ = await task.outcome
      unsent[number] = nil
      unsentCount.send(unsent.count)
    }
    if service.connection != nil && !store.isConnected {
      screen.say("* Queued: \(text)")
    } else if !screen.isInteractive && service.connection == nil {
      await tracking.value
    } else if !screen.isInteractive {
      _ = try? await unsentCount.filter { $0 == 0 }.first(timeout: .milliseconds(200))
    }
  }
}
