import CueEngine

/// Declares a child feature that lives in part of its parent's state.
///
/// ```swift
/// var children: Children<AppState, AppAction> {
///   Child(\.settings, SettingsInteractor())
///   Child(\.editor, EditorInteractor()).on(EditorEvent.self) { event, _ in .editorSaid(event) }
///   Child(\.rows, RowInteractor())
///   Child(\.path, case: Screen.detail, DetailInteractor())
/// }
/// ```
///
/// A child lives while its state is there. A new child takes its place when an `Identifiable` state's id changes, or
/// when an optional or an enum is assigned to, as opposed to changed in place. The interactor expression is evaluated
/// for each child.
public struct Child<State: Sendable, Action: Sendable, ChildState: Sendable> {
  fileprivate var blueprint: ChildBlueprint

  private init<Field, Logic: Interactor>(
    _ keyPath: WritableKeyPath<State, Field>, shape: ChildShape<Field, ChildState>, interactor: @escaping () -> Logic
  ) where Logic.State == ChildState {
    blueprint = ChildBlueprint(
      ChildDeclaration(keyPath, shape: shape, actionType: Logic.Action.self) { FeatureSetup(interactor()) },
      interactor: interactor)
  }

  /// A child in a field. It lives as long as its parent.
  public init<Logic: Interactor>(
    _ keyPath: WritableKeyPath<State, ChildState>, _ interactor: @autoclosure @escaping () -> Logic
  ) where Logic.State == ChildState {
    self.init(keyPath, shape: .field(), interactor: interactor)
  }

  /// A child in an optional, such as a sheet.
  public init<Logic: Interactor>(
    _ keyPath: WritableKeyPath<State, ChildState?>, _ interactor: @autoclosure @escaping () -> Logic
  ) where Logic.State == ChildState {
    self.init(keyPath, shape: .optional(), interactor: interactor)
  }

  /// A child for each element of a list.
  public init<Logic: Interactor>(
    _ keyPath: WritableKeyPath<State, IdentifiedList<ChildState>>, _ interactor: @autoclosure @escaping () -> Logic
  ) where Logic.State == ChildState, ChildState: Identifiable {
    self.init(keyPath, shape: .list(), interactor: interactor)
  }

  /// A child in one case of an enum.
  public init<Enum, Logic: Interactor>(
    _ keyPath: WritableKeyPath<State, Enum>, case embed: @escaping (ChildState) -> Enum,
    _ interactor: @autoclosure @escaping () -> Logic
  ) where Logic.State == ChildState {
    self.init(keyPath, shape: ChildShape<Enum, Enum>.field().narrowed(to: CasePath(embed)), interactor: interactor)
  }

  /// A child in one case of an optional enum.
  public init<Enum, Logic: Interactor>(
    _ keyPath: WritableKeyPath<State, Enum?>, case embed: @escaping (ChildState) -> Enum,
    _ interactor: @autoclosure @escaping () -> Logic
  ) where Logic.State == ChildState {
    self.init(keyPath, shape: ChildShape<Enum?, Enum>.optional().narrowed(to: CasePath(embed)), interactor: interactor)
  }

  /// A child for each screen of one case in a navigation stack.
  public init<Screen, Logic: Interactor>(
    _ keyPath: WritableKeyPath<State, ScreenStack<Screen>>, case embed: @escaping (ChildState) -> Screen,
    _ interactor: @autoclosure @escaping () -> Logic
  ) where Logic.State == ChildState {
    let shape: ChildShape<ScreenStack<Screen>, Screen> = .stack()
    self.init(keyPath, shape: shape.narrowed(to: CasePath(embed)), interactor: interactor)
  }

  /// Turns the child's events that are of a type, or have a protocol, into the parent's actions; `nil` ignores the event.
  ///
  /// `action` also gets the child's state, which tells one row from another.
  public func on<Event: Sendable>(_ type: Event.Type, _ action: @escaping (Event, ChildState) -> Action?) -> Child {
    var child: Child = self
    child.blueprint.declaration.listeners.append(ChildDeclaration.Listener(action))
    return child
  }

  /// Keeps a field of the child equal to a field of the parent, whichever of them writes it.
  ///
  /// The parent's value wins when the child appears, and when the parent sets the child's state.
  public func sharing<Value: Sendable>(
    _ parentField: WritableKeyPath<State, Value>, as childField: WritableKeyPath<ChildState, Value>
  ) -> Child {
    var child: Child = self
    child.blueprint.declaration.share(parentField, as: childField)
    return child
  }
}

/// The children of an interactor.
public struct Children<State: Sendable, Action: Sendable> {
  let blueprints: [ChildBlueprint]
}

/// Builds ``Interactor/children`` from ``Child`` declarations.
@resultBuilder
public enum ChildrenBuilder<State: Sendable, Action: Sendable> {
  /// Takes one declaration.
  public static func buildExpression<ChildState>(_ child: Child<State, Action, ChildState>) -> Children<State, Action> {
    Children(blueprints: [child.blueprint])
  }

  /// Takes another interactor's children.
  public static func buildExpression(_ children: Children<State, Action>) -> Children<State, Action> { children }

  /// Joins the declarations in order.
  public static func buildBlock(_ parts: Children<State, Action>...) -> Children<State, Action> {
    Children(blueprints: parts.flatMap(\.blueprints))
  }
}
