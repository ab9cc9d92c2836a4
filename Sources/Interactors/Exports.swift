// The engine's public types, such as ActionOutcome, are part of what a feature's author writes against.
@_exported import CueEngine
