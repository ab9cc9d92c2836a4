import CueObservation
import CueSupport

/// A change in place that has ended after others have used, and may have written, the field that it began with.
struct LateChange {
  let node: Node
  let write: FieldWrite
  let accessor: Accessor

  /// Merges the change into a stored field. Both addresses hold values of the field's type.
  func apply(from original: UnsafeRawPointer, to changed: UnsafeRawPointer, with merge: inout Merge) {
    let access: StateAccess = StateAccess(node: node)
    let start: Int = write.range.start
    let edit: Merge.RawEdit? = resolve { (state) throws(MergeConflict) in
      try merge.edit(Merge.Versions(base: original, changed: changed, current: state + start), .of(write.valueType))
    }
    if let edit { access.write(write, by: accessor) { edit($0 + start) } }
  }

  /// Merges the change into any key path. A setter runs once, on the merged value.
  func apply<State, Value>(
    from original: Value, to changed: Value, at keyPath: WritableKeyPath<State, Value>, hasWaited: Bool
  ) {
    node.enter {
      var merge: Merge = Merge(hasWaited: hasWaited)
      let edit: Merge.Edit<Value>? = resolve { (state) throws(MergeConflict) in
        try merge.edit(
          from: original, to: changed, onto: state.assumingMemoryBound(to: State.self).pointee[keyPath: keyPath])
      }
      guard let edit else { return }
      StateAccess(node: node).write(write, by: accessor) {
        edit(&$0.assumingMemoryBound(to: State.self).pointee[keyPath: keyPath])
      }
    }
  }

  func report(_ misuse: StoreMisuse) {
    node.runtime.report(misuse, from: accessor.run.map(Recorder(node: node).describe) ?? "a binding")
  }

  /// Works out the edit against the state that the writer sees now. A conflict is reported, unless the writer is fenced.
  private func resolve<Edit>(_ makeEdit: (UnsafeMutableRawPointer) throws(MergeConflict) -> Edit?) -> Edit? {
    guard !(accessor.isBinding && node.status.isClosed) else { return nil }
    let state: UnsafeMutableRawPointer = StateAccess(node: node)
      .prepareRead(write.range, of: write.keyPath, by: accessor.fencedRun)
    do {
      return try makeEdit(state)
    } catch {
      if state == node.state.address { report(.overtakenWrite(write.keyPath)) }
      return nil
    }
  }
}
