import CueObservation
import CueSupport

/// A child's side of its ``Link``. Confined to the store's executor.
final class Attachment {
  /// `nil` once the child is removed.
  @exclusivity(unchecked) private(set) var link: Link?
  /// Whether the child has changed since its parent last copied it in.
  @exclusivity(unchecked) var isStale: Bool = false
  /// Whether the parent's state holds the child's. It goes on doing so if the child is removed because the parent closes.
  private(set) var isInParentsState: Bool = true
  /// The ``ByteRange/mask`` of the bytes that ``AncestorCopies`` need not look at again until the child is copied in.
  @exclusivity(unchecked) var unsharedBytesMask: UInt64 = 0
  var key: AnyHashable
  /// Its place among the link's children, in the order they came to life.
  let order: Int
  let caseName: String?
  /// They outlast the removal until the clean-ups have run, and for good if the child has actions to finish.
  @exclusivity(unchecked) var shares: [Share] = []
  /// The `Store` that views are given, kept so that it is the same one each time.
  var cachedStore: AnyObject?
  /// Told when the child is removed.
  var presenceBeacon: Beacon?
  /// Set if the child is removed with actions to finish, whose events may have to pass through the parent.
  var formerParent: Node?

  private weak var formerLink: Link?
  private let outer: Attachment?
  private let field: any ChildField

  /// Such as `rooms[2].editor`. Describing a key path is slow, so it waits until someone asks.
  private(set) lazy var path: String = {
    let name: Substring = "\(field.keyPath)".drop { $0 != "." }.dropFirst()
    return (outer.map { $0.path + "." } ?? "") + name + (field.holdsMany ? "[\(Dump.line(key.base))]" : "")
      + (caseName.map { ".\($0)" } ?? "")
  }()

  init(link: Link, key: AnyHashable, order: Int, caseName: String?) {
    self.link = link
    self.key = key
    self.order = order
    self.caseName = caseName
    outer = link.parent.attachment
    field = link.field
  }

  /// An action that runs until finished can still report through this after the removal.
  var presentOrFormerLink: Link? { link ?? formerLink }

  /// Notes a write to the child's state for its shared fields. Returns whether it concerns any.
  func noteForShares(_ write: FieldWrite, by accessor: Accessor) -> Bool {
    shares.reduce(false) { $1.noteChildsWrite(write, by: accessor) || $0 }
  }

  func detach() {
    isInParentsState = link?.parent.status.isClosed == true
    formerLink = link.take()
    cachedStore = nil
  }
}
