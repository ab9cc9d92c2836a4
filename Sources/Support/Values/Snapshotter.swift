/// Copies a value that is in the middle of a change in place, so that the rest of the change cannot reach the copy.
///
/// The change holds a pointer into each buffer that it has made unique, and will write through it without looking again.
/// So the copy shares none of the unique buffers.
package struct Snapshotter {
  /// Why a snapshot may not be the value as it was. All but the last matter only if the change is inside such a part.
  package struct Doubts: OptionSet, Sendable {
    package let rawValue: UInt8

    package init(rawValue: UInt8) {
      self.rawValue = rawValue
    }

    /// It has a dictionary with no backup.
    package static let dictionary: Doubts = Doubts(rawValue: 1)
    /// It shares storage that has no backup, and that a change could go on in unseen.
    package static let hiddenStorage: Doubts = Doubts(rawValue: 2)
    /// A dictionary was out of reach, and is empty in it.
    package static let missingContents: Doubts = Doubts(rawValue: 4)
  }

  package private(set) var doubts: Doubts = []
  private var backups: [Backup]
  /// False inside a value that was reached by copying it, which makes all its buffers look shared.
  private var trustsReferenceCounts: Bool = true

  init(backups: [Backup]) {
    self.backups = backups
  }

  /// A snapshot of a value inside this one that is being changed by itself, with backups of its own.
  package mutating func snapshot<Value>(of moved: MovedValue, as type: Value.Type) -> Value {
    let (copy, doubts): (HeapValue, Doubts) = moved.snapshot()
    self.doubts.formUnion(doubts)
    return copy[as: type]
  }

  mutating func snapshot<Value>(at source: UnsafePointer<Value>, _ layout: ValueLayout) -> Value {
    withUnsafeTemporaryAllocation(of: Value.self, capacity: 1) { room in
      copy(from: source, to: UnsafeMutableRawPointer(room.baseAddress.unsafelyUnwrapped), layout)
      return room.moveElement(from: 0)
    }
  }

  mutating func snapshot<Value>(ofCopy value: Value, _ layout: ValueLayout) -> Value {
    let trusted: Bool = exchange(&trustsReferenceCounts, with: false)
    defer { trustsReferenceCounts = trusted }
    return withUnsafePointer(to: value) { snapshot(at: $0, layout) }
  }

  /// Initialises `destination`.
  mutating func copy(from source: UnsafeRawPointer, to destination: UnsafeMutableRawPointer, _ layout: ValueLayout) {
    if layout.isPlainData { return destination.copyMemory(from: source, byteCount: layout.size) }
    if let backup = backup(at: source, layout) { return restore(backup, to: destination) }
    switch layout.kind {
    case .record(let fields):
      if layout.wrapsObject && backup(at: source, fields[0].layout) == nil { doubts.insert(.hiddenStorage) }
      for field in fields { copy(from: source + field.offset, to: destination + field.offset, field.layout) }
    case .optional(let wrapped, let type) where type.hasValue(at: source):
      // For the tag, which may lie after the value.
      destination.copyMemory(from: source, byteCount: layout.size)
      copy(from: source, to: destination, wrapped)
    case .container(let type):
      if type.storage.isDictionary { doubts.insert(.dictionary) }
      copyContainer(from: source, to: destination, type, layout)
    default:
      if layout.hidesChanges { doubts.insert(.hiddenStorage) }
      layout.operations.copy(from: source, to: destination)
    }
  }

  private func backup(at address: UnsafeRawPointer, _ layout: ValueLayout) -> Backup? {
    backups.first { $0.address == address && $0.layout === layout }
  }

  private mutating func restore(_ backup: Backup, to destination: UnsafeMutableRawPointer) {
    switch (backup.contents, backup.layout.kind) {
    case (.copy(let value), _):
      withExtendedLifetime(value) { backup.layout.operations.copy(from: value.address, to: destination) }
    case (.buffer(let buffer), .container(let type)):
      if let object = buffer.object {
        withUnsafePointer(to: object) { type.snapshot(from: $0, to: destination, with: &self) }
      } else if backup.address.load(as: Int.self) != buffer.word {
        // The dictionary has grown into a new buffer.
        copyContainer(from: backup.address, to: destination, type, backup.layout)
      } else {
        leaveEmpty(destination, type)
      }
    case (.buffer, _):
      preconditionFailure("Only a dictionary is backed up by its buffer.")
    }
  }

  private mutating func copyContainer(
    from source: UnsafeRawPointer, to destination: UnsafeMutableRawPointer, _ type: any ValueContainer.Type,
    _ layout: ValueLayout
  ) {
    switch type.storage {
    case .dictionary where source.load(as: Int.self) == BufferWord.placeholder:
      leaveEmpty(destination, type)
    case .array where isShared(source), .dictionary where isShared(source):
      layout.operations.copy(from: source, to: destination)
    case .array, .dictionary, .selfContained:
      type.snapshot(from: source, to: destination, with: &self)
    }
  }

  /// A change would have made the buffer unique, so it is not inside a shared one.
  private func isShared(_ container: UnsafeRawPointer) -> Bool {
    trustsReferenceCounts && !BufferWord.isUnique(at: container)
  }

  private mutating func leaveEmpty(_ destination: UnsafeMutableRawPointer, _ type: any ValueContainer.Type) {
    guard case .dictionary(_, let makeEmpty) = type.storage else {
      preconditionFailure("Only a dictionary goes missing.")
    }
    let empty: HeapValue = makeEmpty()
    withExtendedLifetime(empty) { empty.operations.copy(from: empty.address, to: destination) }
    doubts.formUnion([.dictionary, .missingContents])
  }
}
