import Foundation

/// A saved state as plain JSON, which is what a migration changes.
///
/// ```swift
/// { state in state["fullName"] = state["name"] }
/// ```
public enum JSONValue: Sendable, Hashable {
  /// `null`.
  case null
  /// `true` or `false`.
  case bool(Bool)
  /// A whole number that an `Int` holds. On watchOS that may be only 32 bits; ``int64`` reads the same everywhere.
  case integer(Int)
  /// Any other number that a `Double` holds exactly as written.
  case double(Double)
  /// A number with more digits than that.
  case decimal(Decimal)
  /// A text.
  case string(String)
  /// A list.
  case array([JSONValue])
  /// Named members.
  case object([String: JSONValue])

  /// A whole number, exactly, in the case that decoding gives it on this system.
  public init(int64 value: Int64) {
    self.init(int64: value, integerRange: Int64(Int.min)...Int64(Int.max))
  }

  init(int64 value: Int64, integerRange: ClosedRange<Int64>) {
    if integerRange.contains(value) {
      self = .integer(Int(value))
    } else {
      // Beyond this a `Double` is rounded, or is written with too few digits.
      self = value.magnitude <= 1 << 53 ? .double(Double(value)) : .decimal(Decimal(value))
    }
  }

  /// The number, whichever case holds it, if it is whole and fits in 64 bits. Use it for times and identifiers.
  public var int64: Int64? {
    switch self {
    case .integer(let value): Int64(value)
    case .double(let value): Int64(exactly: value)
    case .decimal(let value): Int64(value.description)
    case .null, .bool, .string, .array, .object: nil
    }
  }

  /// A member of an object; `nil` if it is absent or this is no object. Setting one on anything else does nothing.
  public subscript(key: String) -> JSONValue? {
    get { if case .object(let members) = self { members[key] } else { nil } }
    set {
      guard case .object(var members) = self else { return }
      self = .null
      members[key] = newValue
      self = .object(members)
    }
  }

  /// Changes each element of an array, or each member of an object.
  public mutating func updateEach(_ change: (inout JSONValue) throws -> Void) rethrows {
    func changed(_ value: JSONValue) throws -> JSONValue {
      var value: JSONValue = value
      try change(&value)
      return value
    }
    if case .array(let elements) = self { self = .array(try elements.map(changed)) }
    if case .object(let members) = self { self = .object(try members.mapValues(changed)) }
  }
}

extension JSONValue: Codable {
  /// Decodes any JSON.
  public init(from decoder: any Decoder) throws {
    let single: any SingleValueDecodingContainer = try decoder.singleValueContainer()
    if single.decodeNil() {
      self = .null
    } else if let text = try? single.decode(String.self) {
      self = .string(text)
    } else if let double = try? single.decode(Double.self) {
      let exact: Decimal? = try? single.decode(Decimal.self)
      let isNegativeZero: Bool = double == 0 && double.sign == .minus
      if let integer = try? single.decode(Int64.self), exact == Decimal(integer), !isNegativeZero {
        self = JSONValue(int64: integer)
      } else if let exact, !exact.isNaN, exact != Decimal(string: "\(double)") {
        self = .decimal(exact)
      } else {
        self = .double(double)
      }
    } else if let flag = try? single.decode(Bool.self) {
      self = .bool(flag)
    } else if (try? decoder.unkeyedContainer()) != nil {
      self = .array(try single.decode([JSONValue].self))
    } else {
      self = .object(try single.decode([String: JSONValue].self))
    }
  }

  /// Encodes the JSON that this stands for.
  public func encode(to encoder: any Encoder) throws {
    var single: any SingleValueEncodingContainer = encoder.singleValueContainer()
    switch self {
    case .null: try single.encodeNil()
    case .bool(let value): try single.encode(value)
    case .integer(let value): try single.encode(value)
    case .double(let value): try single.encode(value)
    case .decimal(let value): try single.encode(value)
    case .string(let value): try single.encode(value)
    case .array(let value): try single.encode(value)
    case .object(let value): try single.encode(value)
    }
  }
}
