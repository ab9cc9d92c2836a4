import CueSupport

/// Which runs a hook has. Each transition returns the runs to call off, and calls no one.
struct HookLife<Run: AnyObject> {
  private enum Phase {
    case stopped
    /// `resetter` is an earlier run whose handler called `reset`. It takes no more elements, and keeps its rights until
    /// that handler returns.
    case started(Run, resetter: Run?)
    /// Between the two halves of a reset.
    case suspended(resetter: Run?)
  }

  private var phase: Phase = .stopped

  /// The run that may handle elements.
  var current: Run? { if case .started(let run, _) = phase { run } else { nil } }
  var isSuspended: Bool { if case .suspended = phase { true } else { false } }

  /// The runs that have their rights.
  var runs: [Run] {
    switch phase {
    case .stopped: []
    case .started(let run, let resetter): [run] + (resetter.map { [$0] } ?? [])
    case .suspended(let resetter): resetter.map { [$0] } ?? []
    }
  }

  mutating func stop() -> [Run] {
    defer { phase = .stopped }
    return runs
  }

  mutating func suspend(sparing resetter: Run?) -> [Run] {
    defer { phase = .suspended(resetter: resetter) }
    return runs.filter { $0 !== resetter }
  }

  /// Makes way for `start`.
  mutating func willStart() -> [Run] { isSuspended ? [] : stop() }

  mutating func start(_ run: Run) {
    assert(current == nil, "A hook has one current run.")
    phase = .started(run, resetter: runs.first)
  }
}
