import CueSupport

/// What a write says about itself, from which observers work out whether it concerns them.
@usableFromInline
package struct FieldWrite {
  @usableFromInline
  package enum Kind {
    /// A change in place, which always counts as a change of the field.
    case inPlace
    /// An assignment of a different value.
    case replacing
    /// An assignment of a value that differs from the old one, although `==` holds.
    case equalValue
    /// An assignment of the value that was there.
    case identicalValue
    /// An assignment of an equal value through a setter, which may change anything or nothing.
    case throughSetter
  }

  /// How far the write has got. One that cannot suspend is announced once, just before it happens.
  @usableFromInline
  package enum Stage {
    /// It is about to happen.
    case imminent
    /// A change in place is beginning, and may yet come to nothing. Old values can be kept now.
    case possible
    /// That change has happened.
    case done

    package var hasOldValues: Bool { self != .done }
    package var isCertain: Bool { self != .possible }
  }

  /// The bytes that it may change: the whole state, for a key path that is not stored.
  @usableFromInline package var range: ByteRange
  /// `nil` for the whole state. In generic code, `\.self` would be built anew at each use.
  /// The writer holds it until the write ends; not counting it here makes an observed write a tenth cheaper.
  @usableFromInline package unowned(unsafe) var keyPath: AnyKeyPath?
  /// False if it goes through a getter and a setter.
  @usableFromInline package let isStored: Bool
  @usableFromInline package let valueType: Any.Type
  @usableFromInline package var kind: Kind
  @usableFromInline package var stage: Stage

  @inlinable
  package init(range: ByteRange, keyPath: AnyKeyPath?, isStored: Bool, valueType: Any.Type, kind: Kind) {
    self.range = range
    self.keyPath = keyPath
    self.isStored = isStored
    self.valueType = valueType
    self.kind = kind
    stage = .imminent
  }
}
