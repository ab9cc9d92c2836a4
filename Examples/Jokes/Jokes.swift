import Cue
import ExampleSupport

struct SampleJokes: JokeService {
  struct NoJoke: Error, CustomStringConvertible {
    let description: String
  }

  private static let jokes: [String: [String]] = [
    "actors": ["The actor refused to share the stage. It said that its state was a private matter."],
    "races": ["Who's there? Knock knock.", "The second search finished first, and has not stopped talking about it."],
    "tests": ["The flaky test promised to pass by later."],
    "empty": [],
  ]

  func categories() -> [String] { Self.jokes.keys.sorted() }

  func joke(in category: String) throws -> String {
    guard let joke = Self.jokes[category]?.randomElement() else {
      throw NoJoke(description: "there is no joke in \(category)")
    }
    return joke
  }
}

@main
struct Jokes {
  @MainActor
  static func main() async {
    Console.refuseArguments(program: "Jokes")
    let store: Store<JokesState, JokesEvent> = Store(state: JokesState(), interactor: JokesLoop(service: SampleJokes()))
    let view: SubscriptionToken = store.publisher.state.sink { state in
      switch state.phase {
      case .loadingCategories: Console.say("Loading the categories…")
      case .choosing: Console.say("Categories: \(state.categories.joined(separator: ", "))")
      case .loadingJoke(let category): Console.say("Loading a joke about \(category)…")
      case .showing(let joke): Console.say(joke)
      case .failed(let reason): Console.say("That failed: \(reason).")
      }
    }
    await store.dispatch(.loadCategories)
    await Console.runShell([
      ShellCommand("categories", "load the categories") { await store.dispatch(.loadCategories) },
      ShellCommand("pick CATEGORY", "load a joke") { (category: String) in
        if !category.isEmpty { await store.dispatch(.pick(category)) }
        return !category.isEmpty
      },
    ])
    view.cancel()
  }
}
