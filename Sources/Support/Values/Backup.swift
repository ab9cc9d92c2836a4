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

  /// A collection is copied if it has up to this many elements, at any depth. Beyond that, a change stays O(1) instead.
  private static let copyLimit: Int = 256

  let address: UnsafeRawPointer
  let layout: ValueLayout
  let contents: Contents

  /// Adds the backups that the value at `address` needs.
  static func make(at address: UnsafeRawPointer, _ layout: ValueLayout, into backups: inout [Backup]) {
    guard layout.backupRule.isNeeded else { return }
    switch layout.kind {
    case .record(let fields):
      for field in fields {
        if field.isObject { backups.append(Backup(copying: address + field.offset, field.layout)) }
        make(at: address + field.offset, field.layout, into: &backups)
      }
    case .optional(let wrapped, let type):
      if type.hasValue(at: address) { make(at: address, wrapped, into: &backups) }
    case .container(let type) where isLarge(address, layout):
      // An array has none even if it is shared and a copy would be free, so that a test meets what an app does.
      if type.storage.isDictionary { backups.append(Backup(ofLargeDictionaryAt: address, layout)) }
    default:
      backups.append(Backup(copying: address, layout))
    }
  }

  private static func isLarge(_ address: UnsafeRawPointer, _ layout: ValueLayout) -> Bool {
    var budget: Int = copyLimit
    layout.countElements(at: address, against: &budget)
    return budget < 0
  }
}

extension Backup {
  fileprivate init(copying address: UnsafeRawPointer, _ layout: ValueLayout) {
    self.init(address: address, layout: layout, contents: .copy(HeapValue(copying: address, layout.operations)))
  }

  fileprivate init(ofLargeDictionaryAt address: UnsafeRawPointer, _ layout: ValueLayout) {
    guard layout.backupRule.hasReadableValues, BufferWord.isUnique(at: address) else {
      self.init(copying: address, layout)
      return
    }
    let buffer: WeakBuffer = WeakBuffer(object: address.load(as: AnyObject.self), word: address.load(as: Int.self))
    self.init(address: address, layout: layout, contents: .buffer(buffer))
  }
}

extension ValueLayout {
  /// Takes the number of elements in the value's collections off `budget`, and stops once that is below zero.
  func countElements(at address: UnsafeRawPointer, against budget: inout Int) {
    switch kind {
    case .record(let fields):
      for field in fields where budget >= 0 { field.layout.countElements(at: address + field.offset, against: &budget) }
    case .optional(let wrapped, let type):
      if type.hasValue(at: address) { wrapped.countElements(at: address, against: &budget) }
    case .container(let type):
      type.countElements(at: address, against: &budget)
    default:
      break
    }
  }
}

extension Collection {
  /// See ``ValueLayout/countElements(at:against:)``.
  func countElements(against budget: inout Int) {
    budget -= count
    guard budget >= 0, case let layout = ValueLayout.of(Element.self), layout.backupRule.hasCollections else { return }
    for element in self where budget >= 0 {
      withUnsafePointer(to: element) { layout.countElements(at: $0, against: &budget) }
    }
  }
}
