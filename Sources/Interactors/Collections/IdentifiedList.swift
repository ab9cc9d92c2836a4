import CueSupport

/// An ordered collection of elements with distinct ids, with O(1) access by id.
///
/// Appending and removing from the end are O(1); other insertions and removals are O(n).
public struct IdentifiedList<Element: Identifiable> {
  private var elements: [Element] = []
  /// The ids, in order.
  public private(set) var ids: [Element.ID] = []
  private var positions: [Element.ID: Int] = [:]
  /// Present only while a store is writing the list, so that it need not compare every row afterwards.
  private var journal: Journal?

  /// Makes an empty list.
  public init() {}

  /// Makes a list of `elements`.
  /// - Throws: ``DuplicateID`` if two have one id.
  public init(_ elements: some Sequence<Element>) throws(DuplicateID) {
    for element in elements { try append(element) }
  }

  /// The element with this id. Assigning `nil` removes it; assigning to an absent id appends.
  ///
  /// An element whose id is changed is found under its new id. If another element has that id, both stay, this one
  /// under its old id, and the clash is written to standard error.
  public subscript(id id: Element.ID) -> Element? {
    get { positions[id].map { elements[$0] } }
    _modify {
      guard let position = positions[id] else {
        var element: Element?
        defer { if let element { upsert(element) } }
        yield &element
        return
      }
      // Moved out for the change, so that the collections inside it stay uniquely referenced.
      elements.swapAt(position, elements.count - 1)
      var element: Element? = elements.removeLast()
      defer { putBack(element, at: position) }
      yield &element
    }
  }

  /// The position of the element with this id.
  public func index(id: Element.ID) -> Int? { positions[id] }

  /// Whether an element has this id.
  public func contains(id: Element.ID) -> Bool { positions[id] != nil }

  /// Adds an element at the end.
  /// - Throws: ``DuplicateID``, with the list unchanged, if its id is taken.
  public mutating func append(_ element: Element) throws(DuplicateID) {
    try insert(element, at: elements.count)
  }

  /// Adds an element at `position`.
  /// - Throws: ``DuplicateID``, with the list unchanged, if its id is taken.
  public mutating func insert(_ element: Element, at position: Int) throws(DuplicateID) {
    guard !contains(id: element.id) else { throw DuplicateID(element.id, in: Element.self) }
    place(element, at: position)
  }

  /// Replaces the element that has `element`'s id, or appends it if there is none.
  public mutating func upsert(_ element: Element) {
    guard let position = positions[element.id] else { return place(element, at: elements.count) }
    elements[position] = element
    note(element.id, isStructural: false)
  }

  /// Removes the element with this id, and returns it.
  @discardableResult
  public mutating func remove(id: Element.ID) -> Element? {
    guard let position = positions[id] else { return nil }
    forget(at: position)
    return elements.remove(at: position)
  }

  /// Removes every element.
  public mutating func removeAll() {
    rearrange(to: [])
  }

  /// Removes the elements that satisfy `shouldRemove`.
  public mutating func removeAll(where shouldRemove: (Element) throws -> Bool) rethrows {
    let kept: [Int] = try indices.filter { try !shouldRemove(elements[$0]) }
    if kept.count < count { rearrange(to: kept) }
  }

  /// Sorts the elements, keeping the order of equal ones.
  public mutating func sort(by areInIncreasingOrder: (Element, Element) throws -> Bool) rethrows {
    rearrange(to: try indices.sorted { try areInIncreasingOrder(elements[$0], elements[$1]) })
  }

  /// Moves the elements at `offsets` to just before the one now at `destination`, as a list view's drag does.
  public mutating func move(fromOffsets offsets: some Sequence<Int>, toOffset destination: Int) {
    let moved: Set<Int> = Set(offsets)
    let staying: [Int] = indices.filter { !moved.contains($0) }
    rearrange(to: staying.filter { $0 < destination } + moved.sorted() + staying.filter { $0 >= destination })
  }

  private mutating func place(_ element: Element, at position: Int) {
    elements.insert(element, at: position)
    ids.insert(element.id, at: position)
    renumber(from: position)
    note(element.id, isStructural: true)
  }

  private mutating func forget(at position: Int) {
    let id: Element.ID = ids.remove(at: position)
    positions[id] = nil
    renumber(from: position)
    note(id, isStructural: true)
  }

  private mutating func putBack(_ element: Element?, at position: Int) {
    guard let element else {
      if position < elements.count { elements.append(elements.remove(at: position)) }
      return forget(at: position)
    }
    elements.append(element)
    elements.swapAt(position, elements.count - 1)
    let old: Element.ID = ids[position]
    note(old, isStructural: false)
    guard element.id != old else { return }
    guard !contains(id: element.id) else {
      return Platform.printError("Cue: \(DuplicateID(element.id, in: Element.self))")
    }
    ids[position] = element.id
    positions[element.id] = positions.removeValue(forKey: old)
    note(element.id, isStructural: true)
  }

  private mutating func rearrange(to order: [Int]) {
    let old: [Element.ID] = ids
    (elements, ids, positions) = (order.map { elements[$0] }, order.map { old[$0] }, [:])
    renumber(from: 0)
    journal?.isStructural = true
    for id in old where positions[id] == nil { note(id, isStructural: true) }
  }

  private mutating func renumber(from start: Int) {
    for position in start..<ids.count { positions[ids[position]] = position }
  }
}

/// Marks the journal of one write. A copy of the list that escapes keeps its token alive, so none is ever mistaken.
final class JournalToken: Sendable {}

extension IdentifiedList {
  fileprivate struct Journal {
    let token: JournalToken
    var touched: [Element.ID] = []
    var isStructural: Bool = false
  }

  mutating func startJournal(_ token: JournalToken) {
    journal = Journal(token: token)
  }

  mutating func endJournal(_ token: JournalToken) -> (keys: [AnyHashable], isStructural: Bool)? {
    guard let journal = journal.take(), journal.token === token else { return nil }
    return (journal.touched.map { AnyHashable($0) }, journal.isStructural)
  }

  private mutating func note(_ id: Element.ID, isStructural: Bool) {
    journal?.touched.append(id)
    if isStructural { journal?.isStructural = true }
    // Past this, comparing every row is no slower, and an escaped copy stops growing.
    if journal?.touched.count ?? 0 > elements.count + 64 { journal = nil }
  }
}

extension IdentifiedList: RandomAccessCollection {
  /// Zero.
  public var startIndex: Int { 0 }
  /// The number of elements.
  public var endIndex: Int { elements.count }
  /// The element at `position`.
  public subscript(position: Int) -> Element { elements[position] }
}

extension IdentifiedList: Sendable where Element: Sendable, Element.ID: Sendable {}
extension IdentifiedList.Journal: Sendable where Element.ID: Sendable {}
