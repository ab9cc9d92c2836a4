@_exported import CueEngine
@_exported import CueHooks
@_exported import CueInteractors
@_exported import CueObservation
@_exported import CueStore
