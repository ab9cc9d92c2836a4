/// Equal to any other with its id.
struct LenientNote: Identifiable, Equatable {
  var id: Int = 1
  var text: String = ""

  static func == (lhs: LenientNote, rhs: LenientNote) -> Bool { lhs.id == rhs.id }
}

/// A state with parts that are hard to compare.
struct Pad {
  var note: LenientNote = LenientNote()
  var draft: LenientNote? = LenientNote()
  var notes: [LenientNote] = [LenientNote()]
  var watched: LenientNote = LenientNote() { didSet { timesSet += 1 } }
  var timesSet: Int = 0
  var ratio: Double = .nan
  var selection: Int = 0
}
