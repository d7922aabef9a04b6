// swift-tools-version: 6.1
import PackageDescription

// Most of the time of `status` goes into loading. Linking the Swift and C++ run-times into the
// program halves it; libmosquitto and OpenSSL stay shared, so that they get the system's updates.
let quickStart: [String] = [
  "-static-stdlib", "-use-ld=lld", "-L", "\(Context.packageDirectory)/scripts/link",
  "-Xclang-linker", "-static-libgcc", "-Xlinker", "--no-export-dynamic",
]

let package = Package(
  name: "garagectl",
  products: [
    .executable(name: "garagectl", targets: ["garagectl"]),
    .library(name: "Mosquitto", targets: ["Mosquitto"]),
  ],
  targets: [
    // In the order of the table in docs/architecture.md, which gives each one's job.
    .target(name: "TextKit"),
    .target(name: "JSON", dependencies: ["TextKit"]),
    .target(name: "Template", dependencies: ["JSON"]),
    .target(name: "CommandKit", dependencies: ["TextKit"]),
    .target(name: "TerminalKit", dependencies: ["TextKit"]),
    .target(name: "Mail", dependencies: ["TextKit"]),
    .target(name: "Tinkerforge", dependencies: ["TextKit"]),
    .target(name: "ImpAgent", dependencies: ["JSON"]),
    .target(name: "AdafruitIO", dependencies: ["JSON"]),
    .target(name: "GarageCore", dependencies: ["Template"]),
    .target(name: "GarageDevices", dependencies: ["Template"]),
    .target(name: "GarageAlerts", dependencies: ["GarageCore"]),
    .target(
      name: "GarageConfig",
      dependencies: [
        "AdafruitIO", "GarageAlerts", "GarageDevices", "ImpAgent", "Mail", "Tinkerforge",
      ]),
    .target(name: "GarageViews", dependencies: ["GarageAlerts"]),
    .target(name: "GarageDashboard", dependencies: ["GarageViews", "ImpAgent", "TerminalKit"]),
    .systemLibrary(name: "CMosquitto", providers: [.apt(["libmosquitto-dev"])]),
    .systemLibrary(name: "CLinux"),
    .target(name: "Mosquitto", dependencies: ["CMosquitto"]),
    .target(name: "Platform", dependencies: ["CLinux", "TextKit"]),
    .target(name: "GarageSimulator", dependencies: ["JSON", "Mosquitto", "Platform"]),
    .target(
      name: "GarageRuntime",
      dependencies: ["GarageConfig", "GarageViews", "Mosquitto", "Platform"]),
    .executableTarget(
      name: "garagectl",
      dependencies: ["CommandKit", "GarageDashboard", "GarageRuntime", "GarageSimulator"],
      linkerSettings: [.unsafeFlags(quickStart, .when(configuration: .release))]),

    .testTarget(name: "TextKitTests", dependencies: ["TextKit"]),
    .testTarget(name: "JSONTests", dependencies: ["JSON"]),
    .testTarget(name: "TemplateTests", dependencies: ["Template"]),
    .testTarget(name: "CommandKitTests", dependencies: ["CommandKit"]),
    .testTarget(name: "TerminalKitTests", dependencies: ["TerminalKit"]),
    .testTarget(name: "MailTests", dependencies: ["Mail"]),
    .testTarget(name: "TinkerforgeTests", dependencies: ["Tinkerforge"]),
    .testTarget(name: "ImpAgentTests", dependencies: ["ImpAgent"]),
    .testTarget(name: "AdafruitIOTests", dependencies: ["AdafruitIO"]),
    .testTarget(name: "GarageCoreTests", dependencies: ["GarageCore"]),
    .testTarget(name: "GarageDevicesTests", dependencies: ["GarageDevices"]),
    .testTarget(name: "GarageAlertsTests", dependencies: ["GarageAlerts"]),
    .testTarget(name: "GarageConfigTests", dependencies: ["GarageConfig"]),
    .testTarget(name: "GarageViewsTests", dependencies: ["GarageViews"]),
    .testTarget(name: "GarageDashboardTests", dependencies: ["GarageConfig", "GarageDashboard"]),
    .testTarget(name: "PlatformTests", dependencies: ["GarageSimulator", "Platform"]),
    .testTarget(name: "GarageSimulatorTests", dependencies: ["GarageSimulator"]),
    .testTarget(name: "EndToEndTests", dependencies: ["CLinux", "GarageSimulator"]),
  ]
)
