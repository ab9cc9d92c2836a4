/// A first-in, first-out queue with amortised O(1) operations.
@usableFromInline
package struct Queue<Element> {
  @usableFromInline var slots: ContiguousArray<Element?> = []
  @usableFromInline var head: Int = 0

  @inlinable
  package init() {}

  @inlinable package var isEmpty: Bool { slots.isEmpty }
  @inlinable package var count: Int { slots.count - head }
  @inlinable package var elements: [Element] { slots[head...].compactMap { $0 } }
  @inlinable package var first: Element? { slots.isEmpty ? nil : slots[head] }

  @inlinable
  package mutating func append(_ element: Element) {
    slots.append(element)
  }

  @inlinable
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
