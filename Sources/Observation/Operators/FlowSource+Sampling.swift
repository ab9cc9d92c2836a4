import CueSupport

extension FlowSource {
  /// Each element with the latest of `other`. Elements that come before `other`'s first are left out.
  ///
  /// A store's current value, from `publisher.withCurrent`, counts as there from the start: elements wait for it.
  public func withLatestFrom<Other: Sendable>(
    _ other: some FlowSource<Other, Failure>
  ) -> Flow<(Element, Other), Failure> {
    Flow { [flow, other = other.flow] sink in
      let stage: Stage<Sampling<Element, Other, Failure>, (Element, Other), Failure> = Stage(Sampling(), into: sink)
      let provenance: Provenance = Provenance(within: sink.lifetime.provenance) { promise in
        stage.run { $0.state.promises += 1 }
        promise.onEnd {
          stage.run { stage in
            stage.state.promises -= 1
            stage.proceed()
          }
        }
      }
      stage.run { stage in
        stage.attach(other, provenance: provenance) { stage, latest, _ in
          stage.state.latest = .some(latest)
          stage.proceed()
        } onFinish: { stage, failure in
          if failure != nil { stage.finish(failure) }
        }
        stage.attach(flow) { stage, element, ticket in
          stage.state.postponed.append((element, ticket))
          stage.proceed()
        } onFinish: { stage, failure in
          stage.state.end = .some(failure)
          stage.proceed()
        }
      }
    }
  }
}

private struct Sampling<Element, Other, Failure> {
  var latest: Other?
  /// How many current values are on their way to `other`.
  var promises: Int = 0
  var postponed: Queue<(Element, Ticket)> = Queue()
  var end: Failure??
}

extension Stage {
  /// Passes on what has come, unless the first value to pair it with is still on its way.
  fileprivate func proceed<Element, Other>()
  where State == Sampling<Element, Other, Failure>, Output == (Element, Other) {
    guard state.latest != nil || state.promises == 0 else { return }
    while let (element, ticket) = state.postponed.popFirst() {
      if let latest = state.latest { send((element, latest), ticket) }
    }
    if let failure = state.end { finish(failure) }
  }
}
