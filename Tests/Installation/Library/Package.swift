// swift-tools-version: 6.0
import PackageDescription

// Somebody else's package. Tests/Installation/library gives it the URL of a tagged clone.
let package = Package(
  name: "Echo",
  dependencies: [.package(url: Context.environment["GARAGECTL_URL"] ?? "", from: "1.0.0")],
  targets: [
    .executableTarget(
      name: "Echo", dependencies: [.product(name: "Mosquitto", package: "garagectl")])
  ]
)
