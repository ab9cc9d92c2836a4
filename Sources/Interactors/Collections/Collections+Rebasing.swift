import CueSupport

// What undo needs to take back one change of these collections and keep the later ones.

extension IdentifiedList: Rebasable {
  package func rebased(from base: IdentifiedList, to changed: IdentifiedList, by rebase: Rebase) -> IdentifiedList? {
    rebase.rows(from: base.elements, to: changed.elements, onto: elements, id: \.id)
      .flatMap { try? IdentifiedList($0) }
  }

  package func noteNewcomers(since old: IdentifiedList?, in newcomers: inout Newcomers) {
    newcomers.noteRows(from: old?.elements ?? [], to: elements, id: \.id)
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
