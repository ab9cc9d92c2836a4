import CueObservation
import CueSupport

// Declaring, finding and dismissing children.
extension Engine {
  /// Links the children to their fields, and brings to life those that cannot wait until they are asked for.
  package func declareChildren(_ declarations: [ChildDeclaration]) {
    guard !declarations.isEmpty else { return }
    transaction {
      node.madeFamily.declare(declarations, of: node)
      Subscriptions(node: node).updateMask()
      node.runtime.withCommitsDeferred { for link in node.links { link.activate() } }
    }
  }

  /// This store, its live descendants and the removed ones that are still at work, parents first.
  package var subtree: [Engine] { node.subtree.map(Engine.init) }

  /// The store or child that this one is in, or was removed from.
  package var parent: Engine? { node.attachment?.presentOrFormerLink.map { Engine($0.parent) } }

  /// `state`, with this child's shared fields taken from `source`, which is called only if there are any.
  ///
  /// If it has children, or a wider field, a setter or a sibling shares any of its state, the result is all of `source`.
  package func replacingSharedFields<State>(of state: State, from source: () -> State) -> State {
    guard !SharedSpot.isSharedElsewhere(node) else { return source() }
    let spots: [SharedSpot] = SharedSpot.all(in: node)
    guard !spots.isEmpty else { return state }
    let (result, source): (HeapValue, HeapValue) = (HeapValue(state), HeapValue(source()))
    for spot in spots { spot.copy(from: source, to: result) }
    return result[as: State.self]
  }

  /// `state`, with each field that it has from above and has left blank, or as in a fresh state, taken from `source`.
  package func fillingSharedFields<State>(of state: State, from source: State) -> State {
    let spots: [SharedSpot] = SharedSpot.all(in: node)
    guard !spots.isEmpty else { return state }
    let (result, source): (HeapValue, HeapValue) = (HeapValue(state), HeapValue(source))
    for spot in spots {
      let value: HeapValue = spot.value(in: result)
      if spot.share.mayBeFresh(value) || isBlank(value.contents) { spot.copy(from: source, to: result) }
    }
    return result[as: State.self]
  }

  /// The child at `address`, if it is there. A child that was never declared is reported.
  package func child(at address: ChildAddress) -> Engine? {
    node.enter { ChildLookup(parent: node).child(at: address) }.map(Engine.init)
  }

  /// The child at `address`, if it is there. A view that is reading hears when the answer changes.
  ///
  /// A child that was never declared is reported. A closed store gives closed children.
  package func trackedChild(at address: ChildAddress) -> Engine? {
    node.enter { ChildLookup(parent: node).trackedChild(at: address) }.map(Engine.init)
  }

  /// Submits an action to a child. Its outcome is ``ActionOutcome/dropped`` if the child is not there.
  package func submit<Action: Sendable>(
    _ action: Action, to address: ChildAddress, site: CallSite, from sender: RunToken, isAwaited: Bool
  ) -> RunToken {
    let token: RunToken = makeRun(action, kind: .action, site: site)
    submit(token, to: address, from: sender, isAwaited: isAwaited)
    return token
  }

  /// The same from any thread, through the mailbox.
  package func post<Action: Sendable>(action: Action, to address: ChildAddress, site: CallSite) -> ActionTask {
    let token: RunToken = makeRun(action, kind: .action, site: site)
    post(token, to: address)
    return ActionTask(token)
  }

  func submit(_ token: RunToken, to address: ChildAddress, from sender: RunToken, isAwaited: Bool) {
    if isAwaited { token.run.signal.inheritCancellation() }
    node.enter {
      guard Fence(node: node).allows("dispatch to a child", by: sender.run) else {
        return token.run.turnAway(sentBy: sender.run)
      }
      node.runtime.outsideWrites { pass(token.run, toChildAt: address, from: sender.run, isAwaited: isAwaited) }
    }
  }

  func post(_ token: RunToken, to address: ChildAddress) {
    post { pass(token.run, toChildAt: address, from: nil, isAwaited: false) }
  }

  private func pass(_ run: Run, toChildAt address: ChildAddress, from sender: Run?, isAwaited: Bool) {
    guard let child = ChildLookup(parent: node).child(at: address) else { return run.retire(.dropped) }
    if child.interceptsActions { run.kind = .middlewareChain }
    Dispatcher(node: child).accept(run, from: sender, isAwaited: isAwaited)
  }

  /// Has a view hear when the ids of a collection of children change. Returns false if it holds no children.
  package func trackIDs(of keyPath: AnyKeyPath) -> Bool {
    guard let link = node.links.first(where: { $0.field.keyPath == keyPath }) else { return false }
    Beacon.access(&link.idsBeacon)
    return true
  }

  /// Asks the parent to remove this child.
  package func dismiss(by token: RunToken) {
    node.enter {
      Recorder(node: node).record(.emitted(Dismissal()), by: token.run)
      node.runtime.outsideWrites { [node] in
        guard let link = node.attachment?.link, !link.dismiss(node) else { return }
        node.runtime.report(StoreMisuse.nothingToDismiss, from: Recorder(node: node).describe(token.run))
      }
    }
  }

  /// The `Store` that views are given for this child, kept so that it is the same one each time.
  package var cachedStore: AnyObject? {
    get { node.attachment?.cachedStore }
    nonmutating set { if node.attachment?.link != nil { node.attachment?.cachedStore = newValue } }
  }
}

/// Stands in the log for a child's request to be dismissed.
package struct Dismissal: Sendable {}
