import CueSupport

/// One case of an enum, known by its constructor and recognised by reflection.
package struct CasePath<Enum, Payload> {
  let embed: (Payload) -> Enum

  package init(_ embed: @escaping (Payload) -> Enum) {
    self.embed = embed
  }

  package func name(with payload: Payload) -> String? {
    let value: Enum = embed(payload)
    return Mirror(reflecting: value).children.first?.label ?? "\(value)"
  }

  package func extract(_ value: Enum) -> Payload? {
    if MemoryLayout<Payload>.size == 0 {
      // Reflection shows no payload of size zero, and there is only one such value.
      let payload: Payload = unsafeBitCast((), to: Payload.self)
      return Likeness(embed(payload), value) == .identical ? payload : nil
    }
    guard let (label, content) = Mirror(reflecting: value).children.first else { return nil }
    // A labelled payload is reflected as a tuple of one.
    guard let payload = content as? Payload ?? Mirror(reflecting: content).children.first?.value as? Payload else {
      return nil
    }
    return name(with: payload) == label ? payload : nil
  }
}
