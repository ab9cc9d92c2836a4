import CueEngine

/// A ``Child`` with its types left out.
struct ChildBlueprint {
  var declaration: ChildDeclaration
  /// Whether the child, or any below it, has hooks or shared fields. `visited` ends the search in a recursive feature.
  private let listensToAnything: (_ visited: inout Set<ObjectIdentifier>) -> Bool

  init<Logic: Interactor>(_ declaration: ChildDeclaration, interactor: @escaping () -> Logic) {
    self.declaration = declaration
    listensToAnything = { visited in
      guard visited.insert(ObjectIdentifier(Logic.self)).inserted else { return false }
      guard Logic.Hook.allCases.isEmpty else { return true }
      let logic: Logic = interactor()
      return (try? logic.declaredHooks.get())?.isEmpty != true
        || logic.children.blueprints.contains { $0.isEager(visited: &visited) }
    }
  }

  /// For a child whose interactor cannot be looked at before it has a state.
  init(eager declaration: ChildDeclaration) {
    self.declaration = declaration
    listensToAnything = { _ in true }
  }

  /// The declaration, complete.
  var finished: ChildDeclaration {
    var visited: Set<ObjectIdentifier> = []
    var declaration: ChildDeclaration = declaration
    declaration.isEager = isEager(visited: &visited)
    return declaration
  }

  private func isEager(visited: inout Set<ObjectIdentifier>) -> Bool {
    declaration.hasSharedFields || listensToAnything(&visited)
  }
}
