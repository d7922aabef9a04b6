// swift-tools-version: 6.0
import PackageDescription

// Most of the time of `status` goes into loading. Linking the Swift and C++ run-times into the
// program halves it; libmosquitto and OpenSSL stay shared, so that they get the system's updates.
let quickStart: [String] = [
  "-static-stdlib", "-use-ld=lld", "-L", "\(Context.packageDirectory)/scripts/link",
  "-Xclang-linker", "-static-libgcc", "-Xlinker", "--no-export-dynamic",
]
// Full RELRO, and no run path into the toolchain.
let hardening: [String] = [
  "-Xlinker", "-zrelro", "-Xlinker", "-znow", "-no-toolchain-stdlib-rpath",
]

// Otherwise the program reads the name of each generic type when it first uses it, which is a
// fifth of the time of `status`.
let typesAtHand: [SwiftSetting] = [
  .unsafeFlags(
    ["-Xfrontend", "-disable-concrete-type-metadata-mangled-name-accessors"],
    .when(configuration: .release))
]

/// The target in `Sources/folder`. Those in `Garage` carry that word in their names.
func module(_ folder: String, _ dependencies: [Target.Dependency]) -> Target {
  let parts = folder.split(separator: "/").map(String.init)
  let name = parts[0] == "Garage" ? parts.joined() : parts[1]
  // Other packages may not depend on a target with unsafe flags.
  let settings = name == "Mosquitto" ? [] : typesAtHand
  return .target(
    name: name, dependencies: dependencies, path: "Sources/\(folder)", swiftSettings: settings)
}

