@testable import CueTesting

/// A store that holds the account.
enum Seat: Hashable {
  case root, left, leftInner, leftPopup, right, rightInner, rightPopup, twin, sheet
  case page(Int)

  /// The seats that are reset or removed along with this one.
  var descendants: [Seat] {
    switch self {
    case .left: [.leftInner, .leftPopup]
    case .right: [.rightInner, .rightPopup]
    default: []
    }
  }

  /// Of a bough: its optional child.
  var popup: Seat { self == .left ? .leftPopup : .rightPopup }
}

enum Spelling: CaseIterable {
  case assignment, inPlace, update, wholeState, binding
}

/// What any seat can do to itself.
enum Deed {
  case setUser(TreeAccount, Spelling)
  case setOwn(Int)
  /// Starts an action that stays in flight. Its clean-up marks the account's name and, on a form, the row.
  case hold
  case shout
  case dismiss
}

/// Who writes a row's value.
enum RowWriter: CaseIterable {
  case parent, upsert, wholeList, row, rowsChild
}

/// What an optional chain assigns to. The root writes it, unless it says otherwise.
enum ChainTarget {
  case own(Seat)
  /// The number of a bough's popup, which that bough writes.
  case ownOfPopup(Seat)
  case userID(Seat)
  case remark(row: Int)
  case sheetsRemark

  var writer: Seat { if case .ownOfPopup(let seat) = self { seat } else { .root } }
}

enum TreeStep: Sendable {
  case act(Seat, Deed)
  case reset(Seat, own: Int)
  case rootSetsUser(of: Seat, TreeAccount)
  case leftSetsUser(of: Seat, TreeAccount)
  case otherTwin(OtherTwinLogic.Order)
  case present(Seat, own: Int)
  case remove(Seat)
  case openSheet(row: Int)
  case push(row: Int, isEdit: Bool)
  case formSetsValue(Seat, Int, Spelling)
  case formChangesID(Seat, to: Int)
  case rootSetsSheetsValue(Int)
  case setValue(row: Int, Int, by: RowWriter)
  case insert(row: Int, value: Int, at: Int)
  case append(rows: [Int])
  case delete(row: Int, byItself: Bool)
  case deleteAt(offsets: [Int])
  case rowChangesID(Int, to: Int, thenSets: Int)
  /// The chain's right side does some steps itself, and waits for the others if there are any.
  case chain(ChainTarget, Int, does: [TreeStep], waitsFor: [TreeStep])
  /// A mutating method of a seat's or a row's own array does these steps, after it has freed the buffer.
  case method(of: Seat, does: [TreeStep])
  case rowsMethod(row: Int, does: [TreeStep])
}

/// Draws on few ids and values, so that steps meet each other. No account is the one that a child is born with,
/// as a wide write of that one counts as a fresh state.
struct TreeStepGenerator {
  private static let forms: [Seat] = [.sheet, .page(0), .page(1), .page(2)]
  private static let optionals: [Seat] = [.leftPopup, .right, .right, .rightPopup]
  private static let kin: [Seat] = [.left, .leftInner, .leftPopup, .right, .rightInner, .rightPopup, .twin]

  private var random: SplitMix

  init(seed: UInt64) {
    random = SplitMix(seed: seed)
  }

  /// Only steps that are possible where they stand.
  mutating func program(length: Int) -> [TreeStep] {
    let rowShare: Int = pick([1, 5, 9])
    var truth: Truth = Truth()
    return steps(length, after: &truth) { generator, truth in
      generator.random.below(4) == 0 ? generator.chain(after: truth) : generator.step(rowShare: rowShare)
    }
  }

  private mutating func steps(
    _ count: Int, after truth: inout Truth, drawing draw: (inout Self, Truth) -> TreeStep
  ) -> [TreeStep] {
    var steps: [TreeStep] = []
    while steps.count < count {
      let step: TreeStep = draw(&self, truth)
      if truth.apply(step) { steps.append(step) }
    }
    return steps
  }

  private mutating func step(rowShare: Int) -> TreeStep { random.below(10) < rowShare ? rowStep() : accountStep() }

