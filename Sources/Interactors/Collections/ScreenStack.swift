import CueSupport

/// Tells one pushed screen from every other, in any stack, for as long as the process runs.
public struct ScreenID: Hashable, Sendable, CustomStringConvertible {
  private final class Identity: Sendable {}

  private let identity: Identity = Identity()
  fileprivate let depth: Int

  /// Whether both name the same push.
  public static func == (lhs: ScreenID, rhs: ScreenID) -> Bool { lhs.identity === rhs.identity }

  /// Hashes the identity.
  public func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(identity)) }

  /// The screen's position in its stack.
  public var description: String { "\(depth)" }
}

/// The screens of a navigation stack, usually an enum with a case for each kind.
///
/// Each push gets a fresh ``ScreenID``, so a new stack, such as a deep link's, always has new children. Ids take no
/// part in equality or coding.
public struct ScreenStack<Screen> {
  struct Entry: Identifiable {
    let id: ScreenID
    var screen: Screen
  }

  var entries: IdentifiedList<Entry> = []

  /// Makes a stack of `screens`, from the bottom up.
  public init(_ screens: some Sequence<Screen>) {
    for screen in screens { push(screen) }
  }

  /// The ids, from the bottom up.
  public var ids: [ScreenID] { entries.ids }

  /// The screen with this id. Assigning `nil` pops it and those above it; assigning to an absent id does nothing.
  public subscript(id id: ScreenID) -> Screen? {
    get { entries[id: id]?.screen }
    set { if let newValue { entries[id: id]?.screen = newValue } else { pop(from: id) } }
  }

  /// Puts a screen on top.
  @discardableResult
  public mutating func push(_ screen: Screen) -> ScreenID {
    let id: ScreenID = ScreenID(depth: entries.count)
    entries.upsert(Entry(id: id, screen: screen))
    return id
  }

  /// Removes the top screen, and returns it.
  @discardableResult
  public mutating func pop() -> Screen? {
    ids.last.flatMap { entries.remove(id: $0)?.screen }
  }

  /// Removes a screen and those above it.
  public mutating func pop(from id: ScreenID) {
    while entries.contains(id: id) { pop() }
  }

  /// Removes every screen, which leaves the navigation view's root.
  public mutating func popToRoot() {
    entries.removeAll()
  }

  /// Pops to the screens that a navigation view still shows. Ids that have gone meanwhile are ignored.
  package mutating func keep(_ shown: [ScreenID]) {
    let shown: Set<ScreenID> = Set(shown)
    if let first = ids.first(where: { !shown.contains($0) }) { pop(from: first) }
  }
}

extension ScreenStack: RandomAccessCollection {
  /// Zero.
  public var startIndex: Int { 0 }
  /// The number of screens.
  public var endIndex: Int { entries.count }
  /// The screen at `position`, counted from the bottom.
  public subscript(position: Int) -> Screen { entries[position].screen }
}

extension ScreenStack: ExpressibleByArrayLiteral {
  /// Makes a stack of `screens`, from the bottom up.
  public init(arrayLiteral screens: Screen...) {
    self.init(screens)
  }
}

extension ScreenStack: Equatable where Screen: Equatable {
  /// Whether both have equal screens.
  public static func == (lhs: ScreenStack, rhs: ScreenStack) -> Bool { lhs.elementsEqual(rhs) }
}

extension ScreenStack: Encodable where Screen: Encodable {
  /// Encodes an array of the screens.
  public func encode(to encoder: any Encoder) throws { try Array(self).encode(to: encoder) }
}

extension ScreenStack: Decodable where Screen: Decodable {
  /// Decodes an array of screens.
  public init(from decoder: any Decoder) throws {
    self.init(try [Screen](from: decoder))
  }
}

extension ScreenStack: CustomStringConvertible {
  /// The screens, as an array shows them.
  public var description: String { Array(self).description }
}

extension ScreenStack: CustomReflectable {
  /// Shows the screens only.
  public var customMirror: Mirror { Mirror(self, unlabeledChildren: self, displayStyle: .collection) }
}

extension ScreenStack: OrderedContents {}
extension ScreenID: DumpedByDescription {}
extension ScreenStack: Sendable where Screen: Sendable {}
extension ScreenStack.Entry: Sendable where Screen: Sendable {}
