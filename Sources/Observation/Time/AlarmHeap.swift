/// Something that is due at a time. Its variables are guarded by whatever guards the heap that it is put in.
package final class Alarm: @unchecked Sendable {
  package let time: Duration
  @exclusivity(unchecked) package internal(set) var ring: @Sendable () -> Void
  @exclusivity(unchecked) var isCancelled: Bool = false
  @exclusivity(unchecked) fileprivate var order: Int = 0
  @exclusivity(unchecked) fileprivate var index: Int?

  package init(at time: Duration, ring: @escaping @Sendable () -> Void = {}) {
    self.time = time
    self.ring = ring
  }

  fileprivate func precedes(_ other: Alarm) -> Bool { (time, order) < (other.time, other.order) }
}

/// Alarms, earliest first and then in the order they were added. Each is added and removed in O(log n).
package struct AlarmHeap: Sendable {
  private var members: ContiguousArray<Alarm> = []
  private var additions: Int = 0

  package init() {}

  package var earliest: Duration? { members.first?.time }

  package mutating func add(_ alarm: Alarm) {
    additions += 1
    alarm.order = additions
    members.append(alarm)
    settle(alarm, from: members.count - 1)
  }

  /// Returns false if the alarm was not there.
  @discardableResult
  package mutating func remove(_ alarm: Alarm) -> Bool {
    guard let index = alarm.index.take() else { return false }
    let last: Alarm = members.removeLast()
    if last !== alarm { settle(last, from: index) }
    if members.isEmpty && members.capacity > 256 { members = [] }
    return true
  }

  package mutating func removeAll(dueBy time: Duration) -> [Alarm] {
    var due: [Alarm] = []
    while let first = members.first, first.time <= time {
      remove(first)
      due.append(first)
    }
    return due
  }

  /// Moves the gap at `start` up or down to where `alarm` belongs, and puts it there.
  private mutating func settle(_ alarm: Alarm, from start: Int) {
    var gap: Int = start
    while gap > 0, case let parent = (gap - 1) / 2, alarm.precedes(members[parent]) {
      put(members[parent], at: gap)
      gap = parent
    }
    while gap >= start, case var child = 2 * gap + 1, child < members.count {
      if child + 1 < members.count && members[child + 1].precedes(members[child]) { child += 1 }
      guard members[child].precedes(alarm) else { break }
      put(members[child], at: gap)
      gap = child
    }
    put(alarm, at: gap)
  }

  private mutating func put(_ alarm: Alarm, at index: Int) {
    members[index] = alarm
    alarm.index = index
  }
}
