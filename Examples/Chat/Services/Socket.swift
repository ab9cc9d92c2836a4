import Cue
import ExampleSupport
import Foundation

struct NetworkError: Error, Equatable, CustomStringConvertible {
  let description: String

  init(_ description: String) {
    self.description = description
  }

  fileprivate init(failedTo verb: String, port: UInt16, code: Int32 = errno) {
    self.init(
      code == EADDRINUSE
        ? "Port \(port) is in use. Choose another, or use --connect to talk to whoever has it."
        : "Could not \(verb) port \(port): \(String(cString: strerror(code))).")
  }
}

/// A TCP socket on 127.0.0.1, closed when it is released. Its calls block.
final class Socket: Sendable {
  private let descriptor: Int32

  private init(descriptor: Int32) {
    self.descriptor = descriptor
    signal(SIGPIPE, SIG_IGN)
  }

  deinit {
    close(descriptor)
  }

  static func listening(on port: UInt16) throws -> Socket {
    let socket: Socket = make()
    var yes: Int32 = 1
    setsockopt(socket.descriptor, SOL_SOCKET, SO_REUSEADDR, &yes, socklen_t(MemoryLayout<Int32>.size))
    guard withLoopback(port, { bind(socket.descriptor, $0, $1) }).result == 0, listen(socket.descriptor, 1) == 0 else {
      throw NetworkError(failedTo: "listen on", port: port)
    }
    return socket
  }

  static func connected(to port: UInt16) throws -> Socket {
    let socket: Socket = make()
    guard withLoopback(port, { connect(socket.descriptor, $0, $1) }).result == 0 else {
      throw NetworkError(failedTo: "connect to", port: port)
    }
    // With no one listening, the system may by chance give the socket that very port, and connect it to itself.
    guard socket.port != port else { throw NetworkError(failedTo: "connect to", port: port, code: ECONNREFUSED) }
    return socket
  }

  var port: UInt16 {
    Self.withLoopback(0) { address, length in
      var length: socklen_t = length
      return getsockname(descriptor, address, &length)
    }.port
  }

  /// The next peer, or `nil` if none comes within a tenth of a second.
  func acceptPeer() -> Socket? {
    var request: pollfd = pollfd(fd: descriptor, events: Int16(POLLIN), revents: 0)
    guard poll(&request, 1, 100) > 0, case let peer = accept(descriptor, nil, nil), peer >= 0 else { return nil }
    return Socket(descriptor: peer)
  }

  /// Waits until this socket or `listener` has something to read. Returns true if only the listener has.
  func isOutrun(by listener: Socket) -> Bool {
    var requests: [pollfd] = [descriptor, listener.descriptor].map { pollfd(fd: $0, events: Int16(POLLIN), revents: 0) }
    while poll(&requests, 2, -1) < 0 && errno == EINTR {}
    return requests[0].revents == 0 && requests[1].revents != 0
  }

  /// The next bytes, or `nil` once the connection has ended.
  func receive() -> [UInt8]? {
    Console.nextBytes(from: descriptor)
  }

  /// Returns false if the connection has ended.
  func send(_ bytes: [UInt8]) -> Bool {
    (try? FileHandle(fileDescriptor: descriptor).write(contentsOf: bytes)) != nil
  }

  /// Ends the connection, which also ends a `receive` or `send` on another thread.
  func hangUp() {
    shutdown(descriptor, Int32(SHUT_RDWR))
  }

  private static func make() -> Socket {
    #if canImport(Glibc)
      Socket(descriptor: socket(AF_INET, Int32(SOCK_STREAM.rawValue), 0))
    #else
      Socket(descriptor: socket(AF_INET, SOCK_STREAM, 0))
    #endif
  }

  private static func withLoopback(
    _ port: UInt16, _ body: (UnsafeMutablePointer<sockaddr>, socklen_t) -> Int32
  ) -> (result: Int32, port: UInt16) {
    var address: sockaddr_in = sockaddr_in()
    address.sin_family = sa_family_t(AF_INET)
    address.sin_port = port.bigEndian
    address.sin_addr.s_addr = UInt32(0x7F00_0001).bigEndian
    let result: Int32 = withUnsafeMutablePointer(to: &address) {
      $0.withMemoryRebound(to: sockaddr.self, capacity: 1) { body($0, socklen_t(MemoryLayout<sockaddr_in>.size)) }
    }
    return (result, UInt16(bigEndian: address.sin_port))
  }
}
