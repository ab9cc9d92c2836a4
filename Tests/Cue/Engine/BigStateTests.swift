import Cue
import CueSupport
import Testing

@Suite(.timeLimit(.standard))
struct BigStateTests {
  private struct Eight<Part: Sendable>: Sendable {
    var parts: (Part, Part, Part, Part, Part, Part, Part, Part)

    init(_ part: Part) {
      parts = (part, part, part, part, part, part, part, part)
    }
  }

  private struct Big: Sendable {
    var bulk: Eight<Eight<Eight<Eight<SIMD2<Int64>>>>> = Eight(Eight(Eight(Eight(.zero))))
    var count: Int = 0
  }

  private struct Level<Inner: Sendable>: Sendable {
    var inner: Inner?
  }

  private struct Adder: Interactor {
    func onAction(_ amount: Int, store: isolated MutatingStore<Big, Int>) async throws {
      store.finally { $0.count += amount }
      store.count += amount
    }
  }

  private struct Nesting<Inner: Interactor>: Interactor where Inner.Action == Int {
    let inner: Inner

    var children: Children<Level<Inner.State>, Int> { Child(\.inner, inner) }

    func onAction(_ amount: Int, store: isolated MutatingStore<Level<Inner.State>, Int>) async throws {
      store.start(amount, to: \.inner)
      store.update { _ in }
    }
  }

  private typealias Tree = Level<Level<Level<Level<Level<Big>>>>>

  /// A background store's `init` runs hooks on the calling thread, which is how the work gets onto a small stack.
  private struct Root: Interactor {
    let seen: Recorder<Int>

    var children: Children<Level<Tree>, Int> {
      Child(\.inner, Nesting(inner: Nesting(inner: Nesting(inner: Nesting(inner: Nesting(inner: Adder()))))))
    }

    func onAction(_ amount: Int, store: isolated MutatingStore<Level<Tree>, Int>) async throws {
      store.start(amount, to: \.inner)
      store.update { seen.add($0.inner?.inner?.inner?.inner?.inner?.inner?.count ?? -1) }
      store.inner = nil
    }

    func onHook(_ hook: TestHook, store: isolated MutatingStore<Level<Tree>, Int>) -> HookStream {
      if hook == .first { store.start(1) }
      return .idle
    }
  }

  #if os(Linux) || os(macOS)
    /// In a process of its own, where the thread cannot be given a larger stack that another has left behind.
    @Test("64 KB of state, five levels of children, a 512 KB stack")
    func bigState() async {
      await #expect(processExitsWith: .success) { await BigStateTests.exercise() }
    }
  #endif

  private static func exercise() async {
    #expect(MemoryLayout<Big>.size > 65_536)
    let seen: Recorder<Int> = Recorder()
    let state: Confined<Level<Tree>> = Confined(
      Level(inner: Level(inner: Level(inner: Level(inner: Level(inner: Level(inner: Big())))))))
    await onThreads(1, stackSize: setting("CUE_STACK_KB", default: 512) * 1_024) { _ in
      _ = BackgroundStore(state: state.value, interactor: Root(seen: seen))
    }
    #expect(seen.values == [2])
  }
}