  private mutating func accountStep() -> TreeStep {
    let user: TreeAccount = TreeAccount(id: random.below(2), name: pick(["b", "c", "d"]))
    let own: Int = random.below(4)
    let seat: Seat = pick(Self.kin + [.root, .sheet, .page(0)])
    switch random.below(16) {
    case 0...3: return .act(seat, .setUser(user, pick(Spelling.allCases)))
    case 4: return .act(seat, .setOwn(own))
    case 5, 6: return .act(seat, .hold)
    case 7: return .act(seat, .shout)
    case 8: return .reset(seat, own: own)
    case 9: return .rootSetsUser(of: pick(Self.kin + [.sheet]), user)
    case 10: return .leftSetsUser(of: pick(Seat.left.descendants), user)
    case 11: return .otherTwin(pick([.user(user), .own(own)]))
    case 12, 13: return .present(pick(Self.optionals), own: own)
    case 14: return .remove(pick(Self.optionals))
    default: return .act(pick(Self.optionals), .dismiss)
    }
  }

  private mutating func rowStep() -> TreeStep {
    let row: Int = random.below(5)
    let other: Int = random.below(5)
    let value: Int = random.below(4)
    let form: Seat = pick(Self.forms)
    switch random.below(24) {
    case 0...2: return .insert(row: row, value: value, at: pick([0, other]))
    case 3: return .append(rows: row == other ? [row] : [row, other])
    case 4: return .delete(row: row, byItself: pick([false, true]))
    case 5: return .deleteAt(offsets: pick([[0], [row, other]]))
    case 6: return .rowChangesID(row, to: other, thenSets: value)
    case 7: return .formChangesID(form, to: other)
    case 8: return .openSheet(row: row)
    case 9, 10: return .push(row: row, isEdit: pick([false, true]))
    case 11...14: return .formSetsValue(form, value, pick(Spelling.allCases))
    case 15: return .rootSetsSheetsValue(value)
    case 16...19: return .setValue(row: row, value, by: pick(RowWriter.allCases))
    case 20, 21: return .act(form, .hold)
    case 22: return .reset(form, own: value)
    default: return pick([.remove(form), .act(form, .dismiss)])
    }
  }

  private mutating func chain(after truth: Truth) -> TreeStep {
    let target: ChainTarget = pick([
      .own(pick([.leftPopup, .right, .rightInner, .rightPopup, .sheet])), .ownOfPopup(pick([.left, .right])),
      .userID(pick([.leftPopup, .rightInner, .sheet])), .remark(row: random.below(5)), .sheetsRemark,
    ])
    var truth: Truth = truth
    let does: [TreeStep] = steps(random.below(4), after: &truth) { generator, _ in generator.directWrite() }
    if random.below(3) == 0 {
      return pick([
        .method(of: pick(Self.kin + [.root, .sheet]), does: does), .rowsMethod(row: random.below(5), does: does),
      ])
    }
    let waitsFor: [TreeStep] = steps(pick([0, 0, 1, 3]), after: &truth) { generator, truth in
      generator.random.below(6) == 0 ? generator.chain(after: truth) : generator.step(rowShare: 5)
    }
    return .chain(target, random.below(4), does: does, waitsFor: waitsFor)
  }

  /// A step that a view could do without an action.
  private mutating func directWrite() -> TreeStep {
    let user: TreeAccount = TreeAccount(id: random.below(2), name: pick(["b", "c", "d"]))
    let (row, value): (Int, Int) = (random.below(5), random.below(4))
    switch random.below(14) {
    case 0...2: return .act(pick(Self.kin + [.root, .sheet, .page(0)]), .setUser(user, .binding))
    case 3: return .act(pick(Self.kin + [.root]), .setOwn(value))
    case 4, 5: return .formSetsValue(pick(Self.forms), value, .binding)
    case 6: return .rootSetsSheetsValue(value)
    case 7: return .append(rows: [row])
    case 8: return .delete(row: row, byItself: false)
    case 9: return pick([.openSheet(row: row), .push(row: row, isEdit: false)])
    case 10: return pick([.present(pick(Self.optionals), own: value), .remove(pick(Self.optionals + [.sheet]))])
    default: return .setValue(row: row, value, by: pick([.parent, .row, .rowsChild]))
    }
  }

  private mutating func pick<Value>(_ values: [Value]) -> Value { values[random.below(values.count)] }
}
