import Cue
import Observation
import Testing

/// No view misses a change that `@Observable` would have announced.
@Suite(.timeLimit(.standard))
@MainActor
struct ViewTests {
  private struct Tag: Equatable {
    var text = "swift"

    static func == (lhs: Tag, rhs: Tag) -> Bool { lhs.text.lowercased() == rhs.text.lowercased() }
  }

  private struct Post {
    var tag = Tag()
    var photos = ["a"]
    var score = Double.nan
    var page = 3
    var query = "cue" { didSet { page = 0 } }

    var firstPhoto: String { photos[0] }
  }

  private let store = Store<Post, Job<Post>>(state: Post(), interactor: Runner())

  @Test func aComputedPropertyIsEvaluatedOnlyWhenAViewReadsIt() {
    let view = View { if !store.photos.isEmpty { _ = store.firstPhoto } }
    store.photos = []
    #expect(view.redraws > 0)
  }

  @Test func aViewOfAComputedPropertyHearsOfWhatItDependsOn() {
    let views = [View { _ = store.firstPhoto }, View { _ = store[comparing: \.firstPhoto] }]
    store.photos.append("b")
    #expect(views[1].redraws == 0)
    store.photos.removeFirst()
    #expect(views.map(\.redraws) == [2, 1])
  }

  @Test func aDerivedValueReadOutsideAViewIsNotEvaluatedAgain() {
    #expect(store[comparing: \.firstPhoto] == "a")
    store.photos = []
    #expect(store.photos.isEmpty)
  }

  @Test func aChangeThatEqualityOverlooksIsHeardThroughAWiderWrite() {
    let views = [View { _ = store.tag }, View { _ = store[\.tag.text] }, View { _ = store.score }]
    store.start(Job { $0.update { $0.tag.text = "SWIFT" } })
    #expect(views.map(\.redraws) == [1, 1, 0])
  }

  @Test func anEqualValueSparesOnlyThoseWhoReadExactlyThatField() {
    let views = [View { _ = store.tag }, View { _ = store[\.tag.text] }, View { _ = store.state }]
    var heard: [String] = []
    let token = store.observe(\.tag) { heard.append($0.text) }
    store.start(Job { $0.tag = Tag(text: "SWIFT") })
    #expect((views.map(\.redraws), heard, store.tag.text) == ([0, 1, 1], ["swift"], "SWIFT"))
    token.cancel()
  }

  @Test func anEqualValueDoesNotHideWhatASetterChanges() {
    let views = [View { _ = store.state }, View { _ = store.page }, View { _ = store.tag }]
    for _ in 0..<2 { store.start(Job { $0.query = "cue" }) }
    #expect(views.map(\.redraws) == [1, 1, 0])
  }

  @Test func aStatesOnlyFieldIsComparedLikeAnyOther() {
    struct Counter { var count = 0 }
    let store = Store<Counter, Job<Counter>>(state: Counter(), interactor: Runner())
    let view = View { _ = store.count }
    store.start(Job { $0.update { $0.count = 0 } })
    #expect(view.redraws == 0)
  }

  @Test func aChangeInPlaceThroughASetterAlwaysTellsItsObservers() {
    var heard = 0
    let token = store.observe(\.query) { _ in heard += 1 }
    store.start(Job { $0.query += "" })
    #expect(heard == 2)
    token.cancel()
  }

  @Test func aWriteWhileAViewIsDrawnDoesNotDeafenIt() {
    let told = Recorder<Bool>()
    withObservationTracking {
      if store.page == 3 { store.page = 4 }
    } onChange: {
      told.add(true)
    }
    store.page = 5
    #expect(told.values == [true])
  }

  @Test func aRowAddedWhileAListIsDrawnDoesNotDeafenIt() {
    let (store, told) = (Store(state: Family(), interactor: FamilyInteractor()), Recorder<Bool>())
    withObservationTracking {
      if store.childIDs(of: \.rows).isEmpty { store.rows.upsert(Leaf(id: 1)) }
    } onChange: {
      told.add(true)
    }
    store.rows.upsert(Leaf(id: 2))
    #expect(told.values == [true])
  }
}
