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

extension IdentifiedList: Rebasable {
  package func rebased(from base: IdentifiedList, to changed: IdentifiedList, by rebase: Rebase) -> IdentifiedList? {
    rebase.rows(from: base.elements, to: changed.elements, onto: elements, id: \.id)
      .flatMap { try? IdentifiedList($0) }
  }

  package func noteNewcomers(since old: IdentifiedList?, in newcomers: inout Newcomers) {
    newcomers.noteRows(from: old?.elements ?? [], to: elements, id: \.id)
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

extension ScreenStack: Rebasable {
  /// Two stacks cannot be woven together, because a screen's id holds its depth. So if the change pushed or popped, the
  /// result has the screens of `changed`, and otherwise those of this stack.
  package func rebased(from base: ScreenStack, to changed: ScreenStack, by rebase: Rebase) -> ScreenStack? {
    var result: ScreenStack = base.ids == changed.ids ? self : changed
    for id in result.ids {
      guard let old = base.entries[id: id], let new = changed.entries[id: id], let current = entries[id: id] else {
        continue
      }
      result.entries.upsert(rebase[id].value(from: old, to: new, onto: current))
    }
    return result
  }

  package func noteNewcomers(since old: ScreenStack?, in newcomers: inout Newcomers) {
    entries.noteNewcomers(since: old?.entries, in: &newcomers)
  }
}

extension IdentifiedList: Sweepable {
  package mutating func replaceParts(with replacement: (Element) -> Element?) {
    for element in elements { if let new = replacement(element) { upsert(new) } }
  }
}

extension ScreenStack: Sweepable {
  package mutating func replaceParts(with replacement: (Screen) -> Screen?) {
    entries.replaceParts { entry in replacement(entry.screen).map { Entry(id: entry.id, screen: $0) } }
  }
}
