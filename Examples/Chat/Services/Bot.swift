import Cue

/// The default service: it answers each message, after uneven delays like a real network's.
actor Bot: ChatService {
  private static let openings: [String] = [
    "Tell me more about", "I had not thought of", "Let us come back to", "Noted:",
  ]

  nonisolated let connection: Flow<ConnectionEvent, any Error>? = nil
  private nonisolated let replies: Broadcast<(room: String, message: Message)> = Broadcast()
  private(set) var drafts: [String: String] = [:]
  /// Each reply waits for the one before, so that they keep their order.
  private var lastReply: Task<Void, Never>?

  func history(of room: String) async throws -> [Message] {
    try await Task.sleep(for: Self.delay(60...250))
    return [Message(author: "bot", text: "Welcome to \(room).")]
  }

  func send(_ text: String, in room: String) async throws {
    try await Task.sleep(for: Self.delay(10...80))
    let reply: Message = Message(author: "bot", text: "\(Self.openings.randomElement() ?? "") \"\(text.prefix(40))\"")
    lastReply = Task { [lastReply, replies] in
      try? await Task.sleep(for: Self.delay(200...900))
      await lastReply?.value
      replies.send((room, reply))
    }
  }

  nonisolated func messages(in room: String) -> Flow<Message, Never> {
    replies.compactMap { $0.room == room ? $0.message : nil }
  }

  func search(_ query: String, among messages: [Message]) async throws -> [Message] {
    try await Task.sleep(for: Self.delay(30...400))
    return messages.matching(query)
  }

  func cacheDraft(_ draft: String, in room: String) {
    drafts[room] = draft
  }

  func finish() async {
    await lastReply?.value
    replies.finish()
  }

  /// Mostly short, now and then long.
  private static func delay(_ milliseconds: ClosedRange<Int>) -> Duration {
    .milliseconds(min(Int.random(in: milliseconds), Int.random(in: milliseconds)))
  }
}
