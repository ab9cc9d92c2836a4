/// Slows down an action that has been called off and goes round a loop regardless.
///
/// All that such an action waits for fails at once, and its private copy of the state never changes, so a loop that
/// swallows the failures would keep its executor busy for ever.
package protocol LoopBrake: AnyObject, Sendable {
  /// Whether the action has been called off.
  var isEngaged: Bool { get }

  /// Called in place of a wait that fails at once. It takes no time at first, and then more and more.
  nonisolated(nonsending) func slowDown() async
}
