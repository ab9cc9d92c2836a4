import Cue

struct Message: Codable, Equatable, Sendable {
  static let me: String = "you"

  var author: String
  var text: String
}

enum ConnectionEvent: Equatable, Sendable {
  case connected
  case received(String, room: String)
  /// A line came that is no message. The text says why.
  case refused(String)
}

protocol ChatService: Sendable {
  func history(of room: String) async throws -> [Message]
  func send(_ text: String, in room: String) async throws
  func messages(in room: String) -> Flow<Message, Never>
  func search(_ query: String, among messages: [Message]) async throws -> [Message]
  func cacheDraft(_ draft: String, in room: String) async

  /// Subscribing connects, and the flow fails when the connection is lost. It is `nil` if there is nothing to connect to.
  var connection: Flow<ConnectionEvent, any Error>? { get }

  /// Ends each room's messages, after those that are still on their way.
  func finish() async
}

extension [Message] {
  func matching(_ query: String) -> [Message] {
    let query: String = query.lowercased()
    return filter { $0.text.lowercased().contains(query) }
  }
}
