import JSON
import SystemKit
import TextKit

/// A file of JSON with a version. An older one is migrated, a newer one is left alone, and a
/// damaged one is set aside.
struct StoredFile {
  typealias Migration = (JSONValue) -> JSONValue

  let path: String
  /// The member that a file which is whole has.
  let content: String
  /// The first takes version 1 to version 2.
  var migrations: [Migration] = []
  let files: any FileSystem
  let diagnostics: Diagnostics

  private var version: Int { migrations.count + 1 }

  /// An empty object if there is nothing yet. Nil if a newer release wrote it.
  func read(holdsLock: Bool = false) throws(SystemError) -> JSONValue? {
    let bytes: [UInt8]
    do { bytes = try files.read(path, limit: 256 << 20) } catch {
      guard error.isMissingFile else { throw error }
      return .object([])
    }
    if let json = try? JSONValue(parsing: bytes), json.members != nil {
      let found = max(1, json["version"]?.int ?? 1)
      guard found <= version else {
        diagnostics.warnOnce("\(path.escaped) is from a newer garagectl, and is left alone")
        return nil
      }
      let current = migrations.dropFirst(found - 1).reduce(json) { $1($0) }
      if current[content]?.members != nil { return current }
    }
    // Somebody else may have mended it since we looked.
    guard holdsLock else {
      let lock = try files.lock(for: path, timeout: 1)
      defer { lock.cancel() }
      return try read(holdsLock: true)
    }
    try files.move(path, to: path + ".damaged")
    diagnostics.warn(
      "\(path.escaped) was damaged, and is set aside as \(Path.name(of: path)).damaged")
    return .object([])
  }

  /// Reads, edits and saves it under its lock.
  func update(durably: Bool = false, _ edit: (inout JSONValue) -> Void) throws(SystemError) {
    let lock = try files.lock(for: path, timeout: 1)
    defer { lock.cancel() }
    guard var json = try read(holdsLock: true) else { return }
    edit(&json)
    try replace(with: json, durably: durably)
  }

  /// For a file that has one writer.
  func replace(with json: JSONValue, durably: Bool = false) throws(SystemError) {
    let rest = (json.members ?? []).filter { $0.key != "version" }
    let whole = JSONValue.object([JSONMember("version", JSONValue(version))] + rest)
    // Taking the lock makes the folder.
    if files.info(Path.lock(for: path)) == nil { try files.lock(for: path, timeout: 1).cancel() }
    try files.save(whole, to: path, durably: durably)
  }
}
