/// Turns a terminal's bytes into keys. Escape sequences, such as the arrows', are swallowed.
struct KeyDecoder {
  enum Key: Equatable {
    case text(String)
    case enter, backspace, tab, clearLine, interrupt, endOfInput
  }

  private enum Escape {
    case begun, parameters
  }

  private var escape: Escape?
  private var partial: [UInt8] = []

  mutating func decode(_ byte: UInt8) -> Key? {
    switch exchange(&escape, with: nil) {
    case .begun where byte == UInt8(ascii: "[") || byte == UInt8(ascii: "O"),
      .parameters where (0x20..<0x40).contains(byte):
      escape = .parameters
      return nil
    case .parameters where byte >= 0x40: return nil
    default: break
    }
    if byte & 0xC0 != 0x80 || partial.count == 4 { partial = [] }
    switch byte {
    case 3: return .interrupt
    case 4: return .endOfInput
    case 8, 127: return .backspace
    case 9: return .tab
    case 10, 13: return .enter
    case 21: return .clearLine
    case 27: escape = .begun
    case 32...:
      partial.append(byte)
      guard let text = String(validating: partial, as: UTF8.self) else { return nil }
      partial = []
      return .text(text)
    default: break
    }
    return nil
  }
}
