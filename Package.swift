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
    .systemLibrary(name: "CMosquitto", providers: [.apt(["libmosquitto-dev"])]),
    .systemLibrary(name: "CLinux"),
    .target(name: "Mosquitto", dependencies: ["CMosquitto"]),
    .target(name: "TextKit"),
    .target(name: "JSON", dependencies: ["TextKit"]),
    .target(name: "Template", dependencies: ["JSON", "TextKit"]),
    .target(name: "CommandKit", dependencies: ["TextKit"]),
    .target(name: "TerminalKit", dependencies: ["TextKit"]),
    .target(name: "Platform", dependencies: ["CLinux", "TextKit"]),
    .target(name: "Tinkerforge", dependencies: ["TextKit"]),
    .target(name: "ImpAgent", dependencies: ["JSON", "TextKit"]),
    .target(name: "GarageCore", dependencies: ["JSON", "Template", "TextKit"]),
    .target(name: "GarageDevices", dependencies: ["JSON", "Template", "TextKit"]),
    .target(name: "GarageAlerts", dependencies: ["GarageCore", "JSON", "TextKit"]),
    .target(
      name: "GarageGuard",
      dependencies: ["GarageAlerts", "GarageCore", "JSON", "Mail", "Platform", "TextKit"]),
    .target(name: "GarageMonitoring", dependencies: ["GarageCore", "TextKit"]),
    .target(name: "Mail", dependencies: ["Platform", "TextKit"]),
    .target(name: "AdafruitIO", dependencies: ["JSON", "TextKit"]),
    .target(name: "GarageSimulator", dependencies: ["JSON", "Mosquitto", "Platform", "TextKit"]),
    .target(
      name: "GarageConfig",
      dependencies: [
        "AdafruitIO", "GarageAlerts", "GarageCore", "GarageDevices", "ImpAgent", "JSON", "Mail",
        "Template",
        "TextKit", "Tinkerforge",
      ]),
    .target(name: "GarageViews", dependencies: ["GarageAlerts", "GarageCore", "JSON", "TextKit"]),
    .target(
      name: "GarageRuntime",
      dependencies: [
        "AdafruitIO", "GarageAlerts", "GarageConfig", "GarageCore", "GarageGuard", "GarageViews",
        "ImpAgent",
        "JSON", "Mosquitto", "Platform", "TextKit", "Tinkerforge",
      ]),
    .target(name: "GarageDashboard", dependencies: ["GarageViews", "ImpAgent", "TerminalKit"]),
    .executableTarget(
      name: "garagectl",
      dependencies: [
        "CommandKit", "GarageDashboard", "GarageMonitoring", "GarageRuntime", "GarageSimulator",
      ],
      linkerSettings: [.unsafeFlags(quickStart, .when(configuration: .release))]),

    .testTarget(
      name: "EndToEndTests", dependencies: ["CLinux", "GarageSimulator", "JSON", "Platform"]),
    .testTarget(name: "TextKitTests", dependencies: ["TextKit"]),
    .testTarget(name: "GarageCoreTests", dependencies: ["GarageCore"]),
    .testTarget(name: "GarageConfigTests", dependencies: ["GarageConfig"]),
    .testTarget(name: "GarageViewsTests", dependencies: ["GarageViews"]),
    .testTarget(name: "JSONTests", dependencies: ["JSON"]),
    .testTarget(name: "CommandKitTests", dependencies: ["CommandKit"]),
    .testTarget(name: "GarageAlertsTests", dependencies: ["GarageAlerts", "GarageCore"]),
    .testTarget(name: "GarageMonitoringTests", dependencies: ["GarageCore", "GarageMonitoring"]),
    .testTarget(name: "TerminalKitTests", dependencies: ["TerminalKit"]),
    .testTarget(name: "GarageDashboardTests", dependencies: ["GarageConfig", "GarageDashboard"]),
    .testTarget(name: "MailTests", dependencies: ["Mail"]),
    .testTarget(name: "AdafruitIOTests", dependencies: ["AdafruitIO"]),
    .testTarget(name: "GarageDevicesTests", dependencies: ["GarageDevices"]),
    .testTarget(name: "GarageSimulatorTests", dependencies: ["GarageSimulator"]),
    .testTarget(name: "TinkerforgeTests", dependencies: ["Tinkerforge"]),
    .testTarget(name: "ImpAgentTests", dependencies: ["ImpAgent"]),
    .testTarget(name: "NetworkTests", dependencies: ["GarageSimulator", "Platform"]),
    .testTarget(name: "TemplateTests", dependencies: ["Template"]),
  ]
)
