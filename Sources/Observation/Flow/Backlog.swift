import CueSupport

/// The elements that wait for one consumer, in the order they were sent, within each lane's bound.
///
/// Elements are held as `Any`: a cast on the way out costs less than running these queues unspecialised.
struct Backlog {
  struct Entry {
    let element: any Sendable
    let ticket: Ticket
  }

  private var entries: Queue<Entry> = Queue()
  /// Entries that are dropped but stand behind another lane's. They go when reached, or when they are half of all.
  private var excess: Int = 0

  var isEmpty: Bool { entries.isEmpty }

  /// Adds an entry, and moves to `dropped` whatever has to go for it.
  mutating func append(_ entry: Entry, dropped: inout [Entry]) {
    guard let lane = entry.ticket.lane else { return entries.append(entry) }
    guard lane.buffering.overflow != .grow, entry.ticket.mayOverflow, lane.isFull else {
      lane.backlog.add(1, ordering: .sequentiallyConsistent)
      return entries.append(entry)
    }
    guard lane.buffering.overflow == .dropOldest else { return dropped.append(entry) }
    entries.append(entry)
    lane.excess += 1
    excess += 1
    trimFront(dropped: &dropped)
    guard excess * 2 > entries.count else { return }
    for _ in 0..<entries.count {
      guard let entry = entries.popFirst() else { break }
      if claimExcess(entry) { dropped.append(entry) } else { entries.append(entry) }
    }
  }

  mutating func popFirst(dropped: inout [Entry]) -> Entry? {
    guard let entry = entries.popFirst() else { return nil }
    entry.ticket.lane?.backlog.subtract(1, ordering: .sequentiallyConsistent)
    trimFront(dropped: &dropped)
    return entry
  }

  /// Gives the elements back to their sources, as no one will read them.
  mutating func giveBack() {
    while let entry = entries.popFirst() { entry.ticket.giveBack?() }
  }

  private mutating func trimFront(dropped: inout [Entry]) {
    while excess > 0, let entry = entries.first, claimExcess(entry) {
      dropped.append(entry)
      _ = entries.popFirst()
    }
  }

  private mutating func claimExcess(_ entry: Entry) -> Bool {
    guard let lane = entry.ticket.lane, lane.excess > 0 else { return false }
    lane.excess -= 1
    excess -= 1
    return true
  }
}
