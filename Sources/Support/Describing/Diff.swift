/// Shows how two values differ: lines that start with `-` and `+`, with unchanged parts collapsed.
package struct Diff {
  private static let lineLimit: Int = 400
  /// How far ahead two lists are searched for the point where they agree again.
  private static let lookahead: Int = 24

  private var lines: [String] = []
  private var comparison: Comparison = Comparison()

  /// `nil` if the values are the same.
  package static func lines(from old: Any, to new: Any) -> [String]? {
    var diff: Diff = Diff()
    guard !diff.comparison.isSame(old, new) else { return nil }
    diff.add(old, new, label: nil, depth: 0)
    return diff.lines.count > lineLimit ? diff.lines.prefix(lineLimit) + ["  … more changes"] : diff.lines
  }

  private var isFull: Bool { lines.count > Self.lineLimit }

  /// Adds two values that are known to differ.
  private mutating func add(_ old: Any, _ new: Any, label: String?, depth: Int) {
    guard depth < Dump.depthLimit else { return replace(old, new, label: label, depth: depth) }
    switch (Anatomy(old), Anatomy(new)) {
    case (.record(let name, let old, _), .record(let newName, let new, _))
    where name == newName && old.count == new.count:
      enclose("\(name)(", ")", label: label, depth: depth) { $0.addFields(old, new, depth: depth + 1) }
    case (.list(let old), .list(let new)) where old.count > 0 && new.count > 0:
      enclose("[", "]", label: label, depth: depth) { $0.addElements(old, new, depth: depth + 1) }
    case (.keyed(let old), .keyed(let new)) where type(of: old) == type(of: new):
      enclose(old.isSet ? "Set([" : "[", old.isSet ? "])" : "]", label: label, depth: depth) {
        $0.addEntries(old, new, depth: depth + 1)
      }
    case (.text(let old), .text(let new)) where old.textLines.count > 1 && new.textLines.count > 1:
      enclose(#"""""#, #"""""#, label: label, depth: depth) {
        $0.addElements(old.textLines, new.textLines, depth: depth + 1)
      }
    case (.text(let old), .text(let new)):
      // The dump cuts long texts short, which must not hide where they part.
      let common: Int = zip(old.unicodeScalars, new.unicodeScalars).prefix { $0 == $1 }.count
      let shown: (String) -> String = {
        common < Dump.textLimit / 2 ? $0 : "…" + String($0.unicodeScalars.dropFirst(common - 40))
      }
      replace(shown(old), shown(new), label: label, depth: depth)
    default:
      replace(old, new, label: label, depth: depth)
    }
  }

  private mutating func addFields(_ old: [Anatomy.Field], _ new: [Anatomy.Field], depth: Int) {
    var unchanged: Int = 0
    for (old, new) in zip(old, new) where !isFull {
      if comparison.isSame(old.value, new.value) {
        unchanged += 1
      } else {
        collapse(&unchanged, depth: depth)
        add(old.value, new.value, label: old.label, depth: depth)
      }
    }
    collapse(&unchanged, depth: depth)
  }

  private mutating func addEntries(_ old: any KeyedContents, _ new: any KeyedContents, depth: Int) {
    var unchanged: Int = old.count
    for change in old.candidates(in: new) where !isFull {
      let label: String? = old.isSet ? nil : Dump.line(change.key)
      if let before = change.old, let after = change.new {
        guard !comparison.isSame(before, after) else { continue }
        add(before, after, label: label, depth: depth)
      } else if let value = change.old ?? change.new {
        append(value, mark: change.old == nil ? "+" : "-", label: label, depth: depth)
      }
      if change.old != nil { unchanged -= 1 }
    }
    collapse(&unchanged, depth: depth)
  }

  private mutating func addElements(_ old: any OrderedContents, _ new: any OrderedContents, depth: Int) {
    let isSame: (Int, Int) -> Bool = Comparison.matcher(old, new)
    var (oldRest, newRest): (Range<Int>, Range<Int>) = (0..<old.count, 0..<new.count)
    var (unchanged, trailing): (Int, Int) = (0, 0)
    while let before = oldRest.first, let after = newRest.first, isSame(before, after) {
      (oldRest, newRest, unchanged) = (oldRest.dropFirst(), newRest.dropFirst(), unchanged + 1)
    }
    while let before = oldRest.last, let after = newRest.last, isSame(before, after) {
      (oldRest, newRest, trailing) = (oldRest.dropLast(), newRest.dropLast(), trailing + 1)
    }
    while !(oldRest.isEmpty && newRest.isEmpty) && !isFull {
      if let before = oldRest.first, let after = newRest.first, isSame(before, after) {
        (oldRest, newRest, unchanged) = (oldRest.dropFirst(), newRest.dropFirst(), unchanged + 1)
        continue
      }
      collapse(&unchanged, depth: depth)
      let (removed, added): (Int, Int) = Self.distanceToAgreement(oldRest, newRest, isSame)
      if removed == added {
        for (before, after) in zip(oldRest.prefix(removed), newRest) where !isSame(before, after) {
          add(old.element(at: before), new.element(at: after), label: "[\(after)]", depth: depth)
        }
      } else {
        for offset in oldRest.prefix(removed) {
          append(old.element(at: offset), mark: "-", label: "[\(offset)]", depth: depth)
        }
        for offset in newRest.prefix(added) {
          append(new.element(at: offset), mark: "+", label: "[\(offset)]", depth: depth)
        }
      }
      (oldRest, newRest) = (oldRest.dropFirst(removed), newRest.dropFirst(added))
    }
    unchanged += trailing
    collapse(&unchanged, depth: depth)
  }

  /// The fewest elements to skip on each side to reach a pair that is the same; one of each if there is none near.
  private static func distanceToAgreement(
    _ old: Range<Int>, _ new: Range<Int>, _ isSame: @escaping (Int, Int) -> Bool
  ) -> (removed: Int, added: Int) {
    guard !old.isEmpty, !new.isEmpty else { return (min(1, old.count), min(1, new.count)) }
    let agrees: (Int, Int) -> Bool = { removed, added in
      removed < old.count && added < new.count && isSame(old.lowerBound + removed, new.lowerBound + added)
    }
    if old.count == new.count && agrees(1, 1) { return (1, 1) }
    for distance in 1...lookahead {
      if let removed = (0...distance).first(where: { agrees($0, distance - $0) }) {
        return (removed, distance - removed)
      }
    }
    return (1, 1)
  }

  private mutating func enclose(
    _ open: String, _ close: String, label: String?, depth: Int, _ contents: (inout Diff) -> Void
  ) {
    append(Dump.labelled([open], label), mark: " ", depth: depth)
    contents(&self)
    append([close], mark: " ", depth: depth)
  }

  private mutating func collapse(_ unchanged: inout Int, depth: Int) {
    if unchanged > 0 { append(["… \(unchanged) unchanged"], mark: " ", depth: depth) }
    unchanged = 0
  }

  private mutating func replace(_ old: Any, _ new: Any, label: String?, depth: Int) {
    append(old, mark: "-", label: label, depth: depth)
    append(new, mark: "+", label: label, depth: depth)
  }

  private mutating func append(_ value: Any, mark: String, label: String?, depth: Int) {
    append(Dump.labelled(Dump.lines(value), label), mark: mark, depth: depth)
  }

  private mutating func append(_ new: [String], mark: String, depth: Int) {
    let prefix: String = mark + " " + String(repeating: "  ", count: depth)
    lines += new.map { prefix + $0 }
  }
}
