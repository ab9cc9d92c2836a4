import CueSupport

/// Decides which store is saved when each is made from the one before: the last, unless that goes away unused.
///
/// SwiftUI makes such stores whenever it evaluates the initial value of a `@State` again and keeps the first.
final class Succession<Value: Sendable>: Sendable {
  /// Oldest first. Those that cannot be saved again stay for as long as their stores do, so that a change is noticed.
  private let followers: Locked<[Follower<Value>]> = Locked([])

  /// The one whose store is saved.
  var current: Follower<Value>? { followers.withLock { $0.last { !$0.hasEndedUnused } } }

  /// Whether an earlier store has a change that the current one lacks.
  var hasChangePassedOver: Bool {
    followers.withLock { $0.filter { !$0.hasEndedUnused }.dropLast().contains(where: \.hasOwnChange) }
  }

  /// Also forgets the stores that have gone, except the last that was used: none before it may be saved again.
  func append(_ follower: Follower<Value>) {
    followers.withLock { followers in
      let gone: [Follower<Value>] = followers.filter(\.hasEnded)
      let lastUsed: Follower<Value>? = gone.last { !$0.hasEndedUnused }
      followers.removeAll { old in old !== lastUsed && gone.contains { $0 === old } }
      followers.append(follower)
    }
  }

  /// Stops following the stores so far.
  func replaceAll(with follower: Follower<Value>?) {
    for old in followers.withLock({ exchange(&$0, with: follower.map { [$0] } ?? []) }) { old.stop() }
  }
}
