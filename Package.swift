// swift-tools-version: 6.2
import PackageDescription

let package: Package = Package(
  name: "Cue",
  platforms: [.iOS(.v18), .macOS(.v15), .tvOS(.v18), .watchOS(.v11), .visionOS(.v2)],
  products: [
    .library(name: "Cue", targets: ["Cue"]),
    .library(name: "CueTesting", targets: ["CueTesting"]),
  ],
  targets: [
    // A target named Observation would hide the toolchain's module, and one named Store its own type: hence the paths.
    .target(name: "CueObservation", path: "Sources/Observation"),
    .target(name: "CueHooks", dependencies: ["CueObservation"], path: "Sources/Hooks"),
    .target(name: "CueInteractors", dependencies: ["CueObservation", "CueHooks"], path: "Sources/Interactors"),
    .target(name: "CueStore", dependencies: ["CueObservation", "CueHooks", "CueInteractors"], path: "Sources/Store"),
    .target(name: "Cue", dependencies: ["CueObservation", "CueHooks", "CueInteractors", "CueStore"]),
    .target(name: "CueTesting", dependencies: ["Cue"], path: "Sources/Testing"),
    .executableTarget(name: "Benchmarks", dependencies: ["Cue", "CueTesting"], path: "Benchmarks"),
    .testTarget(name: "CueTests", dependencies: ["Cue", "CueTesting"], path: "Tests/Cue"),
  ]
)
