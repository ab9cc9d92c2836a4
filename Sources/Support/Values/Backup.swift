/// Whether the values of a type have parts that cannot be read safely while they are being changed in place.
///
/// Those parts are backed up before the change begins. The rest can be copied later, if the need arises.
final class BackupRule: Sendable {
  let isNeeded: Bool
  /// For a dictionary: whether changing a value leaves the bytes that it was moved out of fit to be copied.
  let hasReadableValues: Bool

  init(for layout: ValueLayout) {
    var visited: Set<ObjectIdentifier> = []
    isNeeded = Self.needsBackup(layout, visited: &visited)
    if case .container(let type) = layout.kind, case .dictionary(let value, _) = type.storage {
      hasReadableValues = !Self.mayReplaceReferences(.of(value))
    } else {
      hasReadableValues = false
    }
  }

  private static func needsBackup(_ layout: ValueLayout, visited: inout Set<ObjectIdentifier>) -> Bool {
    switch layout.kind {
    case .record(let fields):
      return fields.contains { $0.mayBeStorage || needsBackup($0.layout, visited: &visited) }
    case .optional(let wrapped, _):
      return needsBackup(wrapped, visited: &visited)
    case .container(let type):
      guard case .array(let element, _) = type.storage else { return type.storage.isDictionary }
      return visited.insert(ObjectIdentifier(element)).inserted && needsBackup(.of(element), visited: &visited)
    default:
      return layout.hidesChanges
    }
  }

  /// Whether an optional chain could pass through a buffer inside the value. Swift makes such a buffer unique on the
  /// way, and the reference to the old one that stays behind in the dictionary may then dangle.
  private static func mayReplaceReferences(_ layout: ValueLayout) -> Bool {
    switch layout.kind {
    case .record(let fields): fields.contains { $0.mayBeStorage || mayReplaceReferences($0.layout) }
    case .optional(let wrapped, _): mayReplaceReferences(wrapped)
    case .container(let type):
      if case .array(let element, _) = type.storage {
        ValueLayout.of(element).mayStartChain
      } else {
        !(type is any SetAlgebra.Type)
      }
    default: layout.hidesChanges
    }
  }
}

/// A part of a value as it was before a change in place began.
struct Backup {
  enum Contents {
    /// A second reference, so that the change copies the part, as it would for any other owner.
    case copy(HeapValue)
    /// A dictionary's buffer, which the change keeps to itself.
    case buffer(WeakBuffer)
  }

  struct WeakBuffer {
    weak var object: AnyObject?
    let word: Int
  }

  /// An array whose elements need backups is copied up to this length. Beyond it, appending stays O(1) instead.
  static let arrayLimit: Int = 256

  let address: UnsafeRawPointer
  let layout: ValueLayout
  let contents: Contents

  /// Adds the backups that the value at `address` needs.
  static func make(at address: UnsafeRawPointer, _ layout: ValueLayout, into backups: inout [Backup]) {
    guard layout.backupRule.isNeeded else { return }
    switch layout.kind {
    case .record(let fields):
      for field in fields {
        if field.mayBeStorage { backups.append(Backup(copying: address + field.offset, field.layout)) }
        make(at: address + field.offset, field.layout, into: &backups)
      }
    case .optional(let wrapped, let type):
      if type.hasValue(at: address) { make(at: address, wrapped, into: &backups) }
    case .container(let type):
      // Even if it is shared and a copy would be free, so that a test, which keeps old states, meets what an app does.
      if case .array(_, let count) = type.storage, count(address) > arrayLimit { return }
      guard layout.backupRule.hasReadableValues, BufferWord.isUnique(at: address) else {
        return backups.append(Backup(copying: address, layout))
      }
      let buffer: WeakBuffer = WeakBuffer(object: address.load(as: AnyObject.self), word: address.load(as: Int.self))
      backups.append(Backup(address: address, layout: layout, contents: .buffer(buffer)))
    default:
      backups.append(Backup(copying: address, layout))
    }
  }
}

extension Backup {
  fileprivate init(copying address: UnsafeRawPointer, _ layout: ValueLayout) {
    self.init(address: address, layout: layout, contents: .copy(HeapValue(copying: address, layout.operations)))
  }
}

extension ValueLayout {
  /// Whether a change in place may go on inside it, out of sight.
  var hidesChanges: Bool {
    switch kind {
    case .opaque: true
    case .existential: operations.valueType != (any Error).self && operations.valueType != Any.self
    case .foreignCollection(_, let element): ValueLayout.of(element).isCompound
    default: false
    }
  }

  private var isCompound: Bool {
    switch kind {
    case .bytes, .simpleValue, .object, .reference: false
    default: true
    }
  }

  /// Whether it has a part that `?` can be applied to. An enum usually has a computed property that it can.
  fileprivate var mayStartChain: Bool {
    guard case .record(let fields) = kind else { return isCompound }
    return fields.contains { $0.mayBeStorage || $0.layout.mayStartChain }
  }
}

extension ValueLayout.Field {
  /// Whether the field may be where its struct keeps its contents, copy on write.
  var mayBeStorage: Bool { if case .object = layout.kind { true } else { false } }
}

extension ContainerStorage {
  var isDictionary: Bool { if case .dictionary = self { true } else { false } }
}
