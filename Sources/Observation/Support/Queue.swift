/// A first-in, first-out queue with amortised O(1) operations.
package struct Queue<Element> {
  private var slots: ContiguousArray<Element?> = []
  private var head: Int = 0

  package init() {}

  package var isEmpty: Bool { slots.isEmpty }
  package var count: Int { slots.count - head }
  package var first: Element? { slots.isEmpty ? nil : slots[head] }

  package mutating func append(_ element: Element) {
    slots.append(element)
  }

  package mutating func popFirst() -> Element? {
    guard !slots.isEmpty else { return nil }
    let element: Element? = slots[head].take()
    head += 1
    if head == slots.count {
      slots.removeAll(keepingCapacity: slots.capacity <= 256)
      head = 0
    } else if head >= 32 && head * 2 >= slots.count {
      slots.removeFirst(head)
      head = 0
    }
    return element
  }
}

extension Queue: Sendable where Element: Sendable {}
