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
      alert(showing: PromptShowing(keyPath, in: store))
    }

    /// Shows an alert while an optional enum is in the case that holds a prompt.
    @MainActor
    public func alert<State, Action, Destination>(
      _ store: Store<State, Action>, _ keyPath: WritableKeyPath<State, Destination?>,
      case embed: @escaping (Prompt<Action>) -> Destination
    ) -> some View {
      alert(showing: PromptShowing(keyPath, case: embed, in: store))
    }

    /// Shows a confirmation dialog while a field holds a prompt.
    @MainActor
    public func confirmationDialog<State, Action>(
      _ store: Store<State, Action>, _ keyPath: WritableKeyPath<State, Prompt<Action>?>
    ) -> some View {
      confirmationDialog(showing: PromptShowing(keyPath, in: store))
    }

    /// Shows a confirmation dialog while an optional enum is in the case that holds a prompt.
    @MainActor
    public func confirmationDialog<State, Action, Destination>(
      _ store: Store<State, Action>, _ keyPath: WritableKeyPath<State, Destination?>,
      case embed: @escaping (Prompt<Action>) -> Destination
    ) -> some View {
      confirmationDialog(showing: PromptShowing(keyPath, case: embed, in: store))
    }

    @MainActor
    private func alert<State, Action>(showing: PromptShowing<State, Action>) -> some View {
      alert(Text(showing.prompt?.title ?? ""), isPresented: showing.isPresented, presenting: showing.prompt) {
        showing.buttons(for: $0)
      } message: {
        $0.message.map { Text($0) }
      }
    }

    @MainActor
    private func confirmationDialog<State, Action>(showing: PromptShowing<State, Action>) -> some View {
      confirmationDialog(
        Text(showing.prompt?.title ?? ""), isPresented: showing.isPresented, titleVisibility: .visible,
        presenting: showing.prompt
      ) {
        showing.buttons(for: $0)
      } message: {
        $0.message.map { Text($0) }
      }
    }
  }

  extension PromptShowing {
    fileprivate var isPresented: Binding<Bool> {
      Binding(get: { self.prompt != nil }, set: { if !$0 { self.close() } })
    }

    fileprivate func buttons(for prompt: Prompt<Action>) -> some View {
      ForEach(Array(prompt.choices.enumerated()), id: \.offset) { _, choice in
        Button(choice.title, role: choice.role == .standard ? nil : choice.role == .cancel ? .cancel : .destructive) {
          self.choose(choice)
        }
      }
    }
  }
#endif
