import Cue

/// Everything that can be read, in a form whose `==` is exact.
struct TreeContents: Equatable {
  struct Holder: Equatable {
    var user: String
    var own: Int
    var entry: [Int]?
  }

  var seats: [Seat: Holder] = [:]
  var rows: [[Int]] = []
  var pagesAreEdits: [Bool] = []
  var heard: [String] = []

  /// Whether all have the same account, and each form has the value of its row if that is there.
  var isOfOneMind: Bool {
    seats.values.allSatisfy { holder in
      holder.user == seats[.root]?.user && rows.allSatisfy { $0.first != holder.entry?.first || $0 == holder.entry }
    }
  }

  mutating func add(_ state: (some AccountHolder)?, at seat: Seat) {
    seats[seat] = state.map { Holder(user: $0.user.contents, own: $0.own, entry: ($0 as? EntryForm)?.entry.contents) }
  }

  func difference(from expected: TreeContents) -> String? {
    guard self != expected else { return nil }
    let wrong: [String] = Set(seats.keys).union(expected.seats.keys).compactMap { seat in
      guard seats[seat] != expected.seats[seat] else { return nil }
      let texts: [String] = [seats[seat], expected.seats[seat]].map { $0.map { "\($0)" } ?? "absent" }
      return "\(seat) is \(texts[0]), not \(texts[1])"
    }
    if rows != expected.rows { return "the rows are \(rows), not \(expected.rows)" }
    return wrong.min()
      ?? "pages and events are \(pagesAreEdits) \(heard), not \(expected.pagesAreEdits) \(expected.heard)"
  }
}

extension TreeContents {
  init(_ state: Trunk) {
    self.init(rows: state.rows.map(\.contents), pagesAreEdits: state.path.map(\.isEdit), heard: state.heard)
    add(state, at: .root)
    add(state.left, at: .left)
    add(state.left.inner, at: .leftInner)
    add(state.left.popup, at: .leftPopup)
    add(state.right, at: .right)
    add(state.right?.inner, at: .rightInner)
    add(state.right?.popup, at: .rightPopup)
    add(state.twin, at: .twin)
    add(state.sheet, at: .sheet)
    for (depth, page) in state.path.enumerated() { add(page.form, at: .page(depth)) }
  }
}

/// Plain values, with one account and one of each row.
struct Truth {
  /// What a clean-up adds to a row's value.
  static let mark: Int = 100

  private(set) var user: TreeAccount = Trunk().user
  private(set) var rows: [TreeEntry] = []
  private(set) var births: [String] = []
  /// The number of each seat that is present.
  private var owns: [Seat: Int] = [.root: 0, .left: 0, .leftInner: 0, .twin: 0]
  /// What each form shows, which is its row for as long as that is there.
  private var shown: [Seat: TreeEntry] = [:]
  private var holds: [Seat: Int] = [:]
  /// How often each seat has been reset, replaced or removed, any of which fences its actions.
  private var lives: [Seat: Int] = [:]
  private var pagesAreEdits: [Bool] = []
  private var heard: [String] = []

  var contents: TreeContents {
    var contents: TreeContents = TreeContents(rows: rows.map(\.contents), pagesAreEdits: pagesAreEdits, heard: heard)
    for (seat, own) in owns {
      contents.seats[seat] = TreeContents.Holder(user: user.contents, own: own, entry: shown[seat]?.contents)
    }
    return contents
  }

  /// Returns false, with nothing changed, if the step is not possible.
  mutating func apply(_ step: TreeStep) -> Bool {
    guard allows(step) else { return false }
    switch step {
    case .act(_, .setUser(let new, .inPlace)): user.name = new.name
    case .act(_, .setUser(let new, _)), .rootSetsUser(_, let new), .leftSetsUser(_, let new),
      .otherTwin(.user(let new)):
      user = new
    case .act(let seat, .setOwn(let own)): owns[seat] = own
    case .otherTwin(.own(let own)): owns[.twin] = own
    case .act(let seat, .hold): holds[seat, default: 0] += 1
    case .act(let seat, .shout):
      let child: Seat = Seat.left.descendants.contains(seat) ? .left : seat
      if child == .left || child == .right, let own = owns[child] { heard.append("\(child) \(user.contents) \(own)") }
    case .act(let seat, .dismiss), .remove(let seat): remove(seat)
    case .reset(let seat, let own):
      let id: Int? = shown[seat]?.id
      vacate(seat)
      occupy(seat, own: own, showing: id)
    case .present(let seat, let own):
      // The new child is made in the commit, and the old one's clean-ups run after that.
      if seat == .right { births.append("\(user.contents) \(own)") }
      vacate(seat)
      occupy(seat, own: own, showing: nil)
    case .openSheet(let row):
      vacate(.sheet)
      occupy(.sheet, own: 0, showing: row)
    case .push(let row, let isEdit):
      occupy(.page(pagesAreEdits.count), own: 0, showing: row)
      pagesAreEdits.append(isEdit)
    case .formSetsValue(let seat, let value, _): edit(through: seat) { $0.value = value }
    case .formChangesID(let seat, let id): edit(through: seat) { $0.id = id }
    case .rootSetsSheetsValue(let value): edit(through: .sheet) { $0.value = value }
    case .setValue(let row, let value, .rowsChild): edit(row: row) { $0.remark.value = value }
    case .setValue(let row, let value, _): edit(row: row) { $0.value = value }
    case .insert(let row, let value, let offset): rows.insert(TreeEntry(id: row, value: value), at: offset)
    case .append(let ids): rows += ids.map { TreeEntry(id: $0) }
    case .delete(let row, _): rows.removeAll { $0.id == row }
    case .deleteAt(let offsets): rows = rows.indices.filter { !offsets.contains($0) }.map { rows[$0] }
    case .rowChangesID(let row, let id, let value): edit(row: row) { ($0.id, $0.value) = (id, value) }
    case .method(_, let does), .rowsMethod(_, let does): for step in does { _ = apply(step) }
    case .chain(let target, let value, let does, let waitsFor):
      let life: Int? = lives[target.writer]
      for step in does + waitsFor { _ = apply(step) }
      if lives[target.writer] == life && self[target] != nil { assign(value, to: target) }
    }
    shown = shown.mapValues { entry in rows.first { $0.id == entry.id } ?? entry }
    return true
  }

