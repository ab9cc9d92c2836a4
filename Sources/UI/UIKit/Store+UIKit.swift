#if canImport(UIKit) && !os(watchOS)
  import Cue
  import CueSupport
  import UIKit

  // For any other property, use `Store.bind(_:to:_:)`.
  extension Store {
    /// Keeps a label showing a field, until the token goes.
    public func bind(_ keyPath: KeyPath<State, String>, to label: UILabel) -> SubscriptionToken {
      observe(keyPath) { [weak label] in label?.text = $0 }
    }

    /// Keeps a text field and a field of the state equal, whichever changes, until the token goes.
    public func bind(_ keyPath: WritableKeyPath<State, String>, to field: UITextField) -> SubscriptionToken {
      // Assigning the text that is there would move the caret.
      bind(keyPath, to: field, on: .editingChanged, get: { $0.text ?? "" }, set: { if $0.text != $1 { $0.text = $1 } })
    }

    #if !os(tvOS)
      /// Keeps a switch and a field of the state equal, whichever changes, until the token goes.
      public func bind(_ keyPath: WritableKeyPath<State, Bool>, to toggle: UISwitch) -> SubscriptionToken {
        bind(keyPath, to: toggle, on: .valueChanged, get: { $0.isOn }, set: { if $0.isOn != $1 { $0.isOn = $1 } })
      }
    #endif

    private func bind<Control: UIControl, Value: Sendable>(
      _ keyPath: WritableKeyPath<State, Value>, to control: Control, on event: UIControl.Event,
      get: @escaping @MainActor (Control) -> Value, set: @escaping @MainActor (Control, Value) -> Void
    ) -> SubscriptionToken {
      let lifetime: Lifetime = Lifetime()
      let action: UIAction = UIAction { [weak self, weak control] _ in
        if let control, !lifetime.hasEnded { self?[keyPath] = get(control) }
      }
      control.addAction(action, for: event)
      lifetime.onEnd { [weak control] in Task { @MainActor in control?.removeAction(action, for: event) } }
      let observer: SubscriptionToken = observe(keyPath) { [weak control] in if let control { set(control, $0) } }
      return SubscriptionToken([SubscriptionToken(lifetime), observer])
    }
  }
#endif
