import Cue
import CueSupport
import Foundation

/// How a value is written as a save and read back: `{"format": 1, "state": …, "version": N}`.
public struct SaveFormat<Value: Codable & Sendable>: Sendable {
  /// Takes a saved state from one version to the next.
  public typealias Migration = @Sendable (inout JSONValue) throws -> Void

  /// A value that has been read, the keys that its decoders passed over, and whether any had to be filled in.
  typealias Reading = (value: Value, unusedKeys: [String], wasRepaired: Bool)

  let defaultValue: Value
  let sizeLimit: Int
  private let migrations: [Migration]
  private let templates: [any Encodable & Sendable]
  private var readPlainJSON: (@Sendable (Data) throws -> any Encodable)?

  /// Describes a format.
  /// - Parameters:
  ///   - defaultValue: The value when nothing is stored. It also supplies each field that an older save lacks.
  ///   - templates: Values that supply such fields for their own types, where the default value does not reach: in the
  ///     elements of collections, and in optionals and enum cases that it leaves empty. An enum may have one for each
  ///     case, and a ``FreshTemplate`` gives each row a value of its own.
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

  /// The same format, which also opens the app's own JSON from before Cue, as the state of version 1.
  ///
  /// - Parameter read: Decodes that JSON, if it was written with other strategies than `JSONEncoder`'s defaults, such as
  ///   ISO 8601 dates. What it returns is the state of version 1. It must throw for JSON that is not the app's.
  public func adoptingPlainJSON(readBy read: (@Sendable (Data) throws -> any Encodable)? = nil) -> SaveFormat {
    var format: SaveFormat = self
    format.readPlainJSON = read ?? { try JSONDecoder().decode(JSONValue.self, from: $0) }
    return format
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

  /// Whether the two differ at most in what is not saved, such as a spinner.
  func savesAlike(_ first: Value, _ second: Value) -> Bool {
    Likeness(first, second) == .identical || (try? encode(first) == encode(second)) == true
  }

  func decode(_ data: Data) throws -> Value { try read(data).value }

  func read(_ data: Data) throws -> Reading {
    try Self.checkDepth(data)
    let envelope: OpenedEnvelope = try OpenedEnvelope(data)
    let save: (state: any Decoder, version: Int)? =
      readPlainJSON == nil || envelope.isComplete ? try contents(of: envelope) : nil
    do {
      guard let save else { return try adopt(data, savedState: envelope.state) }
      return try save.version == version
        ? readState(save.state) : migrate(JSONValue(from: save.state), from: save.version)
    } catch {
      // The parser looks inside strings and numbers only when they are asked for, so damage may show only now.
      guard (try? JSONDecoder.forSaves.decode(JSONValue.self, from: data)) != nil else {
        throw PersistenceError(.damaged, "it is not valid JSON")
      }
      guard let misfit = error as? Misfit else {
        throw PersistenceError(
          .incompatible, "The save of version \(save?.version ?? 1) could not be read: \(Dump.describe(error))")
      }
      throw PersistenceError(
        .incompatible,
        "The save does not fit \(Value.self) at \(misfit.path.dotted): \(misfit.problem) \(misfit.cure) "
          + "It has been left as it is.")
    }
  }

  private func contents(of envelope: OpenedEnvelope) throws -> (state: any Decoder, version: Int) {
    let newer: String = "Update the app to open it; it has been left as it is."
    if let format = envelope.format, format > 1 {
      throw PersistenceError(.newerVersion, "The save has format \(format), and this Cue reads format 1. \(newer)")
    }
    guard envelope.format == 1, let saved = envelope.version, saved >= 1 else {
      throw PersistenceError(.damaged, "it is not a Cue save (`adoptingPlainJSON()` opens an app's own JSON)")
    }
    guard saved <= version else {
      throw PersistenceError(
        .newerVersion, "The save has version \(saved), and this app reads up to \(version). \(newer)")
    }
    guard let state = envelope.state else { throw PersistenceError(.damaged, "it has no state") }
    return (state, saved)
  }

  /// Filling would make the default value of any object at all, such as a save whose envelope an editor has spoilt.
  private func adopt(_ data: Data, savedState: (any Decoder)?) throws -> Reading {
    let json: JSONValue = try readPlainJSON.map { try JSONValue(encoding: $0(data)) } ?? .null
    let reading: Reading = try migrate(json, from: 1)
    let misfit: Misfit = Misfit(
      at: [AnyKey(stringValue: "state")], "it lacks all its fields, or is a Cue save that has been spoilt.",
      cure: "Add a migration, or mend the file.")
    // The app's reader, or a migration, may have passed over a save's state. The unused keys would not show that.
    if let savedState, savesAlike(reading.value, defaultValue), let saved = try? readState(savedState),
      !savesAlike(saved.value, defaultValue)
    {
      throw misfit
    }
    guard case .object(let members) = json, !members.isEmpty else { return reading }
    let unused: Set<String> = Set(reading.unusedKeys)
    if unused.isSuperset(of: members.keys) || unused.isSuperset(of: ["format", "state"]) { throw misfit }
    return reading
  }

  private func migrate(_ json: JSONValue, from saved: Int) throws -> Reading {
    var state: JSONValue = json
    for migration in migrations[(saved - 1)...] { try migration(&state) }
    let data: Data = try JSONEncoder.forSaves.encode(Envelope(version: version, state: state))
    return try readState(contents(of: OpenedEnvelope(data)).state)
  }

  /// - Throws: ``Misfit``.
  private func readState(_ state: any Decoder) throws -> Reading {
    let session: SaveDecoder.Session = SaveDecoder.Session(templates: Templates(templates))
    let decoder: SaveDecoder = SaveDecoder(state, session: session, samples: [Sample { defaultValue }])
    func finish(_ whole: Whole<Value>, wasRepaired: Bool) -> Reading {
      (whole.value, decoder.keyUse.unusedKeys.sorted(), wasRepaired)
    }
    do {
      do {
        return finish(try Whole(from: decoder), wasRepaired: false)
      } catch _ where session.missCount > 0 {
        return finish(try Repair.decode(Whole.self, from: decoder), wasRepaired: true)
      }
    } catch {
      throw error as? Misfit
        ?? Misfit(error, lastPath: session.failurePath.isEmpty ? state.codingPath : session.failurePath)
    }
  }

  /// - Throws: ``PersistenceError`` if what `encode` gave would not open again.
  func checkThatItReadsBack(_ data: Data) throws {
    if QuickReading.accepts(data, as: Value.self) { return }
    func refusal(at path: [any CodingKey], _ problem: String, cure: String? = nil) -> PersistenceError {
      PersistenceError(
        .incompatible,
        "The state was not saved, because \(path.dotted) could not be read back: \(problem) "
          + "\(cure ?? "Give it another value, or mend its coding.") The last good save stays.")
    }
    if let path = JSONSearch.pathOfBareNaN(in: data) { throw refusal(at: path, "it is not a number.") }
    do {
      let reading: Reading = try readState(contents(of: OpenedEnvelope(data)).state)
      guard reading.wasRepaired, let key = reading.unusedKeys.first else { return }
      throw refusal(at: [AnyKey(stringValue: "state.\(key)")], "its decoder asks for another key than is written.")
    } catch let misfit as Misfit {
      throw refusal(at: misfit.path, misfit.problem, cure: misfit.cureWhenSaving)
    }
  }

  private static func checkDepth(_ data: Data) throws {
    guard JSONSearch.nestsTooDeeply(data) else { return }
    throw PersistenceError(
      .tooLarge, "The save nests more than \(JSONSearch.depthLimit) levels deep. Flatten the state.")
  }
}

/// Has the state read as a part, like any value inside it.
private struct Whole<Value: Decodable>: Decodable {
  let value: Value

  init(from decoder: any Decoder) throws {
    value = try decoder.singleValueContainer().decode(Value.self)
  }
}
