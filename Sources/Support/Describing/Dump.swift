/// Writes any value as text, in a stable order, within bounds, and with secrets and control characters left out.
package struct Dump {
  static let depthLimit: Int = 16
  static let elementLimit: Int = 100
  static let textLimit: Int = 2_000
  private static let width: Int = 80

  /// How many more values may be written.
  private var budget: Int
  private var isSingleLine: Bool
  private var isSortKey: Bool = false
  private var openObjects: Set<ObjectIdentifier> = []

  package static func lines(_ value: Any) -> [String] {
    var dump: Dump = Dump(budget: 1_000, isSingleLine: false)
    return dump.render(value, depth: 0)
  }

  /// A summary of at most 200 characters.
  package static func line(_ value: Any) -> String {
    var dump: Dump = Dump(budget: 40, isSingleLine: true)
    return dump.render(value, depth: 0).joined().shortened(to: 200)
  }

  /// A text to order keys by. It leaves out what would need such texts in turn, as that could lead back to `value`.
  static func sortKey(_ value: Any) -> String {
    var dump: Dump = Dump(budget: 40, isSingleLine: true, isSortKey: true)
    return dump.render(value, depth: 0).joined()
  }

  /// An error's own description if it has one, and otherwise its type and contents.
  package static func describe(_ error: any Error) -> String {
    if type(of: error) is any CustomStringConvertible.Type {
      return "\(error)".shortened(to: textLimit).escapedForDisplay
    }
    let contents: String = line(error)
    return contents.hasPrefix(".") ? "\(type(of: error))\(contents)" : contents
  }

  /// Puts a label before the first line.
  static func labelled(_ lines: [String], _ label: String?) -> [String] {
    guard let label, let first = lines.first else { return lines }
    return ["\(label): \(first)"] + lines.dropFirst()
  }

  private mutating func render(_ value: Any, depth: Int) -> [String] {
    budget -= 1
    switch Anatomy(value) {
    case .atom(let text):
      return [text.shortened(to: Self.textLimit)]
    case .text(let text):
      return render(text.shortened(to: Self.textLimit))
    case .record(let name, let fields, let object):
      guard object.map({ openObjects.insert($0).inserted }) ?? true else { return ["\(name)(<cycle>)"] }
      defer { if let object { openObjects.remove(object) } }
      return render("\(name)(", ")", count: fields.count, depth: depth) {
        Self.labelled($0.render(fields[$1].value, depth: depth + 1), fields[$1].label)
      }
    case .list(let list):
      return render("[", "]", count: list.count, depth: depth) { $0.render(list.element(at: $1), depth: depth + 1) }
    case .keyed(let keyed):
      guard keyed.count > 0 else { return [keyed.isSet ? "Set([])" : "[:]"] }
      guard !isSortKey || keyed.hasComparableKeys else { return ["[\(keyed.count)]"] }
      let entries: [(key: Any, value: Any)] = keyed.sortedEntries
      return render(keyed.isSet ? "Set([" : "[", keyed.isSet ? "])" : "]", count: entries.count, depth: depth) {
        let label: String? = keyed.isSet ? nil : $0.renderKey(entries[$1].key, depth: depth + 1)
        return Self.labelled($0.render(entries[$1].value, depth: depth + 1), label)
      }
    }
  }

  private mutating func renderKey(_ key: Any, depth: Int) -> String {
    let wasSingleLine: Bool = exchange(&isSingleLine, with: true)
    defer { isSingleLine = wasSingleLine }
    return render(key, depth: depth).joined().shortened(to: 200)
  }

  private func render(_ text: String) -> [String] {
    let lines: [String] = text.textLines
    guard isSingleLine || lines.count == 1 else {
      return [#"""""#] + lines.map { "  " + $0.escapedForDisplay } + [#"""""#]
    }
    let escaped: String = text.unicodeScalars.map { $0 == "\"" || $0 == "\\" ? "\\\($0)" : String($0) }.joined()
    return ["\"\(escaped.escapedForDisplay)\""]
  }

  private mutating func render(
    _ open: String, _ close: String, count: Int, depth: Int, part: (inout Dump, Int) -> [String]
  ) -> [String] {
    guard depth < Self.depthLimit || count == 0 else { return [open + "…" + close] }
    var parts: [[String]] = []
    while parts.count < min(count, Self.elementLimit) && budget > 0 {
      parts.append(part(&self, parts.count))
    }
    if parts.count < count { parts.append(["… \(count - parts.count) more"]) }
    let lines: [String] = parts.flatMap { $0 }
    if isSingleLine || (lines.count == parts.count && lines.reduce(0) { $0 + $1.count + 2 } <= Self.width) {
      return [open + lines.joined(separator: ", ") + close]
    }
    return [open] + lines.map { "  " + $0 } + [close]
  }
}

extension String {
  /// Split at line feeds only, so that a carriage return stays visible.
  var textLines: [String] { unicodeScalars.split(separator: "\n", omittingEmptySubsequences: false).map(String.init) }

  /// Counts scalars, because one character can hold any number of them.
  func shortened(to limit: Int) -> String {
    let kept: Substring.UnicodeScalarView = unicodeScalars.prefix(limit)
    return kept.endIndex == endIndex ? self : String(kept) + "…"
  }
}
