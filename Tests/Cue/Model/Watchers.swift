import Cue
import Observation

/// The observers and views of one program's run, and the check of what they are told.
@MainActor
struct Watchers {
  private struct Observer {
    let number: Int
    let field: World.Field
    let token: SubscriptionToken
    /// The last contents that it was given.
    var latest: [Int]?
  }

  private struct View {
    let number: Int
    let field: World.Field
    var hasRead: Bool = false
  }

  private let store: StoreUnderTest
  private let ledger: Ledger
  private var observers: [Observer] = []
  private var views: [View] = []
  private var lastNumber: Int = 0

  init(store: StoreUnderTest, ledger: Ledger) {
    self.store = store
    self.ledger = ledger
  }

  var fields: Set<World.Field> { Set(observers.map(\.field) + views.map(\.field)) }

  mutating func addObserver(of field: World.Field) {
    lastNumber += 1
    let token: SubscriptionToken = field.path.observe(in: store) { [ledger, lastNumber] contents in
      ledger.write { $0.step.heard[lastNumber, default: []].append(contents) }
    }
    observers.append(Observer(number: lastNumber, field: field, token: token))
  }

  mutating func addView(of field: World.Field) {
    lastNumber += 1
    if store.onMainActor != nil { views.append(View(number: lastNumber, field: field)) }
  }

  mutating func removeOldestObserver() {
    if !observers.isEmpty { observers.removeFirst() }
  }

  mutating func removeOldestView() {
    if !views.isEmpty { views.removeFirst() }
  }

  /// How what the observers heard in a step differs from the model's, if it does.
  mutating func checkObservers(in step: Ledger.Step, against model: ReferenceState) -> String? {
    guard step.heard.keys.allSatisfy({ number in observers.contains { $0.number == number } }) else {
      return "An observer was called after its token had gone."
    }
    for (index, observer) in observers.enumerated() {
      let field: World.Field = observer.field
      let heard: [[Int]] = step.heard[observer.number] ?? []
      observers[index].latest = heard.last ?? observer.latest
      if field.isExact {
        let expected: [[Int]] =
          observer.latest == nil ? [field.path.contents(in: model.world)] : model.told[field] ?? []
        if heard == expected || (model.mayRepeat == field && heard.dropFirst().elementsEqual(expected)) { continue }
        return "An observer of \(field) heard \(heard), not \(expected)."
      }
      let current: [Int] = field.path.contents(in: model.world)
      if observers[index].latest != current {
        return "An observer of \(field) last heard \(observers[index].latest ?? []), not \(current)."
      }
    }
    return nil
  }

  /// Checks which views were told in a step, and has those read again.
  mutating func checkViews(in step: Ledger.Step, against model: ReferenceState) -> String? {
    guard let store = store.onMainActor else { return nil }
    for (index, view) in views.enumerated() {
      let field: World.Field = view.field
      let wasTold: Bool = step.toldViews.contains(view.number)
      if view.hasRead {
        let isDue: Bool =
          field.isExact
          ? model.told[field] != nil : field.path.contents(in: model.previous) != field.path.contents(in: model.world)
        if isDue && !wasTold { return "A view of \(field) was not told." }
        if wasTold && !isDue && field.isExact && model.mayRepeat != field { return "A view of \(field) was told." }
        if !wasTold { continue }
      }
      views[index].hasRead = true
      let read: [Int] = withObservationTracking {
        field.path.read(from: store)
      } onChange: { [ledger] in
        ledger.write { $0.step.toldViews.insert(view.number) }
      }
      let current: [Int] = field.path.contents(in: model.world)
      if read != current { return "A view of \(field) read \(read), not \(current)." }
    }
    return nil
  }
}
