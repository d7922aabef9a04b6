import SystemKit
import TextKit

/// One computer: what its processes share.
package final class Machine {
  struct File {
    let inode: UInt64
    var bytes: [UInt8]
    var modified: Seconds
  }

  /// A program that processes can run. It calls the closure when it ends, and returns what a kill
  /// does to it.
  package typealias Program = (Launch, @escaping (ProgramResult) -> Void) -> Cancellable

  /// What signals do to a running program. Without `terminate`, SIGTERM kills it.
  package struct Child {
    let terminate: (() -> Void)?
    let kill: () -> Void

    package init(terminate: (() -> Void)?, kill: @escaping () -> Void) {
      self.terminate = terminate
      self.kill = kill
    }
  }

  package let name: String
  package let world: World
  /// By the first word of their command lines.
  package var programs: [String: Program] = [:]
  /// Those that handle SIGTERM.
  package var gracefulPrograms: [String: (Launch, @escaping (ProgramResult) -> Void) -> Child] = [:]
  /// From the SIGTERM at a program's time limit to its SIGKILL.
  package var killDelay: Seconds = 2
  package var flaw: LeaseFlaw?
  /// For how long a process loses the processor as it is about to take a lock, or to write without
  /// one. With nil it goes on.
  package var preemption: () -> Seconds? = { nil }
  /// The Unix time at the world's start, as this machine has it.
  package var wallOffset: Seconds = 1_800_000_000
  /// How far local time is ahead of UTC at a Unix time.
  package var zone: (Seconds) -> Int = { _ in 0 }
  /// The world's time at which it booted.
  package private(set) var bootTime: Seconds = -1000
  private(set) var bootID = "boot-1"
  var files: [String: File] = [:]
  /// The holder of each lock, by its file's inode.
  var locks: [UInt64: SimulatedProcess] = [:]
  var listeners: [String: (owner: SimulatedProcess, accepted: (any Stream) -> Void)] = [:]
  private var lastNumber: Int32 = 1

  package init(_ name: String = "home", in world: World) {
    self.name = name
    self.world = world
  }

  package var processes: [SimulatedProcess] { world.processes.filter { $0.machine === self } }

  package var paths: [String] { Array(files.keys) }

  /// A file's text. Nil removes it.
  package subscript(path: String) -> String? {
    get { files[path].map { String(decoding: $0.bytes, as: UTF8.self) } }
    set { files[path] = newValue.map { newFile(Array($0.utf8)) } }
  }

  package func reboot() {
    for process in processes { process.kill() }
    (bootTime, bootID) = (world.now, "boot-\(nextNumber())")
  }

  /// Nil if there is no such program.
  func start(_ launch: Launch, done: @escaping (ProgramResult) -> Void) -> Child? {
    let name = launch.arguments.first ?? ""
    if let program = gracefulPrograms[name] { return program(launch, done) }
    return programs[name].map { Child(terminate: nil, kill: $0(launch, done).cancel) }
  }

  func newFile(_ bytes: [UInt8]) -> File {
    File(inode: UInt64(nextNumber()), bytes: bytes, modified: wallOffset + world.now)
  }

  /// For inodes and process ids.
  func nextNumber() -> Int32 {
    lastNumber += 1
    return lastNumber
  }
}
