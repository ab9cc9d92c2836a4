/// Compares any two values: by `==` where there is one, and otherwise part by part.
struct Comparison {
  /// Values nested deeper than this, with no `==` of their own, count as different.
  private static let depthLimit: Int = 100

  /// Pairs of objects that are being compared or have been, which is what ends a cycle.
  private var verdicts: [[ObjectIdentifier]: Bool] = [:]

  static func matcher(_ old: any OrderedContents, _ new: any OrderedContents) -> (Int, Int) -> Bool {
    let isQuicklySame: (Int, Int) -> Bool = old.quickMatcher(with: new)
    var comparison: Comparison = Comparison()
    return { isQuicklySame($0, $1) || comparison.isSame(old.element(at: $0), new.element(at: $1)) }
  }

  mutating func isSame(_ old: Any, _ new: Any, depth: Int = 0) -> Bool {
    func isQuicklySame<Value>(_ old: Value) -> Bool { (new as? Value).map { Sameness()(old, $0) } ?? false }
    guard type(of: old) == type(of: new), depth < Self.depthLimit else { return false }
    if isQuicklySame(old) { return true }
    if type(of: old) is any Equatable.Type { return false }
    if type(of: old) is any Concealing.Type, let old = old as? any Concealing, let new = new as? any Concealing {
      return isSame(old.concealed, new.concealed, depth: depth + 1)
    }
    return isSame(Anatomy(old), Anatomy(new), depth: depth + 1)
  }

  private mutating func isSame(_ old: Anatomy, _ new: Anatomy, depth: Int) -> Bool {
    switch (old, new) {
    case (.atom(let old), .atom(let new)), (.text(let old), .text(let new)):
      return old == new
    case (.record(let name, let old, let object), .record(let newName, let new, let newObject)):
      guard name == newName, old.count == new.count else { return false }
      let pair: [ObjectIdentifier] = [object, newObject].compactMap { $0 }
      if let verdict = verdicts[pair] { return verdict }
      if !pair.isEmpty { verdicts[pair] = true }
      let verdict: Bool = zip(old, new).allSatisfy { isSame($0.value, $1.value, depth: depth) }
      if !pair.isEmpty { verdicts[pair] = verdict }
      return verdict
    case (.list(let old), .list(let new)):
      let isQuicklySame: (Int, Int) -> Bool = old.quickMatcher(with: new)
      return old.count == new.count
        && (0..<old.count).allSatisfy {
          isQuicklySame($0, $0) || isSame(old.element(at: $0), new.element(at: $0), depth: depth)
        }
    case (.keyed(let old), .keyed(let new)):
      return old.candidates(in: new).allSatisfy { change in
        guard let old = change.old, let new = change.new else { return false }
        return isSame(old, new, depth: depth)
      }
    default:
      return false
    }
  }
}
