import ExampleSupport

/// The protocol between two chats: one line of UTF-8 a message. The default room's go as they are, so that any tool can
/// take part; another room's go as `/in ROOM TEXT`.
enum Wire {
  static func encode(_ text: String, room: String) throws -> [UInt8] {
    let line: String = room == AppState.defaultRoom && !text.hasPrefix("/in ") ? text : "/in \(room) \(text)"
    guard line.utf8.count <= LineDecoder.limit, !line.utf8.contains(UInt8(ascii: "\n")) else {
      throw NetworkError("A message must be one line of at most \(LineDecoder.limit) bytes. Send it in parts.")
    }
    return Array((line + "\n").utf8)
  }

  static func decode(_ line: Result<String, LineDecoder.Problem>) -> ConnectionEvent {
    switch line {
    case .failure(let problem):
      return .refused(problem.description)
    case .success(let line):
      let (room, text): (String, String) = String(line.dropFirst(4)).wordAndRest
      guard line.hasPrefix("/in "), !text.isEmpty else { return .received(line, room: AppState.defaultRoom) }
      return .received(text, room: room)
    }
  }
}
