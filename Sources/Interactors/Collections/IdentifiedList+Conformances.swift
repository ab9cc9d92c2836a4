import CueSupport

/// The error of putting two elements with one id in an ``IdentifiedList``.
public struct DuplicateID: Error, Equatable, CustomStringConvertible {
  /// Names the id, and the cure.
  public let description: String

  init(_ id: some Hashable, in element: Any.Type) {
    description =
      "Two elements of an IdentifiedList<\(element)> have the id \(Dump.line(id)). "
      + "Give each its own id, or use `upsert` to replace the one that is there."
  }
}

extension IdentifiedList: ExpressibleByArrayLiteral {
  /// Makes an empty list from `[]`. A literal with elements could hold a duplicate, so use ``init(_:)`` for that.
  public init(arrayLiteral: Never...) {
    self.init()
  }
}

extension IdentifiedList: Equatable where Element: Equatable {
  /// Whether both have equal elements in the same order.
  public static func == (lhs: IdentifiedList, rhs: IdentifiedList) -> Bool { lhs.elementsEqual(rhs) }
}

extension IdentifiedList: Hashable where Element: Hashable {
  /// Hashes the elements.
  public func hash(into hasher: inout Hasher) { hasher.combine(Array(self)) }
}

extension IdentifiedList: Encodable where Element: Encodable {
  /// Encodes an array.
  public func encode(to encoder: any Encoder) throws { try Array(self).encode(to: encoder) }
}

extension IdentifiedList: Decodable where Element: Decodable {
  /// Decodes an array. Of elements with one id the first is kept, and the others are written to standard error.
  public init(from decoder: any Decoder) throws {
    self.init(try [Element](from: decoder)) { earlier, later in
      Self.reportLoss(of: later, because: "it was decoded after another with its id")
      return earlier
    }
  }
}

extension IdentifiedList: CustomStringConvertible {
  /// The elements, as an array shows them.
  public var description: String { elements.description }
}

extension IdentifiedList: CustomReflectable {
  /// Shows the elements only.
  public var customMirror: Mirror { Mirror(self, unlabeledChildren: self, displayStyle: .collection) }
}

extension IdentifiedList: OrderedContents {}
