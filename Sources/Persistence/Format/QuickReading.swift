import Foundation

/// Reads a save with Foundation's decoder alone, which is quicker than opening it, to see whether it would open.
enum QuickReading {
  private struct Inconclusive: Error {}

  private static let isUnderWay: TaskLocal<Bool> = TaskLocal(wrappedValue: false)

  /// If so, the save opens. If not, it still may.
  static func accepts<Value: Codable>(_ data: Data, as _: Value.Type) -> Bool {
    isUnderWay.withValue(true) { (try? JSONDecoder.forSaves.decode(Envelope<Value>.self, from: data)) != nil }
  }

  /// An ``Unsaved`` field may be what tells rows apart, and only opening gives it its value and counts the rows.
  static func giveUp(ifInRowAt path: @autoclosure () -> [any CodingKey]) throws {
    if isUnderWay.get() && path().contains(where: { $0.intValue != nil }) { throw Inconclusive() }
  }
}
