import CueSupport

extension FlowSource {
  /// Each element, transformed.
  public func map<Output: Sendable>(_ transform: @escaping @Sendable (Element) -> Output) -> Flow<Output, Failure> {
    step(()) { _, element in .some(transform(element)) }
  }

  /// The results of `transform` that are not `nil`.
  public func compactMap<Output: Sendable>(
    _ transform: @escaping @Sendable (Element) -> Output?
  ) -> Flow<Output, Failure> {
    step(()) { _, element in transform(element) }
  }

  /// The elements that satisfy `isIncluded`.
  public func filter(_ isIncluded: @escaping @Sendable (Element) -> Bool) -> Flow<Element, Failure> {
    step(()) { _, element in isIncluded(element) ? .some(element) : nil }
  }

  /// The elements that `areSame` does not match with the last one passed on.
  public func removeDuplicates(by areSame: @escaping @Sendable (Element, Element) -> Bool) -> Flow<Element, Failure> {
    step(Element?.none) { last, element in
      if let last, areSame(last, element) { return nil }
      last = .some(element)
      return last
    }
  }

  /// The elements that differ from the one before.
  public func removeDuplicates() -> Flow<Element, Failure> where Element: Equatable {
    removeDuplicates { $0 == $1 }
  }

  /// The running result of combining the elements so far. `initial` itself is not sent.
  public func scan<Output: Sendable>(
    _ initial: Output, _ combine: @escaping @Sendable (Output, Element) -> Output
  ) -> Flow<Output, Failure> {
    step(initial) { result, element in
      result = combine(result, element)
      return .some(result)
    }
  }

  /// Each element after the first, with the one before it.
  public func withPrevious() -> Flow<(previous: Element, current: Element), Failure> {
    step(Element?.none) { last, element in exchange(&last, with: .some(element)).map { ($0, element) } }
  }

  /// The elements after the first `count`.
  public func dropFirst(_ count: Int = 1) -> Flow<Element, Failure> {
    step(count) { remaining, element in
      guard remaining > 0 else { return .some(element) }
      remaining -= 1
      return nil
    }
  }

  /// The first `count` elements. It finishes, and unsubscribes, with the last of them.
  public func prefix(_ count: Int) -> Flow<Element, Failure> {
    Flow { [flow] sink in
      guard count > 0 else { return sink.finish(nil) }
      let stage: Stage<Int, Element, Failure> = Stage(count, into: sink)
      stage.attach(flow) { stage, element, ticket in
        stage.state -= 1
        stage.send(element, ticket)
        if stage.state == 0 { stage.finish(nil) }
      } onFinish: {
        $0.finish($1)
      }
    }
  }

  /// `elements`, then this flow's own.
  public func prepend(_ elements: Element...) -> Flow<Element, Failure> {
    prepend(contentsOf: elements)
  }

  func prepend(contentsOf elements: [Element]) -> Flow<Element, Failure> {
    Flow { [flow] sink in
      Stage((), into: sink).run { stage in
        // Subscribed first, so that nothing sent in answer to a prepended element is missed.
        stage.attach(flow, onElement: { $0.send($1, $2) }, onFinish: { $0.finish($1) })
        for element in elements { stage.send(element, .lossless) }
      }
    }
  }

  /// The same elements under another bound. `onDrop` gets each one that the consumer will not see.
  ///
  /// The source's own bound no longer applies, so nothing holds it back: not even `sendWhenReady` waits for this consumer.
  public func buffer(
    _ buffering: Buffering, onDrop: @escaping @Sendable (Element) -> Void
  ) -> Flow<Element, Failure> {
    Flow { [flow] sink in
      let lane: Lane = Lane(buffering)
      flow.subscribe(
        sink.receiving { element, original in
          var ticket: Ticket = lane.ticket(for: element, onDrop: onDrop)
          ticket.giveBack = original.giveBack
          sink.send(element, ticket)
        })
    }
  }

  /// The same flow with `any Error` as its failure, for combining with flows that fail in other ways.
  public func eraseFailure() -> Flow<Element, any Error> {
    Flow { [flow] sink in flow.subscribe(Sink(lifetime: sink.lifetime, send: sink.send) { sink.finish($0) }) }
  }

  /// Passes everything on, and writes a line for the subscription, each element and the end.
  ///
  /// Lines go to `output`, or to standard error. Control characters in them are escaped.
  public func log(_ label: String, to output: (@Sendable (String) -> Void)? = nil) -> Flow<Element, Failure> {
    let write: @Sendable (String) -> Void = { (output ?? Platform.printError)("\(label): \($0)".escapedForDisplay) }
    return Flow { [flow] sink in
      let hasFinished: Promise<Bool> = Promise()
      write("subscribed")
      sink.lifetime.onEnd { if hasFinished.current == nil { write("cancelled") } }
      flow.subscribe(
        Sink(lifetime: sink.lifetime) { element, ticket in
          write("\(element)")
          sink.send(element, ticket)
        } finish: { failure in
          hasFinished.resolve(true)
          write(failure.map { "failed: \($0)" } ?? "finished")
          sink.finish(failure)
        })
    }
  }

  /// An operator that makes at most one element of each, with state of its own for each subscription.
  private func step<State: Sendable, Output: Sendable>(
    _ initial: State, _ next: @escaping @Sendable (inout State, Element) -> Output?
  ) -> Flow<Output, Failure> {
    Flow { [flow] sink in
      // A source never makes two calls at once.
      let state: Confined<State> = Confined(initial)
      flow.subscribe(
        sink.receiving { element, ticket in
          if let output = next(&state.value, element) { sink.send(output, ticket) }
        })
    }
  }
}
