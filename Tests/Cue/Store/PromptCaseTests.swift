import Cue
import Foundation
import Testing

private enum Answer: Equatable, Codable {
  case delete
}

private enum Destination: Equatable, Codable {
  case confirm(Prompt<Answer>)
  case about
}

private struct Deleting: Interactor {
  struct State {
    var destination: Destination?
    var deletions = 0
  }

  func onAction(_ action: Answer, store: isolated MutatingStore<State, Answer>) async throws { store.deletions += 1 }
}

@Suite(.timeLimit(.standard))
@MainActor
struct PromptCaseTests {
  private let prompt = Prompt<Answer>("Delete?", choices: [.init("Delete", role: .destructive, action: .delete)])

  @Test(arguments: [true, false])
  func choosingClosesOnlyThePromptsCase(isShowing: Bool) {
    let store = Store(state: .init(destination: isShowing ? .confirm(prompt) : .about), interactor: Deleting())
    store.choose(prompt.choices[0], in: \.destination, case: Destination.confirm)
    #expect(store.deletions == 1 && store.destination == (isShowing ? nil : .about))
  }

  @Test func aPromptSurvivesASave() throws {
    let saved = try JSONEncoder().encode(Destination.confirm(prompt))
    #expect(try JSONDecoder().decode(Destination.self, from: saved) == .confirm(prompt))
  }
}
