import Cue

/// A value that can be compared without its `==`.
protocol HasContents: Sendable {
  func addContents(to contents: inout [Int])
}

extension HasContents {
  /// All that the value holds. Two values of a type are identical exactly when their contents are equal.
  var contents: [Int] {
    var contents: [Int] = []
    addContents(to: &contents)
    return contents
  }
}

extension Int: HasContents {
  func addContents(to contents: inout [Int]) {
    contents.append(self)
  }
}

extension Double: HasContents {
  /// NaN is identical to itself, and 0 is not identical to -0. The programs' numbers differ in their top 16 bits.
  func addContents(to contents: inout [Int]) {
    contents.append(Int(truncatingIfNeeded: bitPattern >> 48))
  }
}

extension Optional: HasContents where Wrapped: HasContents {
  func addContents(to contents: inout [Int]) {
    contents.append(self == nil ? 0 : 1)
    self?.addContents(to: &contents)
  }
}

extension Array: HasContents where Element: HasContents {
  func addContents(to contents: inout [Int]) {
    contents.append(count)
    for element in self { element.addContents(to: &contents) }
  }
}

extension IdentifiedList: HasContents where Element == World.Note {
  func addContents(to contents: inout [Int]) {
    ids.addContents(to: &contents)
    for row in self { row.addContents(to: &contents) }
  }
}

extension Dictionary: HasContents where Key == Int, Value: HasContents {
  func addContents(to contents: inout [Int]) {
    contents.append(count)
    for key in keys.sorted() {
      contents.append(key)
      self[key]?.addContents(to: &contents)
    }
  }
}

extension World.Entry: HasContents {
  func addContents(to contents: inout [Int]) {
    switch self {
    case .start(let number): contents.append(number * 4)
    case .end(let number): contents.append(number * 4 + 1)
    case .finally(let number): contents.append(number * 4 + 2)
    case .onCancel(let number): contents.append(number * 4 + 3)
    }
  }
}

extension World.Note: HasContents {
  func addContents(to contents: inout [Int]) {
    contents.append(id)
    contents.append(self[.text])
    contents.append(stars)
  }
}

extension World.Account: HasContents {
  func addContents(to contents: inout [Int]) {
    contents.append(id)
    score.addContents(to: &contents)
  }
}

extension World.Profile: HasContents {
  func addContents(to contents: inout [Int]) {
    contents.append(isPublic ? 1 : 0)
    owner.addContents(to: &contents)
  }
}

extension World.Shelf: HasContents {
  func addContents(to contents: inout [Int]) {
    draft.addContents(to: &contents)
    rows.addContents(to: &contents)
    notes.addContents(to: &contents)
  }
}

extension World.Pane: HasContents {
  func addContents(to contents: inout [Int]) {
    log.addContents(to: &contents)
    user.addContents(to: &contents)
    draft.addContents(to: &contents)
  }
}

extension World: HasContents {
  func addContents(to contents: inout [Int]) {
    log.addContents(to: &contents)
    contents += [count, echo, page, query]
    ratio.addContents(to: &contents)
    profile.addContents(to: &contents)
    draft.addContents(to: &contents)
    rows.addContents(to: &contents)
    notes.addContents(to: &contents)
    shelf.addContents(to: &contents)
    user.addContents(to: &contents)
    child.addContents(to: &contents)
  }
}