  private func allows(_ step: TreeStep) -> Bool {
    switch step {
    case .reset(.root, _): false
    case .act(let seat, _), .reset(let seat, _), .rootSetsUser(let seat, _), .leftSetsUser(let seat, _),
      .remove(let seat), .formSetsValue(let seat, _, _):
      owns[seat] != nil
    case .present(let seat, _): seat != .rightPopup || owns[.right] != nil
    case .otherTwin, .openSheet: true
    case .push: pagesAreEdits.count < 3
    case .formChangesID(let seat, let id): owns[seat] != nil && !has(id)
    case .rootSetsSheetsValue: owns[.sheet] != nil
    case .setValue(let row, _, _), .delete(let row, _): has(row)
    case .insert(let row, _, let offset): !has(row) && offset <= rows.count
    case .append(let ids): !ids.contains(where: has)
    case .deleteAt(let offsets): offsets.allSatisfy(rows.indices.contains)
    case .rowChangesID(let row, let id, _): has(row) && !has(id)
    case .method(let seat, let does): owns[seat] != nil && allowsDirectly(does)
    case .rowsMethod(let row, let does): has(row) && allowsDirectly(does)
    case .chain(let target, _, let does, let waitsFor): allowsChain(to: target, doing: does, waitingFor: waitsFor)
    }
  }

  /// No step may change the chain's own value, which is a conflict, or replace the entry that holds it. A clean-up waits
  /// for the right side to end or to suspend, so none may be due in it.
  private func allowsChain(to target: ChainTarget, doing direct: [TreeStep], waitingFor later: [TreeStep]) -> Bool {
    var after: Truth = self
    guard let value = self[target] else { return false }
    func keepsTheValue(_ step: TreeStep) -> Bool { after.apply(step) && after[target] ?? value == value }
    guard direct.allSatisfy(keepsTheValue), after.holds == holds, later.allSatisfy(keepsTheValue) else { return false }
    guard case .sheetsRemark = target, let entry = after.shown[.sheet] else { return true }
    return entry.id == shown[.sheet]?.id
  }

  private func allowsDirectly(_ steps: [TreeStep]) -> Bool {
    var after: Truth = self
    return steps.allSatisfy { after.apply($0) } && after.holds == holds
  }

  private subscript(target: ChainTarget) -> Int? {
    switch target {
    case .own(let seat): owns[seat]
    case .ownOfPopup(let seat): owns[seat.popup]
    case .userID(let seat): owns[seat].map { _ in user.id }
    case .remark(let row): rows.first { $0.id == row }?.remark.value
    case .sheetsRemark: shown[.sheet]?.remark.value
    }
  }

  private mutating func assign(_ value: Int, to target: ChainTarget) {
    switch target {
    case .own(let seat): owns[seat] = value
    case .ownOfPopup(let seat): owns[seat.popup] = value
    case .userID: user.id = value
    case .remark(let row): edit(row: row) { $0.remark.value = value }
    case .sheetsRemark: edit(through: .sheet) { $0.remark.value = value }
    }
  }

  private func has(_ id: Int) -> Bool { rows.contains { $0.id == id } }

  private mutating func edit(row id: Int?, _ change: (inout TreeEntry) -> Void) {
    if let index = rows.firstIndex(where: { $0.id == id }) { change(&rows[index]) }
  }

  private mutating func edit(through seat: Seat, _ change: (inout TreeEntry) -> Void) {
    guard var entry = shown[seat] else { return }
    edit(row: entry.id, change)
    change(&entry)
    shown[seat] = entry
  }

  private mutating func occupy(_ seat: Seat, own: Int, showing id: Int?) {
    owns[seat] = own
    shown[seat] = id.map { TreeEntry(id: $0) }
    if let inner = seat.descendants.first { owns[inner] = 0 }
  }

  /// Runs the clean-ups of a seat and its descendants, and forgets them all.
  private mutating func vacate(_ seat: Seat) {
    for seat in [seat] + seat.descendants {
      for _ in 0..<(holds.removeValue(forKey: seat) ?? 0) {
        user.name += "+"
        edit(through: seat) { $0.value += Self.mark }
      }
      (owns[seat], shown[seat]) = (nil, nil)
      lives[seat, default: 0] += 1
    }
  }

  private mutating func remove(_ seat: Seat) {
    guard case .page(let depth) = seat else { return vacate(seat) }
    for above in depth..<pagesAreEdits.count { vacate(.page(above)) }
    pagesAreEdits.removeSubrange(depth...)
  }
}
