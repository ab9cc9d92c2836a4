import CueSupport

/// Keeps a value out of logs, traces, failure messages and string interpolation.
///
/// ```swift
/// struct Session { @Secret var token: String }
/// enum LoginAction { case submit(password: Secret<String>) }
/// ```
///
/// It hides the value from readers only: encoding it writes the value as it is.
@propertyWrapper
public struct Secret<Value>: CustomStringConvertible, CustomReflectable {
  private var value: Value

  /// The hidden value.
  public var wrappedValue: Value {
    // Not stored, so that a hook on it counts as one on a computed field, whose elements are not logged.
    get { value }
    _modify { yield &value }
  }

  /// Hides a value.
  public init(wrappedValue: Value) {
    value = wrappedValue
  }

  /// `<secret>`.
  public var description: String { "<secret>" }

  /// Shows nothing.
  public var customMirror: Mirror { Mirror(self, children: []) }
}

extension Secret: Sendable where Value: Sendable {}
extension Secret: Equatable where Value: Equatable {}
extension Secret: Hashable where Value: Hashable {}

extension Secret: Encodable where Value: Encodable {
  /// Encodes the value itself.
  public func encode(to encoder: any Encoder) throws {
    var container: any SingleValueEncodingContainer = encoder.singleValueContainer()
    try container.encode(wrappedValue)
  }
}

extension Secret: Decodable where Value: Decodable {
  /// Decodes the value itself.
  public init(from decoder: any Decoder) throws {
    value = try decoder.singleValueContainer().decode(Value.self)
  }
}

extension Secret: Concealing {
  package var concealed: Any { wrappedValue }
}
