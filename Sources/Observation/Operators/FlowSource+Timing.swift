/// The error of a flow that was silent for too long.
public struct FlowTimeout: Error, Equatable, CustomStringConvertible {
  /// How long the flow was given.
  public let limit: Duration

  /// Says how long was waited.
  public var description: String { "No element arrived within \(limit)." }
}

extension FlowSource {
  /// The elements that are followed by `interval` of silence.
  ///
  /// When the source finishes or fails, an element still waiting is sent first, at once.
  public func debounce(
    for interval: Duration, clock: some Clock<Duration> = ContinuousClock()
  ) -> Flow<Element, Failure> {
    let timekeeper: any Timekeeper = StoreClock(clock).timekeeper
    return Flow { [flow] sink in
      let stage: Stage<(Element, Ticket)?, Element, Failure> = Stage(nil, into: sink, timekeeper: timekeeper)
      stage.onAlarm = { $0.sendHeld() }
      stage.attach(flow) { stage, element, ticket in
        stage.state = (element, ticket)
        stage.deadline = timekeeper.elapsed + interval
      } onFinish: { stage, failure in
        stage.sendHeld()
        stage.finish(failure)
      }
    }
  }

  /// At most one element each `interval`: the first at once, then the latest of each interval at its end.
  ///
  /// When the source finishes or fails, an element still waiting is sent first, at once.
  public func throttle(
    for interval: Duration, clock: some Clock<Duration> = ContinuousClock()
  ) -> Flow<Element, Failure> {
    let timekeeper: any Timekeeper = StoreClock(clock).timekeeper
    return Flow { [flow] sink in
      let stage: Stage<(Element, Ticket)?, Element, Failure> = Stage(nil, into: sink, timekeeper: timekeeper)
      let release: @Sendable (Stage<(Element, Ticket)?, Element, Failure>) -> Void = { stage in
        if stage.state != nil { stage.deadline = timekeeper.elapsed + interval }
        stage.sendHeld()
      }
      stage.onAlarm = release
      stage.attach(flow) { stage, element, ticket in
        stage.state = (element, ticket)
        if stage.deadline == nil { release(stage) }
      } onFinish: { stage, failure in
        stage.sendHeld()
        stage.finish(failure)
      }
    }
  }

  /// The elements in arrays of `count`. What is left when the source finishes or fails is sent first.
  public func collect(count: Int) -> Flow<[Element], Failure> {
    collect(count: count, window: nil)
  }

  /// The elements in arrays, each sent `interval` after its first element, or sooner on reaching `count`.
  ///
  /// No array is empty. What is left when the source finishes or fails is sent first.
  public func collect(
    for interval: Duration, count: Int = .max, clock: some Clock<Duration> = ContinuousClock()
  ) -> Flow<[Element], Failure> {
    collect(count: count, window: (interval, StoreClock(clock).timekeeper))
  }

  /// The same elements, failing with ``FlowTimeout`` if `limit` passes before the first or between two.
  ///
  /// If the source is waiting for this flow's consumer when `limit` passes, it gets at least `limit` more once that wait
  /// ends. After a `merge` that holds only for the source that sent last, so apply `timeout` to each source first.
  public func timeout(
    after limit: Duration, clock: some Clock<Duration> = ContinuousClock()
  ) -> Flow<Element, any Error> {
    let timekeeper: any Timekeeper = StoreClock(clock).timekeeper
    return Flow { [flow] sink in
      let stage: Stage<(lane: Lane?, wasHeldBack: Bool), Element, any Error> = Stage(
        (nil, false), into: sink, timekeeper: timekeeper)
      stage.onAlarm = { stage in
        let isHeldBack: Bool = stage.state.lane?.isHoldingBack == true
        guard exchange(&stage.state.wasHeldBack, with: isHeldBack) || isHeldBack else {
          return stage.finish(FlowTimeout(limit: limit))
        }
        stage.deadline = timekeeper.elapsed + limit
      }
      stage.attach(flow) { stage, element, ticket in
        stage.state = (ticket.lane, false)
        stage.deadline = timekeeper.elapsed + limit
        stage.send(element, ticket)
      } onFinish: {
        $0.finish($1)
      }
      stage.run { if $0.deadline == nil { $0.deadline = timekeeper.elapsed + limit } }
    }
  }

  private func collect(
    count: Int, window: (interval: Duration, timekeeper: any Timekeeper)?
  ) -> Flow<[Element], Failure> {
    Flow { [flow] sink in
      let stage: Stage<Batch<Element>?, [Element], Failure> = Stage(nil, into: sink, timekeeper: window?.timekeeper)
      let sendBatch: @Sendable (Stage<Batch<Element>?, [Element], Failure>) -> Void = { stage in
        if let batch = stage.state.take() { stage.send(batch.elements, batch.ticket) }
      }
      stage.onAlarm = sendBatch
      stage.attach(flow) { stage, element, ticket in
        if stage.state == nil {
          stage.state = Batch(lane: ticket.lane)
          stage.deadline = window.map { $0.timekeeper.elapsed + $0.interval }
        }
        stage.state?.add(element, ticket)
        guard stage.state?.elements.count ?? 0 >= count else { return }
        stage.deadline = nil
        sendBatch(stage)
      } onFinish: { stage, failure in
        sendBatch(stage)
        stage.finish(failure)
      }
    }
  }
}

/// Collected elements, which stay under their source's bound only if they all have the same source.
private struct Batch<Element> {
  private(set) var elements: [Element] = []
  private var lane: Lane?
  private var mayOverflow: Bool = true
  private var dropReports: [@Sendable () -> Void] = []
  private var returns: [@Sendable () -> Void] = []

  init(lane: Lane?) {
    self.lane = lane
  }

  var ticket: Ticket {
    Ticket(lane: lane, mayOverflow: mayOverflow, reportDrop: Self.joined(dropReports), giveBack: Self.joined(returns))
  }

  mutating func add(_ element: Element, _ ticket: Ticket) {
    elements.append(element)
    if ticket.lane !== lane { lane = nil }
    if !ticket.mayOverflow { mayOverflow = false }
    if let report = ticket.reportDrop { dropReports.append(report) }
    if let giveBack = ticket.giveBack { returns.append(giveBack) }
  }

  private static func joined(_ calls: [@Sendable () -> Void]) -> (@Sendable () -> Void)? {
    calls.isEmpty ? nil : { @Sendable in for call in calls { call() } }
  }
}

extension Stage where State == (Output, Ticket)? {
  fileprivate func sendHeld() {
    if let (element, ticket) = state.take() { send(element, ticket) }
  }
}
