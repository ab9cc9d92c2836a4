import Foundation

/// Wraps a decoder so that a key which is missing is taken from a default value, where a synthesized `Decodable` would
/// throw. An absent optional stays `nil`, since that is also how `nil` is saved.
struct FillingDecoder: Decoder {
  typealias Templates = [ObjectIdentifier: JSONValue]

  let base: any Decoder
  /// The default value's part at this place, if it has one.
  let defaults: JSONValue?
  /// Defaults by type, for places that the default value does not reach, such as the elements of an empty array.
  let templates: Templates

  var codingPath: [any CodingKey] { base.codingPath }
  var userInfo: [CodingUserInfoKey: Any] { base.userInfo }

  func decodeValue<Value: Decodable>(_ type: Value.Type) throws -> Value {
    // JSONDecoder reads these itself, not through their `init(from:)`.
    if type is any Numeric.Type || type == URL.self || type == Data.self || type == Date.self {
      return try base.singleValueContainer().decode(type)
    }
    let template: JSONValue? = templates[ObjectIdentifier(type)]
    return try Value(from: FillingDecoder(base: base, defaults: defaults ?? template, templates: templates))
  }

  func container<Key: CodingKey>(keyedBy type: Key.Type) throws -> KeyedDecodingContainer<Key> {
    KeyedDecodingContainer(Keyed(base: try base.container(keyedBy: type), owner: self))
  }

  func unkeyedContainer() throws -> any UnkeyedDecodingContainer {
    Unkeyed(base: try base.unkeyedContainer(), owner: self)
  }

  func singleValueContainer() throws -> any SingleValueDecodingContainer {
    Single(base: try base.singleValueContainer(), owner: self)
  }

  private func wrapping(_ inner: any Decoder, key: String?) -> FillingDecoder {
    FillingDecoder(base: inner, defaults: key.flatMap { defaults?[$0] }, templates: templates)
  }

  private struct Keyed<Key: CodingKey>: KeyedDecodingContainerProtocol {
    let base: KeyedDecodingContainer<Key>
    let owner: FillingDecoder

    var codingPath: [any CodingKey] { base.codingPath }
    var allKeys: [Key] { base.allKeys }

    func contains(_ key: Key) -> Bool { base.contains(key) }
    func decodeNil(forKey key: Key) throws -> Bool { try base.decodeNil(forKey: key) }

    func decode<Value: Decodable>(_ type: Value.Type, forKey key: Key) throws -> Value {
      if base.contains(key) { return try decoder(for: key).decodeValue(type) }
      guard let fallback = owner.defaults?[key.stringValue] else { return try base.decode(type, forKey: key) }
      return try JSONDecoder.forSaves.decode(type, from: JSONEncoder.forSaves.encode(fallback))
    }

    func nestedContainer<Inner: CodingKey>(keyedBy type: Inner.Type, forKey key: Key) throws -> KeyedDecodingContainer<
      Inner
    > {
      try decoder(for: key).container(keyedBy: type)
    }

    func nestedUnkeyedContainer(forKey key: Key) throws -> any UnkeyedDecodingContainer {
      try decoder(for: key).unkeyedContainer()
    }

    func superDecoder() throws -> any Decoder { owner.wrapping(try base.superDecoder(), key: "super") }
    func superDecoder(forKey key: Key) throws -> any Decoder { try decoder(for: key) }

    private func decoder(for key: Key) throws -> FillingDecoder {
      owner.wrapping(try base.superDecoder(forKey: key), key: key.stringValue)
    }
  }

  private struct Unkeyed: UnkeyedDecodingContainer {
    var base: any UnkeyedDecodingContainer
    let owner: FillingDecoder

    var codingPath: [any CodingKey] { base.codingPath }
    var count: Int? { base.count }
    var isAtEnd: Bool { base.isAtEnd }
    var currentIndex: Int { base.currentIndex }

    mutating func decodeNil() throws -> Bool { try base.decodeNil() }
    mutating func decode<Value: Decodable>(_ type: Value.Type) throws -> Value { try next().decodeValue(type) }

    mutating func nestedContainer<Inner: CodingKey>(keyedBy type: Inner.Type) throws -> KeyedDecodingContainer<Inner> {
      try next().container(keyedBy: type)
    }

    mutating func nestedUnkeyedContainer() throws -> any UnkeyedDecodingContainer { try next().unkeyedContainer() }
    mutating func superDecoder() throws -> any Decoder { try next() }

    private mutating func next() throws -> FillingDecoder { owner.wrapping(try base.superDecoder(), key: nil) }
  }

  private struct Single: SingleValueDecodingContainer {
    let base: any SingleValueDecodingContainer
    let owner: FillingDecoder

    var codingPath: [any CodingKey] { base.codingPath }

    func decodeNil() -> Bool { base.decodeNil() }

    func decode<Value: Decodable>(_ type: Value.Type) throws -> Value {
      // These decode themselves through a single value, which has to end here.
      type == String.self || type == Bool.self ? try base.decode(type) : try owner.decodeValue(type)
    }
  }
}
