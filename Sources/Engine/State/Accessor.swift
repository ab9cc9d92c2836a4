/// Who is reading or writing.
@usableFromInline
package enum Accessor {
  /// An action or a hook, through its handle, which may have been revoked.
  case handle(RunToken)
  /// A clean-up, which writes the real state even though its handle has been revoked.
  case cleanUp(RunToken)
  /// A view, through a binding.
  case binding
  /// The store itself: a reset, a dismissal, a shared field or a restored value.
  case store(StoreWrite)
  /// A parent, handing its child a state that it has already announced itself.
  case parent
  /// A child, whose write is being copied into its parent through a setter or over another child's state.
  case child

  /// The run whose fence applies.
  @inlinable @inline(__always)
  var fencedRun: Run? { if case .handle(let token) = self { token.run } else { nil } }

  var isParent: Bool { if case .parent = self { true } else { false } }
  /// Whether the write only passes on one that the ancestors and the log have heard of.
  var isRelative: Bool { if case .child = self { true } else { isParent } }
  var isBinding: Bool { if case .binding = self { true } else { false } }

  var run: Run? {
    switch self {
    case .handle(let token), .cleanUp(let token): token.run
    case .binding, .store, .parent, .child: nil
    }
  }
}

@usableFromInline
package enum StoreWrite: Sendable, Equatable {
  case reset, dismissal, sharing
  /// An undo or a redo, by the history that this identifies.
  case history(ObjectIdentifier)

  var label: String { if case .history = self { "history" } else { "\(self)" } }
}
