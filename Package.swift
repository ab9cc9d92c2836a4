// swift-tools-version: 6.2
import PackageDescription

func example(_ name: String, _ dependencies: Target.Dependency...) -> Target {
  .executableTarget(name: name, dependencies: ["Cue", "ExampleSupport"] + dependencies, path: "Examples/\(name)")
}

let package: Package = Package(
  name: "Cue",
  platforms: [.iOS(.v18), .macOS(.v15), .tvOS(.v18), .watchOS(.v11), .visionOS(.v2)],
  products: [
    // The API check sees only the targets that a product names.
    .library(name: "Cue", targets: ["Cue", "CueObservation", "CueHooks", "CueInteractors", "CueStore"]),
    .library(name: "CueTesting", targets: ["CueTesting"]),
    .library(name: "CueUI", targets: ["CueUI"]),
    .library(name: "CueCommands", targets: ["CueCommands"]),
    .library(name: "CuePersistence", targets: ["CuePersistence"]),
  ],
  targets: [
    // A target named Observation would hide the toolchain's module, and one named Store its own type: hence the paths.
    .target(name: "CueSupport", path: "Sources/Support"),
    .target(name: "CueObservation", dependencies: ["CueSupport"], path: "Sources/Observation"),
    .target(name: "CueHooks", dependencies: ["CueObservation"], path: "Sources/Hooks"),
    .target(name: "CueInteractors", dependencies: ["CueObservation", "CueHooks"], path: "Sources/Interactors"),
    .target(name: "CueStore", dependencies: ["CueObservation", "CueHooks", "CueInteractors"], path: "Sources/Store"),
    .target(name: "Cue", dependencies: ["CueObservation", "CueHooks", "CueInteractors", "CueStore"]),
    .target(name: "CueTesting", dependencies: ["Cue"], path: "Sources/Testing"),
    .target(name: "CueUI", dependencies: ["Cue"], path: "Sources/UI"),
    .target(name: "CueCommands", dependencies: ["Cue"], path: "Sources/Commands"),
    .target(name: "CuePersistence", dependencies: ["Cue"], path: "Sources/Persistence"),
    .executableTarget(name: "Benchmarks", dependencies: ["Cue", "CueTesting", "CuePersistence"], path: "Benchmarks"),
    .target(name: "ExampleSupport", path: "Examples/Support"),
    example("Chat", "CuePersistence", "CueUI"),
    example("Weather", "CuePersistence"),
    example("Jokes"),
    example("Shop"),
    example("Notes", "CueCommands"),
    .testTarget(
      name: "CueTests", dependencies: ["Cue", "CueTesting", "CueCommands", "CuePersistence", "ExampleSupport"],
      path: "Tests/Cue",
      exclude: ["Persistence/Fixtures"]),
    .testTarget(
      name: "ExampleTests", dependencies: ["CueTesting", "Chat", "Weather", "Jokes", "Shop", "Notes"],
      path: "Tests/Examples"),
  ]
)
