import CueObservation
import CueSupport

/// How a parent's write reached the field of a child. For a child without an id, that decides whether it lives on.
enum ParentWrite: Comparable {
  /// A change in place, which keeps it.
  case inPlace
  /// An assignment to something that holds the field, which keeps it if its state is the same.
  case enclosingAssignment
  /// An assignment to the field itself, which replaces it.
  case directAssignment

  init(_ write: FieldWrite, to field: any ChildField, by accessor: Accessor) {
    if write.kind == .inPlace {
      self = .inPlace
    } else if field.isTarget(of: write) && !accessor.isParent {
      self = .directAssignment
    } else {
      // A computed property's setter may well change the field in place.
      self = write.isStored ? .enclosingAssignment : .inPlace
    }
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
    let isAnonymous: Bool = layout.identifiable == nil && !field.isPermanent && field.keyType == nil
    if !child.state.hasSameID(as: state, layout) || (isAnonymous && write == .directAssignment) {
      self = .replaced
    } else if child.state.likeness(to: state, layout) == .identical {
      self = .unchanged
    } else if write == .inPlace || child.state.isEqual(to: state, layout) {
      self = .changed(.inPlace)
    } else {
      self = isAnonymous ? .replaced : .changed(.replacing)
    }
  }
}
