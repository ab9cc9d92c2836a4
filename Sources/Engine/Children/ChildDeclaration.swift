import CueObservation

/// All that the engine needs to know about the children in one field.
package struct ChildDeclaration {
  /// Turns the events of a child into actions of its parent.
  package struct Listener {
    let matches: (any Sendable) -> Bool
    let makeRun: (any Sendable, _ child: Engine, _ parent: Engine, CallSite) -> RunToken?

    package init<Event, ChildState, Action: Sendable>(_ action: @escaping (Event, ChildState) -> Action?) {
      matches = { EventBoard.match($0, as: Event.self) != nil }
      makeRun = { event, child, parent, site in
        EventBoard.match(event, as: Event.self).flatMap { action($0, child.readState(by: nil)) }
          .map { parent.makeRun($0, site: site) }
      }
    }
  }

  let field: any ChildField
  let actionType: Any.Type
  let makeFeature: () -> FeatureSetup
  package var listeners: [Listener] = []
  private(set) var shares: [(_ parent: Node, _ child: Node) -> any Share] = []
  /// Whether a child must come to life with its state. Others wait until a view or an action asks for them.
  package var isEager: Bool = false

  package init<State, Field, ChildState>(
    _ keyPath: WritableKeyPath<State, Field>, shape: ChildShape<Field, ChildState>, actionType: Any.Type,
    makeFeature: @escaping () -> FeatureSetup
  ) {
    field = TypedChildField(keyPath, shape: shape)
    self.actionType = actionType
    self.makeFeature = makeFeature
  }

  package var hasSharedFields: Bool { !shares.isEmpty }

  package mutating func share<State, ChildState, Value: Sendable>(
    _ parentField: WritableKeyPath<State, Value>, as childField: WritableKeyPath<ChildState, Value>
  ) {
    shares.append { SharedField(parent: $0, parentField, child: $1, childField) }
  }
}
