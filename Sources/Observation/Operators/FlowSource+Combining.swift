import CueSupport

extension Flow {
  /// The elements of all `sources`, in the order they are sent. It finishes when all have, and fails when one does.
  public static func merge(_ sources: [any FlowSource<Element, Failure>]) -> Flow {
    let flows: [Flow] = sources.map { $0.flow }
    return Flow { sink in
      guard !flows.isEmpty else { return sink.finish(nil) }
      let stage: Stage<Int, Element, Failure> = Stage(flows.count, into: sink)
      stage.run { stage in
        for flow in flows {
          stage.attach(flow) {
            $0.send($1, $2)
          } onFinish: { stage, failure in
            stage.state -= 1
            if failure != nil || stage.state == 0 { stage.finish(failure) }
          }
        }
      }
    }
  }

  /// The latest element of each of `sources`, each time one sends, once all have.
  ///
  /// It finishes when all have, or when one finishes without an element. It fails when one does.
  public static func combineLatest<Part: Sendable>(_ sources: [any FlowSource<Part, Failure>]) -> Flow
  where Element == [Part] {
    let flows: [Flow<Part, Failure>] = sources.map { $0.flow }
    return Flow { sink in
      guard !flows.isEmpty else { return sink.finish(nil) }
      let stage: Stage<(latest: [Part?], silent: Int, open: Int), [Part], Failure> = Stage(
        (Array(repeating: nil, count: flows.count), flows.count, flows.count), into: sink)
      stage.run { stage in
        for (index, flow) in flows.enumerated() {
          stage.attach(flow) { stage, part, ticket in
            if exchange(&stage.state.latest[index], with: .some(part)) == nil { stage.state.silent -= 1 }
            if stage.state.silent == 0 { stage.send(stage.state.latest.compactMap { $0 }, ticket) }
          } onFinish: { stage, failure in
            stage.state.open -= 1
            if failure != nil || stage.state.open == 0 || stage.state.latest[index] == nil { stage.finish(failure) }
          }
        }
      }
    }
  }
}

extension FlowSource {
  /// The elements of this flow and `others`, in the order they are sent. See ``Flow/merge(_:)``.
  public func merge(with others: any FlowSource<Element, Failure>...) -> Flow<Element, Failure> {
    Flow.merge([flow] + others)
  }

  /// The latest elements of this flow and another, as a pair. See ``Flow/combineLatest(_:)``.
  public func combineLatest<Other: Sendable>(
    _ other: some FlowSource<Other, Failure>
  ) -> Flow<(Element, Other), Failure> {
    Flow { [flow, other = other.flow] sink in
      let stage: Stage<(first: Element?, second: Other?, open: Int), (Element, Other), Failure> = Stage(
        (nil, nil, 2), into: sink)
      stage.run { stage in
        stage.attach(flow) { stage, first, ticket in
          stage.state.first = .some(first)
          if let second = stage.state.second { stage.send((first, second), ticket) }
        } onFinish: { stage, failure in
          stage.state.open -= 1
          if failure != nil || stage.state.open == 0 || stage.state.first == nil { stage.finish(failure) }
        }
        stage.attach(other) { stage, second, ticket in
          stage.state.second = .some(second)
          if let first = stage.state.first { stage.send((first, second), ticket) }
        } onFinish: { stage, failure in
          stage.state.open -= 1
          if failure != nil || stage.state.open == 0 || stage.state.second == nil { stage.finish(failure) }
        }
      }
    }
  }

  /// The latest elements of this flow and any number of others, as a tuple. See ``Flow/combineLatest(_:)``.
  public func combineLatest<Second: Sendable, Third: Sendable, each Other: Sendable>(
    _ second: some FlowSource<Second, Failure>, _ third: some FlowSource<Third, Failure>,
    _ others: repeat any FlowSource<each Other, Failure>
  ) -> Flow<(Element, Second, Third, repeat each Other), Failure> {
    var parts: [any FlowSource<any Sendable, Failure>] = [boxed(), second.boxed(), third.boxed()]
    for other in repeat each others { parts.append(other.boxed()) }
    return Flow.combineLatest(parts).map { (latest: [any Sendable]) in
      var reader: PartReader = PartReader(parts: latest[...])
      return (reader.next(), reader.next(), reader.next(), repeat reader.next() as each Other)
    }
  }

  /// The elements of the flow made from the latest element. Each new element unsubscribes from the flow before.
  ///
  /// Elements sent before a switch still reach a consumer that is behind, ahead of the new ones; in a hook,
  /// `store.watch` discards those too. It finishes when this flow and the last inner one have, and fails when either does.
  public func flatMapLatest<Inner: FlowSource>(
    _ transform: @escaping @Sendable (Element) -> Inner
  ) -> Flow<Inner.Element, Failure> where Inner.Failure == Failure {
    Flow { [flow] sink in
      let stage: Stage<(inner: Lifetime?, isOuterOpen: Bool), Inner.Element, Failure> = Stage((nil, true), into: sink)
      // Inner state flows share one bound, or each switch would leave more behind a stalled consumer.
      let states: Ticket = Ticket(lane: Lane(.state))
      stage.attach(flow) { stage, element, _ in
        stage.state.inner?.end()
        stage.state.inner = stage.attach(transform(element).flow) {
          $0.send($1, $2.lane?.buffering == .state && $2.reportDrop == nil ? states : $2)
        } onFinish: { stage, failure in
          stage.state.inner = nil
          if failure != nil || !stage.state.isOuterOpen { stage.finish(failure) }
        }
      } onFinish: { stage, failure in
        stage.state.isOuterOpen = false
        if failure != nil || stage.state.inner == nil { stage.finish(failure) }
      }
    }
  }

  fileprivate func boxed() -> Flow<any Sendable, Failure> {
    map { Boxed(value: $0) as any Sendable }
  }
}

/// Keeps a part's exact type, optionals included, while it travels in an array of mixed parts.
private struct Boxed<Value: Sendable>: Sendable {
  let value: Value
}

private struct PartReader {
  var parts: ArraySlice<any Sendable>

  mutating func next<Value: Sendable>() -> Value {
    guard let part = parts.popFirst() as? Boxed<Value> else { preconditionFailure("Parts keep their sources' order.") }
    return part.value
  }
}
