#if canImport(SwiftUI)
  import Cue
  import SwiftUI

  extension ForEach where Content: View {
    /// A row for each child in a list. An edit of one row redraws that row only.
    @MainActor
    public init<State, Action, Row: Identifiable, RowAction, RowView: View>(
      _ store: Store<State, Action>, _ keyPath: KeyPath<State, IdentifiedList<Row>>,
      action: RowAction.Type = RowAction.self, @ViewBuilder content: @escaping (Store<Row, RowAction>) -> RowView
    ) where Data == [Row.ID], ID == Row.ID, Content == RowView? {
      self.init(store.childIDs(of: keyPath), id: \.self) { id in store.childStore(keyPath, id: id).map(content) }
    }
  }

  extension View {
    /// Shows an alert while a field holds a prompt.
    @MainActor
    public func alert<State, Action>(
      _ store: Store<State, Action>, _ keyPath: WritableKeyPath<State, Prompt<Action>?>
    ) -> some View {
      alert(Text(store[keyPath]?.title ?? ""), isPresented: store.isPresenting(keyPath), presenting: store[keyPath]) {
        store.buttons(for: $0, in: keyPath)
      } message: {
        $0.message.map { Text($0) }
      }
    }

    /// Shows a confirmation dialog while a field holds a prompt.
    @MainActor
    public func confirmationDialog<State, Action>(
      _ store: Store<State, Action>, _ keyPath: WritableKeyPath<State, Prompt<Action>?>
    ) -> some View {
      confirmationDialog(
        Text(store[keyPath]?.title ?? ""), isPresented: store.isPresenting(keyPath), titleVisibility: .visible,
        presenting: store[keyPath]
      ) {
        store.buttons(for: $0, in: keyPath)
      } message: {
        $0.message.map { Text($0) }
      }
    }
  }

  extension Store {
    fileprivate func buttons(
      for prompt: Prompt<Action>, in keyPath: WritableKeyPath<State, Prompt<Action>?>
    ) -> some View {
      ForEach(Array(prompt.choices.enumerated()), id: \.offset) { _, choice in
        Button(choice.title, role: choice.role == .standard ? nil : choice.role == .cancel ? .cancel : .destructive) {
          self.choose(choice, in: keyPath)
        }
      }
    }
  }
#endif
