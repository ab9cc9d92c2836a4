import CueSupport
import Synchronization

/// One source's share of one consumer's buffer. A flood from one source therefore cannot push out another's elements.
final class Lane: @unchecked Sendable {
  let buffering: Buffering
  /// How many of this lane's oldest entries are dropped but not yet removed. Guarded by the inbox's lock.
  var excess: Int = 0
  let backlog: Atomic<Int> = Atomic(0)
  private let hasWaiters: Atomic<Bool> = Atomic(false)
  private let waiters: Locked<Roster<Promise<Bool>>> = Locked(Roster())

  init(_ buffering: Buffering) {
    self.buffering = buffering
  }

  var isFull: Bool { backlog.load(ordering: .sequentiallyConsistent) >= buffering.capacity }

  /// Whether a sender is waiting for room.
  var isHoldingBack: Bool { waiters.withLock { $0.count > 0 } }

  func ticket<Element: Sendable>(for element: Element, onDrop: (@Sendable (Element) -> Void)?) -> Ticket {
    guard let onDrop else { return Ticket(lane: self) }
    return Ticket(lane: self, reportDrop: { onDrop(element) })
  }

  /// Returns when there is room, `lifetime` has ended, or the task is cancelled.
  func waitForRoom(during lifetime: Lifetime, isolation: isolated (any Actor)? = #isolation) async {
    while isFull && !lifetime.hasEnded && !Task.isCancelled {
      let room: Promise<Bool> = Promise()
      let wait: Lifetime = lifetime.makeChild()
      wait.onEnd { room.resolve(false) }
      let key: Int = waiters.withLock {
        hasWaiters.store(true, ordering: .sequentiallyConsistent)
        return $0.add(room)
      }
      if isFull { _ = await room.value(ifCancelled: false) }
      _ = waiters.withLock { $0.remove(key) }
      wait.end()
    }
  }

  /// Wakes waiting senders once half the room is free, so that they and the consumer do not take turns by the element.
  func didConsume() {
    guard hasWaiters.load(ordering: .sequentiallyConsistent),
      backlog.load(ordering: .sequentiallyConsistent) <= buffering.capacity / 2
    else { return }
    let woken: [Promise<Bool>] = waiters.withLock {
      hasWaiters.store(false, ordering: .sequentiallyConsistent)
      return $0.removeAll()
    }
    for room in woken { room.resolve(true) }
  }
}
