import CueSupport

extension Flow {
  /// Lifts any asynchronous sequence, so that it has Cue's operators.
  ///
  /// Each subscription makes its own iterator at once, and reads at most 256 elements ahead of its consumer. A sequence
  /// that allows one consumer, such as `AsyncStream`, still allows one.
  public init<Source: AsyncSequence<Element, Failure> & Sendable>(_ source: Source)
  where Source.AsyncIterator: SendableMetatype {
    if let source = source as? any FlowSource<Element, Failure> {
      self = source.flow
    } else {
      self.init(making: { source })
    }
  }

  /// Lifts a sequence that is not `Sendable`, or that must be made anew for each subscription.
  public init<Source: AsyncSequence<Element, Failure> & SendableMetatype>(
    making makeSource: @escaping @Sendable () -> Source
  ) where Source.AsyncIterator: SendableMetatype {
    let activity: Activity? = Activity.local.get()
    self.init { sink in
      // Made here, so that a source that subscribes does so now. From then on only the task touches it.
      let handover: Confined<Source.AsyncIterator?> = Confined(makeSource().makeAsyncIterator())
      let lane: Lane = Lane(Buffering(overflow: .grow, capacity: 256))
      Activity.startTask(in: Activity.local.get() ?? activity, lifetime: sink.lifetime) {
        guard var iterator = handover.value.take() else { return }
        do throws(Failure) {
          while let element = try await iterator.next(isolation: nil), !sink.lifetime.hasEnded {
            sink.send(element, Ticket(lane: lane))
            if lane.isFull { await lane.waitForRoom(during: sink.lifetime) }
          }
          if !sink.lifetime.hasEnded { sink.finish(nil) }
        } catch {
          if !sink.lifetime.hasEnded { sink.finish(error) }
        }
      }
    }
  }

  /// A flow that gives each subscriber these elements and finishes.
  public init(elements: [Element]) {
    self = Flow { $0.finish(nil) }.prepend(contentsOf: elements)
  }

  /// The same, where nothing else says what `Failure` is.
  public init(elements: [Element]) where Failure == Never {
    self = Flow { $0.finish(nil) }.prepend(contentsOf: elements)
  }

  /// Bridges a callback or delegate API.
  ///
  /// `start` runs for each subscription, as it begins. It sends to the broadcast it is given, from any thread, and
  /// returns the tear-down, which runs once when the subscription ends for any reason.
  ///
  /// ```swift
  /// let readings = Flow<Double, Never>(bridging: { output in
  ///   let id = sensor.addListener { output.send($0) }
  ///   return { sensor.removeListener(id) }
  /// })
  /// ```
  public init(bridging start: @escaping @Sendable (FailableBroadcast<Element, Failure>) -> @Sendable () -> Void) {
    self.init { sink in
      guard !sink.lifetime.hasEnded else { return }
      let output: FailableBroadcast<Element, Failure> = FailableBroadcast()
      output.flow.subscribe(sink)
      let tearDown: @Sendable () -> Void = start(output)
      sink.lifetime.onEnd { withExtendedLifetime(output, tearDown) }
    }
  }
}

extension Flow where Element == Int, Failure == Never {
  /// Counts 1, 2, 3… at multiples of `interval` from the subscription, without drift.
  ///
  /// Ticks that pass while the process is suspended are left out, not sent in a burst. An interval below a
  /// microsecond counts as one.
  public static func timer(every interval: Duration, clock: some Clock<Duration> = ContinuousClock()) -> Flow {
    let timekeeper: any Timekeeper = StoreClock(clock).timekeeper
    let interval: Duration = Swift.max(interval, .microseconds(1))
    return Flow { sink in
      let start: Duration = timekeeper.elapsed
      let stage: Stage<Int, Int, Never> = Stage(0, into: sink, timekeeper: timekeeper)
      stage.onAlarm = { stage in
        stage.state = Swift.max(stage.state + 1, Int((timekeeper.elapsed - start) / interval))
        stage.send(stage.state, .lossless)
        stage.deadline = start + interval * (stage.state + 1)
      }
      stage.run { $0.deadline = start + interval }
    }
  }
}
