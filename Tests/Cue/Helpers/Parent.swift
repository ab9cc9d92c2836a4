import Cue
import CueTesting

/// An interactor whose children are written in the test.
struct Parent<State: Sendable>: Interactor {
  private let declare: @Sendable () -> Children<State, Job<State>>

  init(@ChildrenBuilder<State, Job<State>> _ declare: @escaping @Sendable () -> Children<State, Job<State>>) {
    self.declare = declare
  }

  var children: Children<State, Job<State>> { declare() }

  func onAction(_ action: Job<State>, store: isolated Job<State>.Handle) async throws {
    try await action.body(store)
  }
}

typealias JobStore<State: Sendable> = Store<State, Job<State>>
