#if canImport(SwiftUI)
  import Combine
  import Cue
  import SwiftUI

  /// A store that a view owns. It is made once, however often the view is re-created.
  ///
  /// ```swift
  /// @StateStore var store = Store(state: SearchState(), interactor: SearchInteractor())
  /// var body: some View { TextField("Query", text: $store.query) }
  /// ```
  ///
  /// A view that is given a store holds it in a plain property, or in `@Bindable` for bindings.
  @MainActor @propertyWrapper
  public struct StateStore<State: Sendable, Action: Sendable>: DynamicProperty {
    /// `StateObject` is the one wrapper that makes its value lazily. Changes go through Observation, not through this.
    private final class Holder: ObservableObject {
      let store: Store<State, Action>

      init(_ store: Store<State, Action>) {
        self.store = store
      }
    }

    @StateObject private var holder: Holder

    /// Evaluates the expression when the view first appears.
    public init(wrappedValue makeStore: @autoclosure @escaping @MainActor () -> Store<State, Action>) {
      _holder = StateObject(wrappedValue: Holder(makeStore()))
    }

    /// The store.
    public var wrappedValue: Store<State, Action> { holder.store }

    /// Bindings to the state's fields.
    public var projectedValue: Bindable<Store<State, Action>> { Bindable(holder.store) }
  }
#endif
