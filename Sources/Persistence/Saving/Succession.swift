import CueSupport

/// Decides which store is saved when each is made from the one before: the last, unless that goes away unused.
///
/// SwiftUI makes such stores whenever it evaluates the initial value of a `@State` again and keeps the first.
final class Succession<Value: Sendable>: Sendable {
  /// Oldest first. Only the first may have ended with a value of its own, as none before it can be saved again.
  private let followers: Locked<[Follower<Value>]> = Locked([])

  var current: Follower<Value>? {
    followers.withLock { followers in
      followers.removeAll(where: \.hasEndedUnused)
      followers.removeFirst(followers.lastIndex { $0.hasEnded && !$0.hasEndedUnused } ?? 0)
      return followers.last
    }
  }

  func append(_ follower: Follower<Value>) {
    followers.withLock { $0.append(follower) }
  }

  /// Stops following the stores so far.
  func replaceAll(with follower: Follower<Value>?) {
    for old in followers.withLock({ exchange(&$0, with: follower.map { [$0] } ?? []) }) { old.stop() }
  }
}
