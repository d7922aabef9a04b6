import GarageCore
import JSON
import Platform
import SystemKit
import TextKit

/// A backup's files in a private folder, on their way into or out of a tar file.
struct Archive {
  static let version = 1
  /// It comes first, so a backup starts with this name.
  static let manifest = "garagectl-backup.json"
  static let config = "config.json"
  static let apps = "apps.json"
  static let history = "state/history.sqlite"
  static let largest = 1 << 30
  private static let sums = "SHA256SUMS"

  let folder: String
  private let loop: EventLoop

  /// The folder holds secrets, and is removed however `work` ends.
  static func with<Value>(on loop: EventLoop, _ work: (Archive) throws -> Value) throws -> Value {
    let scratch = try ScratchFolder(prefix: "garagectl-")
    let signals = loop.on(Signal.ending) { _ in
      scratch.remove()
      ThisProcess.exit(ExitCode.no.rawValue)
    }
    defer {
      scratch.remove()
      signals.cancel()
    }
    return try work(Archive(folder: scratch.path, loop: loop))
  }

  static func isBackup(_ path: String) -> Bool { File.start(of: path).starts(with: manifest.utf8) }

  /// The plain files under a folder, by their paths from it. Those that start with a dot are locks
  /// and drafts, which like sockets mean nothing to another process.
  static func files(under folder: String, depth: Int = 8) -> [String] {
    File.names(in: Path.followingLinks(folder)).filter { !$0.hasPrefix(".") }.sorted()
      .flatMap { name -> [String] in
        let kind = File.info("\(folder)/\(name)")?.kind
        guard kind == .folder, depth > 0 else { return kind == .regular ? [name] : [] }
        return files(under: "\(folder)/\(name)", depth: depth - 1).map { "\(name)/\($0)" }
      }
  }

  var names: [String] { Self.files(under: folder) }

  func path(of name: String) -> String { "\(folder)/\(name)" }

  func read(_ name: String) throws(SystemError) -> [UInt8] {
    try File.read(path(of: name), limit: Self.largest)
  }

  func add(_ name: String, _ bytes: [UInt8]) throws(SystemError) {
    try File.makeFolder(Path.folder(of: path(of: name)))
    try File.replace(path(of: name), with: bytes, durably: false)
  }

  func pack(_ manifest: JSONValue) throws -> [UInt8] {
    try add(Self.manifest, Array((manifest.pretty + "\n").utf8))
    try add(Self.sums, try checksums())
    let rest = File.names(in: folder).filter { $0 != Self.manifest }.sorted()
    return try tar(["-cf", "-", "-C", folder, Self.manifest] + rest)
  }

  /// That of another backup, unchecked.
  func manifest(of file: String) -> JSONValue? {
    try? JSONValue(parsing: tar(["-xOf", file, Self.manifest]))
  }

  /// Returns the manifest, once all is known to be whole.
  func unpack(_ file: String) throws -> JSONValue {
    func lines(_ flags: String) throws -> [Substring] {
      String(decoding: try tar([flags, file]), as: UTF8.self).split(separator: "\n")
    }
    let isOutside = { (name: Substring) in
      name.hasPrefix("/") || name.split(separator: "/").contains("..")
    }
    if let name = try lines("-tf").first(where: isOutside) {
      throw Failure(.usage, "it has the path \(String(name).quoted), which is outside its folders")
    }
    guard try lines("-tvf").allSatisfy({ $0.hasPrefix("-") || $0.hasPrefix("d") }) else {
      throw Failure(.usage, "it has a link or a special file, which no backup has")
    }
    _ = try tar(["-xof", file, "-C", folder])
    guard let manifest = try? JSONValue(parsing: read(Self.manifest)),
      let version = manifest["version"]?.int
    else { throw Failure(.usage, "it is damaged, or was not made by `garagectl backup`") }
    let numbers = { (release: String) in release.split(separator: ".").compactMap { Int($0) } }
    let release = numbers(manifest["release"]?.string ?? "")
    guard version <= Self.version,
      !numbers(CommandTable.version).lexicographicallyPrecedes(release)
    else { throw Failure(.usage, "it is from a newer garagectl; upgrade this one") }
    guard try checksums() == (try? read(Self.sums)) else {
      throw Failure(.usage, "it is damaged, as its files do not match their checksums")
    }
    return manifest
  }

  /// As `sha256sum` prints them.
  private func checksums() throws -> [UInt8] {
    try names.filter { $0 != Self.sums }.flatMap { name in
      guard let sum = loop.system.crypto.ciphers.sha256(try read(name)) else {
        throw Failure(.usage, "OpenSSL gives no SHA-256")
      }
      return (sum.map { $0.padded(to: 2, radix: 16) }.joined() + "  \(name)\n").utf8
    }
  }

  private func tar(_ arguments: [String]) throws(Failure) -> [UInt8] {
    var launch = Launch(["tar"] + arguments, timeout: nil)
    launch.outputLimit = Self.largest
    launch.variables = ["TAR_OPTIONS": ""]
    let result = loop.wait { loop.system.processes.run(launch, done: $0) }
    guard let failure = result.failure else { return result.output }
    // Its last line only says that there were errors.
    let cause = String(decoding: result.errors.prefix { $0 != 10 }, as: UTF8.self)
    throw Failure(.usage, cause.isEmpty ? "tar \(failure)" : cause.clipped(to: 200).escaped)
  }
}