let package = Package(
  name: "garagectl",
  products: [
    .executable(name: "garagectl", targets: ["garagectl"]),
    .library(name: "Mosquitto", targets: ["Mosquitto"]),
  ],
  targets: [
    // In the order of the table in docs/development/architecture.md, which gives each one's job.
    module("Support/TextKit", []),
    module("Support/JSON", ["TextKit"]),
    module("Support/Template", ["JSON", "TextKit"]),
    module("Support/CommandKit", ["TextKit"]),
    module("Support/TerminalKit", ["TextKit"]),
    module("Support/Mail", ["TextKit"]),
    module("Support/SystemKit", ["JSON", "TextKit"]),
    .systemLibrary(
      name: "CMosquitto", path: "Sources/System/CMosquitto", providers: [.apt(["libmosquitto-dev"])]
    ),
    .systemLibrary(name: "CLinux", path: "Sources/System/CLinux"),
    module("System/Platform", ["CLinux", "SystemKit", "TextKit"]),
    .systemLibrary(
      name: "CSQLite", path: "Sources/System/CSQLite", providers: [.apt(["libsqlite3-dev"])]),
    module("System/SQLite", ["CSQLite"]),
    module("Protocols/Mosquitto", ["CMosquitto"]),
    module("Protocols/Tinkerforge", ["TextKit"]),
    module("Protocols/ESPHome", ["SystemKit"]),
    module("Protocols/ImpAgent", ["JSON", "TextKit"]),
    module("Protocols/AdafruitIO", ["JSON", "TextKit"]),
    module("Garage/Core", ["JSON", "Template", "TextKit"]),
    module("Garage/Lease", ["GarageCore", "JSON", "SystemKit", "TextKit"]),
    module("Garage/Hub", ["GarageCore", "JSON", "SystemKit", "TextKit"]),
    module("Garage/Devices", ["GarageCore", "JSON", "Template", "TextKit"]),
    module("Garage/Alerts", ["GarageCore", "JSON", "TextKit"]),
    module("Garage/Rules", ["GarageCore", "JSON", "TextKit"]),
    module("Garage/Keys", ["GarageCore", "JSON", "SystemKit", "Template", "TextKit"]),
    module(
      "Garage/Links",
      [
        "ESPHome", "GarageCore", "GarageDevices", "GarageKeys", "ImpAgent", "JSON", "SystemKit",
        "TextKit", "Tinkerforge",
      ]),
    module(
      "Garage/Notifiers",
      ["GarageAlerts", "GarageCore", "GarageKeys", "JSON", "Mail", "SystemKit", "TextKit"]),
    module(
      "Garage/Config",
      [
        "AdafruitIO", "GarageAlerts", "GarageCore", "GarageDevices", "GarageHub", "GarageKeys",
        "GarageLinks", "GarageNotifiers", "GarageRules", "ImpAgent", "JSON", "Template", "TextKit",
      ]),
    module("Garage/Views", ["GarageAlerts", "GarageCore", "GarageNotifiers", "JSON", "TextKit"]),
    module("Garage/History", ["GarageCore", "JSON", "SystemKit", "TerminalKit", "TextKit"]),
    module(
      "Garage/HistoryStore",
      ["GarageCore", "GarageHistory", "JSON", "Platform", "SQLite", "SystemKit", "TextKit"]),
    module(
      "Garage/Dashboard",
      ["GarageCore", "GarageHistory", "GarageViews", "ImpAgent", "JSON", "TerminalKit", "TextKit"]),
    module(
      "Garage/Runtime",
      [
        "GarageAlerts", "GarageConfig", "GarageCore", "GarageHistory", "GarageHub", "GarageKeys",
        "GarageLease", "GarageLinks", "GarageNotifiers", "GarageRules", "ImpAgent", "JSON", "Mail",
        "SystemKit", "TextKit",
      ]),
    module(
      "Garage/MQTT",
      [
        "AdafruitIO", "GarageConfig", "GarageCore", "GarageKeys", "GarageLinks", "GarageRuntime",
        "Mosquitto", "Platform", "SystemKit", "TextKit",
      ]),
    module(
      "Garage/Setup",
      [
        "GarageAlerts", "GarageConfig", "GarageCore", "GarageDevices", "GarageHub", "GarageKeys",
        "GarageLease", "GarageLinks", "GarageMQTT", "GarageRuntime", "GarageViews", "JSON",
        "Platform", "SystemKit", "TextKit",
      ]),
    module("Garage/Simulator", ["JSON", "Mosquitto", "Platform", "SystemKit", "TextKit"]),
    .executableTarget(
      name: "garagectl",
      dependencies: [
        "AdafruitIO", "CommandKit", "GarageAlerts", "GarageConfig", "GarageCore", "GarageDashboard",
        "GarageDevices", "GarageHistory", "GarageHistoryStore", "GarageHub", "GarageKeys",
        "GarageLease", "GarageLinks", "GarageMQTT", "GarageNotifiers", "GarageRules",
        "GarageRuntime", "GarageSetup", "GarageSimulator", "GarageViews", "ImpAgent", "JSON",
        "Mosquitto", "Platform", "SQLite", "SystemKit", "TerminalKit", "TextKit",
      ],
      swiftSettings: typesAtHand,
      linkerSettings: [.unsafeFlags(quickStart + hardening, .when(configuration: .release))]),

    .target(
      name: "SimulatedWorld",
      dependencies: [
        "GarageConfig", "GarageCore", "GarageHistory", "GarageKeys", "GarageLease", "GarageLinks",
        "GarageRuntime", "SystemKit", "TextKit",
      ],
      path: "Tests/World"),
    .target(name: "SimulationJudge", path: "Tests/Judge"),
    .target(
      name: "Simulation",
      dependencies: [
        "GarageConfig", "GarageCore", "GarageRuntime", "JSON", "SimulatedWorld", "SimulationJudge",
        "SystemKit", "TextKit",
      ],
      path: "Tests/Simulation"),
    .executableTarget(
      name: "simulate-households",
      dependencies: [
        "GarageCore", "JSON", "Platform", "SimulatedWorld", "Simulation", "SimulationJudge",
        "SystemKit",
      ],
      path: "campaigns/simulation"),
    .testTarget(name: "TestKit"),
    .testTarget(
      name: "GarageRuntimeTests",
      dependencies: ["GarageSimulator", "Platform", "SimulatedWorld", "TestKit"]),
    .testTarget(
      name: "SimulationTests", dependencies: ["GarageDevices", "Simulation", "SimulationJudge"]),
    .testTarget(name: "TextKitTests", dependencies: ["TextKit"]),
    .testTarget(name: "JSONTests", dependencies: ["JSON", "TestKit"]),
    .testTarget(name: "TemplateTests", dependencies: ["Template", "TestKit"]),
    .testTarget(name: "CommandKitTests", dependencies: ["CommandKit", "TestKit"]),
    .testTarget(name: "TerminalKitTests", dependencies: ["TerminalKit"]),
    .testTarget(name: "MailTests", dependencies: ["Mail"]),
    .testTarget(name: "TinkerforgeTests", dependencies: ["Tinkerforge"]),
    .testTarget(name: "ESPHomeTests", dependencies: ["ESPHome", "Mosquitto", "Platform"]),
    .testTarget(name: "ImpAgentTests", dependencies: ["ImpAgent", "TestKit"]),
    .testTarget(name: "AdafruitIOTests", dependencies: ["AdafruitIO"]),
    .testTarget(
      name: "GarageCoreTests", dependencies: ["GarageCore", "SimulatedWorld", "TestKit"]),
    .testTarget(name: "GarageDevicesTests", dependencies: ["GarageDevices", "TestKit"]),
    .testTarget(name: "GarageAlertsTests", dependencies: ["GarageAlerts"]),
    .testTarget(
      name: "GarageConfigTests", dependencies: ["GarageConfig", "SimulatedWorld", "TestKit"]),
    .testTarget(name: "GarageViewsTests", dependencies: ["GarageViews"]),
    .testTarget(name: "GarageHistoryTests", dependencies: ["GarageHistoryStore", "TestKit"]),
    .testTarget(
      name: "GarageDashboardTests", dependencies: ["GarageConfig", "GarageDashboard", "TestKit"]),
    .testTarget(name: "PlatformTests", dependencies: ["GarageSimulator", "Platform", "TestKit"]),
    .testTarget(name: "GarageSimulatorTests", dependencies: ["GarageSimulator"]),
    .testTarget(
      name: "EndToEndTests", dependencies: ["CLinux", "GarageMQTT", "GarageSimulator", "Template"]),
  ]
)
