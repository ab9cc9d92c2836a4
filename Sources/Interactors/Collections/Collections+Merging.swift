import CueSupport

// What the engine needs to compare these collections, and to merge a change that has waited: `rows[id: 1]?.x = await …`.

extension IdentifiedList: ValueContainer {
  package static var storage: ContainerStorage { .selfContained }
  package static var empty: Self { Self() }

  package func likeness(to other: IdentifiedList) -> Likeness { elements.likeness(to: other.elements) }

  package func edit(
    from base: IdentifiedList, to changed: IdentifiedList, in merge: inout Merge
  ) throws(MergeConflict) -> Merge.Edit<IdentifiedList>? {
    let edited: [Int] = base.elements.offsets(differingFrom: changed.elements)
    // A chain reaches one row, whose id it may change, or appends. Anything else has rearranged the list.
    let keepsIDs: Bool = changed.count >= base.count && edited.allSatisfy { base.ids[$0] == changed.ids[$0] }
    guard keepsIDs || (changed.count == base.count && edited.count == 1) else {
      return try merge.replacement(of: base, by: changed, onto: self)
    }
    var edits: [(id: Element.ID, edit: Merge.Edit<Element?>)] = []
    for position in edited + Array(base.count..<changed.count) {
      let old: Element? = position < base.count ? base[position] : nil
      let id: Element.ID = position < base.count ? base.ids[position] : changed.ids[position]
      if let edit = try merge.edit(from: old, to: changed[position], onto: self[id: id]) { edits.append((id, edit)) }
    }
    return edits.isEmpty ? nil : { for (id, edit) in edits { edit(&$0[id: id]) } }
  }
}

extension ScreenStack: ValueContainer {
  package static var storage: ContainerStorage { .selfContained }
  package static var empty: Self { [] }

  package func likeness(to other: ScreenStack) -> Likeness { entries.likeness(to: other.entries) }

  package func snapshot(with snapshotter: inout Snapshotter) -> ScreenStack {
    var copy: ScreenStack = self
    copy.entries = entries.snapshot(with: &snapshotter)
    return copy
  }

  package func edit(
    from base: ScreenStack, to changed: ScreenStack, in merge: inout Merge
  ) throws(MergeConflict) -> Merge.Edit<ScreenStack>? {
    // A screen's id holds its depth, so a push cannot be carried over to a stack that has changed.
    guard base.ids == changed.ids else { return try merge.replacement(of: base, by: changed, onto: self) }
    return try entries.edit(from: base.entries, to: changed.entries, in: &merge).map { edit in { edit(&$0.entries) } }
  }
}
