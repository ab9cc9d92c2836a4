/// A mutable value that is touched by one caller at a time. Each user states what serialises its callers.
package final class Confined<Value>: @unchecked Sendable {
  @exclusivity(unchecked) package var value: Value

  package init(_ value: Value) {
    self.value = value
  }
}
