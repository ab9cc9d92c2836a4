import CueObservation
import CueSupport

/// The tie between one field of a parent and the children that live in it. Confined to the store's executor.
///
/// A child owns its state. Its writes mark the parent's field stale, and the parent copies the child in when it next
/// uses that field, or at once if the field is observed. A parent's writes are reconciled with the children by id.
class Link {
  /// The parent owns its links, and removes its children before it goes.
  unowned(unsafe) final let parent: Node
  final let keyPath: AnyKeyPath
  final let range: ByteRange
  /// Whether the field is the child's state itself, so that the child's byte ranges hold in the parent too.
  final let isInline: Bool
  @exclusivity(unchecked) final var staleChildren: [Node] = []
  /// Told when a child appears, and when the ids or their order change. Each is dropped once told.
  final var appearance: Beacon?
  final var structure: Beacon?

  init(parent: Node, keyPath: AnyKeyPath, range: ByteRange, isInline: Bool) {
    self.isInline = isInline
    self.parent = parent
    self.keyPath = keyPath
    self.range = range
  }

  /// In the order they came to life.
  var liveChildren: [Node] { [] }

  func activate() {}
  func willWrite(to written: AnyKeyPath, kind: WriteKind, by accessor: Accessor) {}
  /// Brings the children in line with the field, if it was written.
  func reconcile() {}
  /// Copies the stale children's states into the field.
  func pull() {}
  /// Pulls the children if this one has changed its own id.
  func checkKey(of child: Node) {}
  func removeChildren(reason: CallOffReason) {}
  func prepareForReset() {}

  func takes(action: Any.Type, id: (any Hashable)?) -> Bool { false }
  /// The child at `id`, brought to life if need be.
  func child(id: (any Hashable)?) -> Node? { nil }
  /// A child that is closed from the start, for a view of a closed parent.
  func remnant(id: (any Hashable)?) -> Node? { nil }
  func listens(to event: Any.Type) -> Bool { false }
  func tellParent(_ event: any Sendable, from child: Node, run: Run) {}
  /// Returns false if the field cannot do without the child.
  func dismiss(_ child: Node) -> Bool { false }
}

/// A child's side of its link.
final class Attachment {
  /// `nil` once the child is removed.
  @exclusivity(unchecked) private(set) var link: Link?
  private weak var formerLink: Link?
  @exclusivity(unchecked) var isStale: Bool = false
  var key: AnyHashable
  let order: Int
  let caseName: String?
  var shares: [any Share] = []
  var sharing: Lifetime?
  /// The `Store` that views are given, kept so that it is the same one each time.
  var front: AnyObject?
  /// Told when the child is removed.
  var presence: Beacon?

  private let outer: Attachment?
  private let keyPath: AnyKeyPath
  private let showsKey: Bool

  /// Such as `rooms[2].editor`. Describing a key path is slow, so it waits until someone asks.
  private(set) lazy var path: String = {
    let field: Substring = "\(keyPath)".drop { $0 != "." }.dropFirst()
    return (outer.map { $0.path + "." } ?? "") + field + (showsKey ? "[\(Dump.line(key.base))]" : "")
      + (caseName.map { ".\($0)" } ?? "")
  }()

  init(link: Link, key: AnyHashable, showsKey: Bool, order: Int, caseName: String?) {
    self.link = link
    self.key = key
    self.showsKey = showsKey
    self.order = order
    self.caseName = caseName
    outer = link.parent.extras?.attachment
    keyPath = link.keyPath
  }

  /// The link, which an action that runs until finished can still report through after the removal.
  var home: Link? { link ?? formerLink }

  func detach() {
    (formerLink, link, front) = (link, nil, nil)
  }
}
