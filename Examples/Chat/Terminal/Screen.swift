import Cue
import ExampleSupport
import Foundation

/// Prints lines and, in a terminal, keeps the line that is being typed below them.
@MainActor
final class Screen {
  let isInteractive: Bool = isatty(STDIN_FILENO) == 1 && isatty(STDOUT_FILENO) == 1
  var prompt: String = "> " {
    didSet { drawInput() }
  }
  var input: String = "" {
    didSet { drawInput() }
  }
  private var original: termios?

  /// Has the terminal hand over each key, without echo.
  func takeOver() {
    var settings: termios = termios()
    guard isInteractive, tcgetattr(STDIN_FILENO, &settings) == 0 else { return }
    original = settings
    settings.c_lflag &= ~tcflag_t(ICANON | ECHO | ISIG)
    tcsetattr(STDIN_FILENO, TCSANOW, &settings)
    drawInput()
  }

  func handBack() {
    clearInput()
    if var settings = original.take() { tcsetattr(STDIN_FILENO, TCSANOW, &settings) }
  }

  func say(_ line: String) {
    aboveInput { Console.say(line) }
  }

  func aboveInput(_ write: () -> Void) {
    clearInput()
    write()
    drawInput()
  }

  private func clearInput() {
    if original != nil { Console.write("\r\u{1B}[K") }
  }

  /// Shows only as much of the end as fits one row, as a row that wraps could not be cleared.
  private func drawInput() {
    guard original != nil else { return }
    var size: winsize = winsize()
    var room: Int = ioctl(STDOUT_FILENO, UInt(TIOCGWINSZ), &size) == 0 && size.ws_col > 0 ? Int(size.ws_col) : 80
    let visible: [Character] = (prompt + input.suffix(room)).safeForTerminal.reversed().prefix { character in
      // A character outside ASCII takes two columns at most.
      room -= character.isASCII ? 1 : 2
      return room > 0
    }
    Console.write("\r\u{1B}[K" + String(visible.reversed()))
  }
}
