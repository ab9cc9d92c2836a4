/// How many elements may wait for a consumer that is behind, and which go when there are more.
public struct Buffering: Sendable, Hashable {
  enum Overflow {
    case grow, dropOldest, dropNewest
  }

  let overflow: Overflow
  /// The backlog at which elements are dropped, and at which a sender that waits for room does so.
  let capacity: Int

  /// Keeps every element.
  public static let lossless: Buffering = Buffering(overflow: .grow, capacity: 1)

  /// The bound on state publishers and current values: each of the latest 1,024 changes.
  public static let state: Buffering = .newest(1_024)

  /// Keeps the newest `count` elements. A count below 1 counts as 1.
  public static func newest(_ count: Int) -> Buffering { Buffering(overflow: .dropOldest, capacity: max(1, count)) }

  /// Keeps the oldest `count` elements. A count below 1 counts as 1.
  public static func oldest(_ count: Int) -> Buffering { Buffering(overflow: .dropNewest, capacity: max(1, count)) }
}
