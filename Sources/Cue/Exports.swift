@_exported import CueHooks
@_exported import CueInteractors
@_exported import CueObservation
@_exported import CueStore
