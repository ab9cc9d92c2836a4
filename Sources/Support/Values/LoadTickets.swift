import Synchronization

/// One load's claim on the value that it will fill. It lies in that value, and so goes wherever the value goes.
package final class LoadTicket: Sendable {
  /// Whether a value was said to be loading by hand, with no load behind it.
  package let isHandMade: Bool
  /// Whether the value's place was empty before, and is to be so again if nothing comes.
  package let isForNewEntry: Bool
  private let ended: Atomic<Bool> = Atomic(false)

  package init(isHandMade: Bool = false, isForNewEntry: Bool = false) {
    self.isHandMade = isHandMade
    self.isForNewEntry = isForNewEntry
  }

  /// It decides what is swept, and never what a value says of itself: a copy must not change.
  package var hasEnded: Bool { ended.load(ordering: .relaxed) }
  package var isRunning: Bool { !isHandMade && !hasEnded }

  package func end() {
    ended.store(true, ordering: .relaxed)
  }
}

/// The loads that a value is waiting for, oldest first.
package struct LoadTickets: Sendable {
  package var all: [LoadTicket]

  package init(_ all: [LoadTicket] = []) {
    self.all = all
  }
}

extension LoadTickets: RandomAccessCollection {
  package var startIndex: Int { all.startIndex }
  package var endIndex: Int { all.endIndex }

  package subscript(position: Int) -> LoadTicket { all[position] }
}

extension LoadTickets: ValueContainer {
  package static var storage: ContainerStorage { .selfContained }
  package static var empty: Self { Self() }

  package func likeness(to other: LoadTickets) -> Likeness {
    elementsEqual(other, by: ===) ? .identical : .differentLoads
  }

  package func snapshot(with snapshotter: inout Snapshotter) -> LoadTickets { self }

  package func edit(
    from base: LoadTickets, to changed: LoadTickets, in merge: inout Merge
  ) throws(MergeConflict) -> Merge.Edit<LoadTickets>? {
    try merge.replacement(of: base, by: changed, onto: self)
  }
}

extension LoadTickets: Rebasable {
  /// The loads that have begun since go on.
  package func rebased(from base: LoadTickets, to changed: LoadTickets, by rebase: Rebase) -> LoadTickets? { self }
}
