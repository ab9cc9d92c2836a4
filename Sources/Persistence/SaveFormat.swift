import Cue
import CueSupport
import Foundation

/// How a value is written as a save and read back: `{"format": 1, "state": …, "version": N}`.
public struct SaveFormat<Value: Codable & Sendable>: Sendable {
  /// Takes a saved state from one version to the next.
  public typealias Migration = @Sendable (inout JSONValue) throws -> Void

  private struct Header: Decodable {
    let format: Int
    let version: Int?
  }

  /// The deepest nesting that is read or written, so that coding cannot overflow a small stack.
  static var depthLimit: Int { 100 }

  let defaultValue: Value
  let sizeLimit: Int
  private let migrations: [Migration]
  private let templates: [any Encodable & Sendable]

  /// Describes a format.
  /// - Parameters:
  ///   - defaultValue: The value when nothing is stored. It also supplies each field that an older save lacks.
  ///   - templates: Values that supply such fields for their own types, where the default value does not reach: in the
  ///     elements of collections, and in optionals and enum cases that it leaves empty.
  ///   - migrations: The steps from version 1 to 2, 2 to 3, and so on. The version is their number plus one, so only
  ///     ever append.
  ///   - sizeLimit: The most bytes to read or write.
  public init(
    default defaultValue: Value, templates: [any Encodable & Sendable] = [], migrations: [Migration] = [],
    sizeLimit: Int = 256 << 20
  ) {
    self.defaultValue = defaultValue
    self.templates = templates
    self.migrations = migrations
    self.sizeLimit = sizeLimit
  }

  private var version: Int { migrations.count + 1 }

  func encode(_ value: Value) throws -> Data {
    let data: Data = try JSONEncoder.forSaves.encode(Envelope(version: version, state: value))
    guard data.count <= sizeLimit else {
      throw PersistenceError.tooLarge("The state", size: data.count, limit: sizeLimit)
    }
    try Self.checkDepth(data)
    return data
  }

  func decode(_ stored: Data) throws -> Value {
    let data: Data = Self.asPlainUTF8(stored)
    try Self.checkDepth(data)
    let saved: Int = try readVersion(data)
    do {
      guard saved < version else { return try decodeState(data) }
      var state: JSONValue = try JSONDecoder.forSaves.decode(Envelope<JSONValue>.self, from: data).state
      for migration in migrations[(saved - 1)...] { try migration(&state) }
      return try decodeState(JSONEncoder.forSaves.encode(Envelope(version: version, state: state)))
    } catch let error as DecodingError {
      // The parser looks inside strings and numbers only when they are asked for, so damage may show only now.
      guard (try? JSONDecoder.forSaves.decode(Envelope<JSONValue>.self, from: data)) != nil else {
        throw PersistenceError(.damaged, "it is not valid JSON, or has no state")
      }
      throw error.asPersistenceError(of: Value.self)
    } catch {
      throw PersistenceError(.incompatible, "The save of version \(saved) could not be read: \(Dump.describe(error))")
    }
  }

  private func readVersion(_ data: Data) throws -> Int {
    let header: Header? = try? JSONDecoder.forSaves.decode(Header.self, from: data)
    let newer: String = "Update the app to open it; it has been left as it is."
    if let format = header?.format, format > 1 {
      throw PersistenceError(.newerVersion, "The save has format \(format), and this Cue reads format 1. \(newer)")
    }
    guard header?.format == 1, let saved = header?.version, saved >= 1 else {
      throw PersistenceError(.damaged, data.isEmpty ? "it is empty" : "it is cut short, or is not a Cue save")
    }
    guard saved <= version else {
      throw PersistenceError(
        .newerVersion, "The save has version \(saved), and this app reads up to \(version). \(newer)")
    }
    return saved
  }

  private func decodeState(_ data: Data) throws -> Value {
    do {
      return try JSONDecoder.forSaves.decode(Envelope<Value>.self, from: data).state
    } catch DecodingError.keyNotFound {
      let known: FillingDecoder.Templates = Dictionary(
        try templates.map { (ObjectIdentifier(type(of: $0)), try Self.tree(of: $0)) }, uniquingKeysWith: { $1 })
      let defaults: JSONValue = try Self.tree(of: defaultValue)
      let filler: Filler = Filler(defaults: defaults, templates: known)
      let decoder: JSONDecoder = .forSaves
      decoder.userInfo[Filler.key] = filler
      return try decoder.decode(Envelope<Filled>.self, from: data).state.value
    }
  }

  private struct Filled: Decodable {
    let value: Value

    init(from decoder: any Decoder) throws {
      let filler: Filler? = decoder.userInfo[Filler.key] as? Filler
      value = try FillingDecoder(base: decoder, defaults: filler?.defaults, templates: filler?.templates ?? [:])
        .decodeValue(Value.self)
    }
  }

  private static func tree(of value: some Encodable) throws -> JSONValue {
    try JSONDecoder().decode(JSONValue.self, from: JSONEncoder.forSaves.encode(value))
  }

  /// Editors add byte-order marks, and some save as UTF-16.
  private static func asPlainUTF8(_ data: Data) -> Data {
    if data.starts(with: [0xEF, 0xBB, 0xBF]) { return Data(data.dropFirst(3)) }
    guard data.starts(with: [0xFF, 0xFE]) || data.starts(with: [0xFE, 0xFF]) else { return data }
    return String(data: data, encoding: .utf16).map { Data($0.utf8) } ?? data
  }

  private static func checkDepth(_ data: Data) throws {
    let isTooDeep: Bool = data.withUnsafeBytes { bytes in
      var (depth, index, isInText): (Int, Int, Bool) = (0, 0, false)
      while index < bytes.count && depth <= depthLimit {
        switch bytes[index] {
        case UInt8(ascii: "\\"): index += 1
        case UInt8(ascii: "\""): isInText.toggle()
        case UInt8(ascii: "["), UInt8(ascii: "{"): depth += isInText ? 0 : 1
        case UInt8(ascii: "]"), UInt8(ascii: "}"): depth -= isInText ? 0 : 1
        default: break
        }
        index += 1
      }
      return depth > depthLimit
    }
    if isTooDeep {
      throw PersistenceError(.tooLarge, "The save nests more than \(depthLimit) levels deep. Flatten the state.")
    }
  }
}

private struct Envelope<Contents> {
  var format: Int = 1
  let version: Int
  let state: Contents
}

extension Envelope: Encodable where Contents: Encodable {}
extension Envelope: Decodable where Contents: Decodable {}

private struct Filler: Sendable {
  static let key: CodingUserInfoKey = CodingUserInfoKey(rawValue: "cue.filler").unsafelyUnwrapped

  let defaults: JSONValue
  let templates: FillingDecoder.Templates
}
