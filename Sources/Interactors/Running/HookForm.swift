import CueEngine
import CueHooks

// Nothing here is for an app to use. It has the compiler find an `onHook` that is `async`, throws, or takes a type that
// is not `CaseIterable`. Otherwise `Hook` would fall back to `NoHook`, and that method would silently never be called.
//
// Inference learns `_AnyHook` from any `onHook`. But a synchronous method must never be the witness of the asynchronous
// requirement, because Swift 6.3 crashes on that. So that requirement takes a store of `_NoState`, which no method
// matches, unless the interactor has no synchronous `onHook`.

/// Which form of `onHook` an interactor has.
public protocol _HookForm {
  /// The state of the store that the asynchronous requirement takes.
  associatedtype AsyncState: Sendable
}

/// Ranks a form above the asynchronous one. A `where` clause on the types would not.
public protocol _SecondChoiceOfForm {}

/// Ranks a form above both others.
public protocol _FirstChoiceOfForm: _SecondChoiceOfForm {}

/// A state that no store has.
public enum _NoState: Sendable {}

/// An `onHook` that is just as required, or none.
public enum _ExactHookForm<Hook, SyncHook, AnyHook>: _FirstChoiceOfForm {}

/// An `onHook` that throws, or whose hooks are not `CaseIterable`.
public enum _SynchronousHookForm<Hook, SyncHook, AnyHook>: _SecondChoiceOfForm {}

/// An `onHook` that is `async`.
public enum _AsynchronousHookForm<Hook, SyncHook, State: Sendable> {}

// The conditions rule out a mixture of two methods, such as a real `onHook` and a helper of the same name.

extension _ExactHookForm: _HookForm where Hook == SyncHook, Hook == AnyHook {
  /// None, so that no method meets the asynchronous requirement.
  public typealias AsyncState = _NoState
}

extension _SynchronousHookForm: _HookForm where Hook == NoHook, SyncHook == AnyHook {
  /// None, so that no method meets the asynchronous requirement.
  public typealias AsyncState = _NoState
}

extension _AsynchronousHookForm: _HookForm where Hook == NoHook, SyncHook == NoHook {
  /// The interactor's own.
  public typealias AsyncState = State
}

extension Interactor where _Form: _FirstChoiceOfForm {
  /// Offers the exact form to inference.
  public static var _hookForm: _ExactHookForm<Hook, _SyncHook, _AnyHook>.Type { _ExactHookForm.self }
}

extension Interactor where _Form: _SecondChoiceOfForm {
  /// Offers the synchronous form to inference.
  public static var _hookForm: _SynchronousHookForm<Hook, _SyncHook, _AnyHook>.Type { _SynchronousHookForm.self }
}

extension Interactor {
  /// Offers the asynchronous form to inference.
  public static var _hookForm: _AsynchronousHookForm<Hook, _SyncHook, State>.Type { _AsynchronousHookForm.self }

  /// Stands in for an asynchronous `onHook`. It is reached only if the interactor's own takes the wrong store.
  @_disfavoredOverload
  public func onHook(
    _ hook: _AnyHook, store: isolated MutatingStore<_Form.AsyncState, Action>
  ) async throws -> HookStream {
    throw StoreMisuse.hookWithWrongStore
  }
}
