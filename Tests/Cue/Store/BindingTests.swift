import Cue
import Testing

@Suite(.timeLimit(.standard))
@MainActor
struct BindingTests {
  @Test("An edit that its action refuses still refreshes the view, and one it takes does so once")
  func refusedEdit() {
    let store: ModelStore = makeStore(Model(text: "12345"))
    let view: View = View { _ = store.text }
    store.dispatch(Job { $0.text = String("123456".prefix(5)) }, editing: \.text)
    #expect((store.text, view.redraws) == ("12345", 1))
    store.dispatch(Job { $0.text = "1" }, editing: \.text)
    #expect(view.redraws == 2)
  }

  @Test func aChoiceClosesItsPromptBeforeItsActionRuns() {
    let store: Store<Prompt<String>?, String> = Store(
      state: Prompt("first"), interactor: Reducers({ $0 ?? Prompt($1) }))
    store.choose(.init("Go on", action: "second"), in: \.self)
    #expect(store.state?.title == "second")
    store.choose(.init("Cancel", role: .cancel), in: \.self)
    #expect(store.state == nil)
  }

  @Test func aPromptThatHasGoneDoesNotCloseTheOneThatItsChoiceSet() {
    let store: Store<Prompt<String>?, String> = Store(
      state: Prompt("first"), interactor: Reducers({ $0 ?? Prompt($1) }))
    let first: PromptShowing<Prompt<String>?, String> = PromptShowing(\.self, in: store)
    first.choose(.init("Go on", action: "second"))
    first.close()
    #expect(store.state?.title == "second")
    PromptShowing(\.self, in: store).close()
    #expect(store.state == nil)
  }

  @Test func aSheetThatHasGoneDoesNotCloseItsSuccessor() {
    let store: Store<Family, Job<Family>> = Store(state: Family(), interactor: FamilyInteractor())
    store.sheet = Sheet()
    let old: Store<Sheet, Job<Sheet>>? = store.childStore(\.sheet)
    store.sheet = Sheet(count: 1)
    store.close(\.sheet, showing: old)
    #expect(store.sheet != nil)
    store.close(\.sheet, showing: store.childStore(\.sheet, action: Job<Sheet>.self))
    #expect(store.sheet == nil)
  }

  @Test func goingBackPopsTheStack() {
    let store: Store<Family, Job<Family>> = Store(state: Family(), interactor: FamilyInteractor())
    store.path = [.plain, .first(Sheet()), .plain]
    let ids: [ScreenID] = store.childIDs(of: \.path)
    store.pop(\.path, to: [ids[0]])
    store.pop(\.path, to: ids)
    #expect(store.path == [.plain])
  }

  @Test func aPropertyFollowsAFieldAndAnInertStoreDoesNothing() {
    final class Label { var text: String = "" }
    let (store, label): (ModelStore, Label) = (.inert(state: Model(text: "a")), Label())
    let token: SubscriptionToken = store.bind(\.text, to: label, \.text)
    store.dispatch(Job { $0.text = "ignored" })
    #expect(label.text == "a")
    store.text = "b"
    #expect(label.text == "b")
    token.cancel()
  }
}
