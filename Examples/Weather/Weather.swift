import Cue
import CuePersistence
import ExampleSupport
import Foundation

@main
struct Weather {
  @MainActor
  static func main() async {
    let arguments: [String] = Array(CommandLine.arguments.dropFirst())
    guard arguments.isEmpty || (arguments.count == 2 && arguments[0] == "--data") else {
      Console.fail("usage: Weather [--data DIR]", status: 2)
    }
    let support: URL = FileManager.default.urls(for: .applicationSupportDirectory, in: .userDomainMask)[0]
    let directory: URL = arguments.last.map { URL(filePath: $0) } ?? support.appending(path: "CueWeather")
    do { try await run(in: directory, service: SampleWeather()) } catch { Console.fail("\(error)") }
  }

  @MainActor
  private static func run(in directory: URL, service: some WeatherService) async throws {
    let (weather, savedWeather): (Store<WeatherState, WeatherEvent>, SavedState<WeatherState>) = try restore(
      WeatherLogic.reducers, from: directory.appending(path: "weather.json"))
    let (display, savedDisplay): (Store<Display, Display.Event>, SavedState<Display>) = try restore(
      Display.reducers, from: directory.appending(path: "display.json"))
    await weather.dispatch(.clockRead(service.now))
    let view: CurrentValue<String> = CurrentValue("")
    let binding: SubscriptionToken = weather.publisher.withCurrent.state.combineLatest(
      display.publisher.withCurrent.state
    )
    .map { $1.render($0) }.sink(view.send)
    let show: @MainActor (Display.Event) async -> Bool = { event in
      await display.dispatch(event)
      Console.say(view.value)
      return true
    }
    let refresh: @MainActor (String?) async -> Bool = { hint in
      do {
        try await WeatherLogic.refresh(weather, hint: hint, using: service)
        Console.say(view.value)
      } catch {
        Console.say("\(error)")
      }
      return true
    }
    Console.say(display.state.render(weather.state))
    await Console.runShell([
      ShellCommand("locate [CITY]", "find a place and its weather") { await refresh($0.isEmpty ? nil : $0) },
      ShellCommand("fetch", "get the weather, unless the cache has it") { _ = await refresh(weather.city) },
      ShellCommand("current", "show the weather now") { _ = await show(.showCurrent) },
      ShellCommand("forecast", "show the forecast") { _ = await show(.showForecast(day: nil)) },
      ShellCommand("day NUMBER", "show one day of the forecast") { (text: String) in
        guard let day = Int(text) else { return false }
        return await show(.showForecast(day: day))
      },
    ])
    binding.cancel()
    try await savedWeather.close()
    try await savedDisplay.close()
  }

  @MainActor
  private static func restore<State: DefaultState & Codable, Event>(
    _ reducers: Reducers<State, Event>, from file: URL
  ) throws -> (Store<State, Event>, SavedState<State>) {
    let saved: SavedState<State> = try SavedState(SaveFormat(default: State()), in: FileStorage(file))
    for damage in saved.damage { Console.printError(damage.description) }
    let store: Store<State, Event> = Store(state: saved.restored, interactor: reducers)
    saved.follow(\.self, of: store)
    return (store, saved)
  }
}
