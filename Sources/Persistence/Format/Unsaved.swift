import CueSupport

/// Leaves a field out of what is saved. Its type need not be `Codable`.
///
/// ```swift
/// struct Library: Codable {
///   var notes: [Note] = []
///   @Unsaved var isLoading: Bool = false
/// }
/// ```
///
/// A restored state has the value that the format's default, or a template, has there. Where neither reaches, it has
/// `nil`, `false`, zero or an empty collection, because Swift gives a decoder no access to a field's initial value.
@propertyWrapper
public struct Unsaved<Value> {
  /// The field's value.
  public var wrappedValue: Value

  /// Wraps a field's first value.
  public init(wrappedValue: Value) {
    self.wrappedValue = wrappedValue
  }

  fileprivate init(blankAt path: @autoclosure () -> [any CodingKey]) throws {
    guard let blank = blankValue(of: Value.self) else {
      let problem: String =
        "it is @Unsaved, and \(Value.self) has no empty value. Pass a value of the type that holds it in `templates`, "
        + "as a `FreshTemplate` if this is an id."
      throw DecodingError.valueNotFound(
        Value.self, DecodingError.Context(codingPath: path(), debugDescription: problem))
    }
    wrappedValue = blank
  }
}

extension Unsaved: Sendable where Value: Sendable {}
extension Unsaved: Equatable where Value: Equatable {}
extension Unsaved: Hashable where Value: Hashable {}

extension Unsaved: DumpedAsContents {
  package var contents: Any { wrappedValue }
}

// A synthesized conformance uses the two overloads below instead.
extension Unsaved: Codable {
  /// Gives the empty value of the type.
  public init(from decoder: any Decoder) throws { try self.init(blankAt: decoder.codingPath) }

  /// Encodes `null`.
  public func encode(to encoder: any Encoder) throws {
    var container: any SingleValueEncodingContainer = encoder.singleValueContainer()
    try container.encodeNil()
  }
}

extension KeyedEncodingContainer {
  /// Encodes nothing.
  public mutating func encode<Value>(_ field: Unsaved<Value>, forKey key: Key) throws {
    UnsavedValues.current?.value[(codingPath + [key]).map(\.stringValue)] = field.wrappedValue as Any
  }
}

extension KeyedDecodingContainer {
  /// Gives an unsaved field its first value, whatever is saved under `key`.
  public func decode<Value>(_: Unsaved<Value>.Type, forKey key: Key) throws -> Unsaved<Value> {
    try QuickReading.giveUp(ifInRowAt: codingPath)
    let candidates: [Any] = (try? decode(UnsavedCandidates.self, forKey: key))?.values ?? []
    for case let value as Value in candidates { return Unsaved(wrappedValue: value) }
    return try Unsaved(blankAt: codingPath + [key])
  }
}

/// What the samples have in an unsaved field. A ``SaveDecoder`` answers a request for this type; any other gives none.
struct UnsavedCandidates: Decodable {
  var values: [Any] = []

  init(values: [Any]) {
    self.values = values
  }

  init(from decoder: any Decoder) {}
}

/// The values of a sample's unsaved fields, by their paths.
final class UnsavedValues {
  /// A container has no `userInfo` to pass it in.
  fileprivate static var current: Confined<UnsavedValues>? { collecting.get() }
  private static let collecting: TaskLocal<Confined<UnsavedValues>?> = TaskLocal(wrappedValue: nil)

  private var values: [[String]: Any] = [:]

  subscript(path: [String]) -> Any? {
    get { values[path] }
    set { values[path] = newValue }
  }

  /// Notes the fields that `encode` leaves out.
  func collect<Result>(during encode: () throws -> Result) rethrows -> Result {
    try Self.collecting.withValue(Confined(self), operation: encode)
  }
}
