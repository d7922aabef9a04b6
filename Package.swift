// swift-tools-version: 6.1
import PackageDescription

let package = Package(
  name: "garagectl",
  targets: [
    .target(name: "TextKit"),

    .testTarget(name: "TextKitTests", dependencies: ["TextKit"]),
  ]
)
