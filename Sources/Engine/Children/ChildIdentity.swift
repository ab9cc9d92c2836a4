import CueObservation
import CueSupport

/// How a parent's write reached the field of a child.
enum ParentWrite: Comparable {
  /// A change of the field in place, or a write to a part of it.
  case edit
  /// A change in place of something that holds the field.
  case enclosingChange
  /// An assignment to something that holds the field. It keeps a child without an id if its state is the same.
  case enclosingAssignment
  /// An assignment to the field itself. It replaces a child without an id.
  case directAssignment

  /// What it is known to have done to one child's state. That decides whose value a shared field takes.
  enum Extent {
    case edit, replacement, unknown
  }

  init(_ write: FieldWrite, to field: any ChildField, by accessor: Accessor) {
    let isTarget: Bool = field.isTarget(of: write) && !accessor.isRelative
    if field.isStored && field.range.contains(write.range) && field.range != write.range {
      self = .edit
    } else if write.kind == .inPlace {
      self = isTarget && write.keyPath != nil ? .edit : .enclosingChange
    } else if isTarget {
      self = .directAssignment
    } else {
      // A computed property's setter may well change the field in place.
      self = write.isStored ? .enclosingAssignment : .enclosingChange
    }
  }

  var isAssignment: Bool { self >= .enclosingAssignment }

  func extent(forChildAt key: AnyHashable, in field: any ChildField, journal: Journal?) -> Extent {
    if isAssignment { return .replacement }
    if let replaced = journal?.replacedKeys { return replaced.contains(key) ? .replacement : .edit }
    return self == .edit && !field.holdsMany ? .edit : .unknown
  }
}

/// What the state that a parent now has for a child means for that child.
enum ChildFate {
  case unchanged
  case changed(FieldWrite.Kind)
  /// It is the state of another child.
  case replaced

  init(of child: Node, given state: HeapValue, in field: any ChildField, after write: ParentWrite) {
    let layout: ValueLayout = field.childLayout
    let isAnonymous: Bool = layout.identifiable == nil && !field.isPermanent && !field.holdsMany
    if !child.state.hasSameID(as: state, layout) || (isAnonymous && write == .directAssignment) {
      self = .replaced
    } else if child.state.likeness(to: state, layout) == .identical {
      self = .unchanged
    } else if !write.isAssignment {
      self = .changed(.inPlace)
    } else {
      self = isAnonymous && !child.state.isEqual(to: state, layout) ? .replaced : .changed(.replacing)
    }
  }
}
