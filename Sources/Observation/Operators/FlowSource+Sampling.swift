extension FlowSource {
  /// Each element with the latest of `other`. Elements that come before `other`'s first are left out.
  ///
  /// A store's current value, from `publisher.withCurrent`, counts as there from the start: elements wait for it.
  public func withLatestFrom<Other: Sendable>(
    _ other: some FlowSource<Other, Failure>
  ) -> Flow<(Element, Other), Failure> {
    Flow { [flow, other = other.flow] sink in
      let stage: Stage<Sampling<Other>, (Element, Other), Failure> = Stage(Sampling(), into: sink)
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
          stage.proceed { if let latest = stage.state.latest { stage.send((element, latest), ticket) } }
        } onFinish: { stage, failure in
          stage.proceed { stage.finish(failure) }
        }
      }
    }
  }
}

private struct Sampling<Other> {
  var latest: Other?
  /// How many current values are on their way to `other`.
  var promises: Int = 0
  var postponed: [Effect] = []
}

extension Stage {
  /// Takes the steps that were postponed and then `step`, unless the first value to pair with is still on its way.
  fileprivate func proceed<Other>(with step: (() -> Void)? = nil) where State == Sampling<Other> {
    if let step { state.postponed.append(Effect(run: step)) }
    guard state.latest != nil || state.promises == 0 else { return }
    for effect in exchange(&state.postponed, with: []) { effect.run() }
  }
}
