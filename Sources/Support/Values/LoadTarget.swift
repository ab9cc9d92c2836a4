/// A value that loads fill.
///
/// An optional one, or one in a dictionary, is an *entry*. A missing entry counts as not asked, so a load makes one for its
/// spinner. That placeholder is no part of the user's data, and goes with the spinner.
package protocol LoadTarget: Blankable, SendableMetatype {
  /// Whether it holds nothing but a spinner, in a place that was empty before the load.
  var isPlaceholder: Bool { get }
}

// Each address holds a `Self?`, which was opened from a layout's own type.
extension LoadTarget {
  /// Whether there is an entry, and more than a placeholder.
  static func entryExists(at address: UnsafeRawPointer) -> Bool { address.load(as: Self?.self)?.isPlaceholder == false }

  /// Carries a change over to an entry, in which the loads that have begun since go on.
  static func rebaseEntry(
    from base: UnsafeRawPointer, to changed: UnsafeRawPointer, onto current: UnsafeMutableRawPointer, by rebase: Rebase
  ) {
    let isAddedOrRemoved: Bool = entryExists(at: base) != entryExists(at: changed)
    // One that has been removed since stays so.
    guard isAddedOrRemoved || entryExists(at: current) else { return }
    let values: [Self] = [base, changed, UnsafeRawPointer(current)].map { $0.load(as: Self?.self) ?? blank }
    let result: Self = rebase.value(from: values[0], to: values[1], onto: values[2])
    let isRemoved: Bool = isAddedOrRemoved && !entryExists(at: changed) && result.isBlank
    current.assumingMemoryBound(to: Self?.self).pointee = isRemoved ? nil : result
  }

  /// Returns whether any ticket was taken out.
  static func sweepEntry(at address: UnsafeMutableRawPointer, with sweep: TicketSweep) -> Bool {
    guard let entry = address.load(as: Self?.self), let swept = sweep.swept(entry) else { return false }
    address.assumingMemoryBound(to: Self?.self).pointee = entry.isPlaceholder && swept.isBlank ? nil : swept
    return true
  }
}
