#if canImport(Combine)
  import Combine
  import Cue
  import CueSupport

  extension Flow {
    /// A Combine publisher as a flow, for a hook's source. It is subscribed with the flow, with unlimited demand, so
    /// nothing is lost as it can be through `values`.
    public init(publisher: some Publisher<Element, Failure>) {
      // Combine's types predate Sendable, and may be subscribed to and cancelled from any thread.
      let source: Confined<AnyPublisher<Element, Failure>> = Confined(publisher.eraseToAnyPublisher())
      self.init(bridging: { output in
        let subscription: Confined<AnyCancellable> = Confined(
          source.value.sink { completion in
            if case .failure(let failure) = completion { output.finish(throwing: failure) } else { output.finish() }
          } receiveValue: {
            output.send($0)
          })
        return { subscription.value.cancel() }
      })
    }
  }
#endif
