import Foundation

/// Standard input and output for the examples.
package enum Console {
  /// Standard input's bytes, read on a thread of their own so that the main actor stays free.
  package static func bytes() -> AsyncStream<[UInt8]> {
    AsyncStream { continuation in
      Thread.detachNewThread {
        var buffer: [UInt8] = Array(repeating: 0, count: 4_096)
        while case let count = read(STDIN_FILENO, &buffer, buffer.count), count > 0 || (count < 0 && errno == EINTR) {
          if count > 0 { continuation.yield(Array(buffer[..<count])) }
        }
        continuation.finish()
      }
    }
  }

  /// Writes at once, as `print` does not when output is piped.
  package static func write(_ text: String) {
    try? FileHandle.standardOutput.write(contentsOf: Data(text.utf8))
  }

  package static func printError(_ line: String) {
    try? FileHandle.standardError.write(contentsOf: Data((line + "\n").utf8))
  }

  package static func fail(_ line: String, status: Int32 = 1) -> Never {
    printError(line)
    exit(status)
  }

  /// Calls `onLine` with each line of standard input that is not empty, in order, until it returns false.
  @MainActor
  package static func forEachLine(_ onLine: @MainActor (String) async -> Bool) async {
    var decoder: LineDecoder = LineDecoder()
    var input: AsyncStream<[UInt8]>.Iterator = bytes().makeAsyncIterator()
    while true {
      let chunk: [UInt8]? = await input.next(isolation: MainActor.shared)
      for line in chunk.map({ decoder.decode($0) }) ?? decoder.finish() {
        switch line {
        case .success(let text): guard await onLine(text) else { return }
        case .failure(let problem): printError("Ignored a line that \(problem).")
        }
      }
      if chunk == nil { return }
    }
  }
}
