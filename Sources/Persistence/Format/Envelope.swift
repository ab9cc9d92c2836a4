import Foundation

/// What a save is: `{"format": 1, "state": …, "version": N}`.
struct Envelope<Contents> {
  var format: Int = 1
  let version: Int
  let state: Contents
}

extension Envelope: Encodable where Contents: Encodable {}
extension Envelope: Decodable where Contents: Decodable {}

/// The envelope of some JSON that may or may not be a save, with the state left unread.
struct OpenedEnvelope {
  let format: Int?
  let version: Int?
  let state: (any Decoder)?

  /// - Throws: ``PersistenceError`` if `data` is not JSON.
  init(_ data: Data) throws {
    guard let top = try? JSONDecoder.forSaves.makeDecoder(for: data) else {
      throw PersistenceError(.damaged, data.isEmpty ? "it is empty" : "it is cut short, or is not a Cue save")
    }
    let object: KeyedDecodingContainer<AnyKey>? = try? top.container(keyedBy: AnyKey.self)
    let stateKey: AnyKey = AnyKey(stringValue: "state")
    format = try? object?.decode(Int.self, forKey: AnyKey(stringValue: "format"))
    version = try? object?.decode(Int.self, forKey: AnyKey(stringValue: "version"))
    state = object?.contains(stateKey) == true ? try object?.superDecoder(forKey: stateKey) : nil
  }

  /// Every format has all three, and an app's own JSON is unlikely to.
  var isComplete: Bool { format != nil && version != nil && state != nil }
}
