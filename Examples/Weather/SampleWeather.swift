import Foundation

/// Made-up weather for three cities.
struct SampleWeather: WeatherService {
  struct UnknownCity: Error, CustomStringConvertible {
    let description: String = "The sample data has only Oslo, Lisbon and Nairobi."
  }

  private static let days: [String: [(String, Int)]] = [
    "Oslo": [("snow", -4), ("cloud", -2), ("sleet", 1), ("clear", -6)],
    "Lisbon": [("clear", 16), ("showers", 14), ("wind", 15), ("clear", 17)],
    "Nairobi": [("cloud", 24), ("thunder", 22), ("clear", 26), ("clear", 27)],
  ]

  var now: Date { Date() }

  func locate(_ hint: String?) throws -> String {
    guard let city = Self.days.keys.first(where: { $0.lowercased() == (hint ?? "Oslo").lowercased() }) else {
      throw UnknownCity()
    }
    return city
  }

  func report(for city: String) throws -> Report {
    guard let days = Self.days[city]?.map(Report.Day.init), let today = days.first else { throw UnknownCity() }
    return Report(current: today, forecast: Array(days.dropFirst()), fetchedAt: now)
  }
}
