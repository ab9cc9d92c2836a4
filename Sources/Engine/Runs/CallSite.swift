/// The line of a user's code that asked for something.
@usableFromInline
package struct CallSite: Sendable, CustomStringConvertible {
  @usableFromInline package let fileID: StaticString
  @usableFromInline package let line: UInt

  @inlinable
  package init(_ fileID: StaticString, _ line: UInt) {
    self.fileID = fileID
    self.line = line
  }

  @usableFromInline package var description: String { "\(fileID):\(line)" }
}
