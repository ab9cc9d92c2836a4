import CueSupport

extension FlowSource {
  /// This flow's elements and, if it fails, those of the sequence that `recover` makes of the error.
  ///
  /// It fails only if that sequence does. A source that ends with a cancellation error has not failed: the flow
  /// finishes, and `recover` is not called. A recovery that subscribes again to a source which has failed for good never
  /// ends; to try again after a wait, use a hook's `retrying`.
  ///
  /// ```swift
  /// let prices = livePrices.catch { _ in Flow(elements: [lastKnownPrice]) }
  /// ```
  public func `catch`<Replacement: AsyncSequence & Sendable>(
    _ recover: @escaping @Sendable (Failure) -> Replacement
  ) -> Flow<Element, Replacement.Failure>
  where Replacement.Element == Element, Replacement.AsyncIterator: SendableMetatype {
    Flow { [flow] sink in
      let attempt: Lifetime = sink.lifetime.makeChild()
      let activity: Activity? = Activity.local.get()
      flow.subscribe(
        Sink(lifetime: attempt, send: sink.send) { failure in
          attempt.end()
          guard !sink.lifetime.hasEnded else { return }
          guard let failure, !failure.isCancellation else { return sink.finish(nil) }
          // The replacement gets the sink itself, so a flow that catches again and again builds no chain.
          Activity.run(in: activity) { Flow(recover(failure)).subscribe(sink) }
        })
    }
  }
}
