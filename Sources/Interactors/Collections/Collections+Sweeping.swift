import CueSupport

// How a sweep reaches the elements of these collections.

extension IdentifiedList: Sweepable {
  package mutating func replaceParts(with replacement: (Element) -> Element?) {
    for element in elements { if let new = replacement(element) { upsert(new) } }
  }
}

extension ScreenStack: Sweepable {
  package mutating func replaceParts(with replacement: (Screen) -> Screen?) {
    entries.replaceParts { entry in replacement(entry.screen).map { Entry(id: entry.id, screen: $0) } }
  }
}
