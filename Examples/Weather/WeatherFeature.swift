import Cue
import Foundation

struct Report: Codable, Equatable, Sendable {
  struct Day: Codable, Equatable, Sendable {
    var sky: String
    var degrees: Int
  }

  var current: Day
  var forecast: [Day]
  var fetchedAt: Date
}

protocol WeatherService: Sendable {
  var now: Date { get }
  /// The city's proper name. With no hint, the one that the device is in.
  func locate(_ hint: String?) async throws -> String
  func report(for city: String) async throws -> Report
}

/// The app's store: what is known.
struct WeatherState: DefaultState, Codable, Equatable, Sendable {
  var city: String?
  var cache: [String: Report] = [:]

  var report: Report? { city.flatMap { cache[$0] } }
}

enum WeatherEvent: Sendable {
  case located(String)
  case fetched(Report, city: String)
  case clockRead(Date)
}

enum WeatherLogic {
  static let cacheLifetime: TimeInterval = 600

  static let reducers: Reducers<WeatherState, WeatherEvent> = Reducers(place, cache)

  /// Does the impure part, and feeds what it learns to the store as events.
  @MainActor
  static func refresh(_ store: Store<WeatherState, WeatherEvent>, hint: String?, using service: some WeatherService)
    async throws
  {
    await store.dispatch(.clockRead(service.now))
    let city: String = try await service.locate(hint)
    await store.dispatch(.located(city))
    if store.cache[city] == nil { await store.dispatch(.fetched(try await service.report(for: city), city: city)) }
  }

  @Sendable private static func place(_ state: WeatherState, _ event: WeatherEvent) -> WeatherState {
    guard case .located(let city) = event else { return state }
    return WeatherState(city: city, cache: state.cache)
  }

  @Sendable private static func cache(_ state: WeatherState, _ event: WeatherEvent) -> WeatherState {
    var state: WeatherState = state
    if case .fetched(let report, let city) = event { state.cache[city] = report }
    if case .clockRead(let now) = event {
      state.cache = state.cache.filter { (0..<cacheLifetime).contains(now.timeIntervalSince($0.value.fetchedAt)) }
    }
    return state
  }
}

/// The user interface's store: what is shown.
struct Display: DefaultState, Codable, Equatable, Sendable {
  enum Event {
    case showCurrent
    case showForecast(day: Int?)
  }

  static let reducers: Reducers<Display, Event> = Reducers({ display, event in
    guard case .showForecast(let day) = event else { return Display(showsForecast: false, day: display.day) }
    return Display(showsForecast: true, day: day ?? display.day)
  })

  var showsForecast: Bool = false
  var day: Int = 1

  /// The one view of both stores.
  func render(_ weather: WeatherState) -> String {
    guard let city = weather.city else { return "No place yet. Try locate." }
    guard let report = weather.report else { return "\(city): no fresh report. Try fetch." }
    guard showsForecast else { return "\(city) now: \(report.current.sky), \(report.current.degrees) °C" }
    guard day >= 1 && day <= report.forecast.count else {
      return "\(city): the forecast covers \(report.forecast.count) days."
    }
    return "\(city), day \(day): \(report.forecast[day - 1].sky), \(report.forecast[day - 1].degrees) °C"
  }
}
