import CueSupport

/// What a write does to the bytes it covers.
@usableFromInline
package enum WriteKind {
  /// A change in place, which always counts as a change.
  case inPlace
  /// An assignment of a different value.
  case replacing
  /// An assignment of a value equal to the old one.
  case repeating
}

/// A value captured after a write, on its way to those who observe it.
package struct Delivery {
  package let run: (FeedbackGuard) -> Void

  package init(run: @escaping (FeedbackGuard) -> Void) {
    self.run = run
  }
}

/// Follows one key path of a state, and works out whether a write changed it. Confined to the store's executor.
package class Watcher {
  enum Verdict {
    case untouched, compare, changed
  }

  final let keyPath: AnyKeyPath
  /// `nil` for a computed property, which any write may change.
  final let range: ByteRange?
  @exclusivity(unchecked) final var verdict: Verdict = .untouched
  @exclusivity(unchecked) final var isListed: Bool = false
  @exclusivity(unchecked) final var isActive: Bool = false

  init(keyPath: AnyKeyPath, range: ByteRange?) {
    self.keyPath = keyPath
    self.range = range
  }

  /// Keeps the current value to compare with.
  func remember() {}

  /// Called once the writes that touched it are over. Returns what to tell observers, if the value changed.
  func conclude() -> Delivery? { nil }
}

class ValueWatcher<State, Value>: Watcher {
  /// Points into the store's state, which outlives its watchers' use: they run only inside its reads and writes.
  private let state: UnsafePointer<State>
  private let path: KeyPath<State, Value>
  private lazy var isSame: Sameness<Value> = Sameness()
  /// Held between writes only for a computed property, so that a stored collection stays uniquely referenced.
  @exclusivity(unchecked) final var remembered: Value?
  /// False only if `remembered` is `nil`. Asking a generic optional takes a metadata lookup.
  @exclusivity(unchecked) private var mayRemember: Bool = false

  init(_ path: KeyPath<State, Value>, in state: UnsafePointer<State>) {
    self.state = state
    self.path = path
    super.init(keyPath: path, range: ByteRange(path))
  }

  final var value: Value {
    guard let range else { return state.pointee[keyPath: path] }
    return (UnsafeRawPointer(state) + range.start).assumingMemoryBound(to: Value.self).pointee
  }

  final override func remember() {
    remembered = .some(value)
    mayRemember = true
  }

  final override func conclude() -> Delivery? {
    verdict == .changed && !mayRemember ? announce(value) : compareAndAnnounce()
  }

  @inline(never)
  private func compareAndAnnounce() -> Delivery? {
    let current: Value = value
    mayRemember = range == nil
    let old: Value? = exchange(&remembered, with: range == nil ? .some(current) : nil)
    if verdict == .compare, let old, isSame(old, current) { return nil }
    return announce(current)
  }

  func announce(_ value: Value) -> Delivery? { nil }
}
