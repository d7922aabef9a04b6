import JSON
import SystemKit
import TextKit

/// A file of JSON. A newer one is left alone, and a damaged one is set aside.
struct StoredFile {
  private static let version = 1

  let path: String
  /// The member that a file which is whole has. Nil for a flat one, which has nothing but its
  /// entries at the top, and so no version.
  let content: String?
  let files: any FileSystem
  let diagnostics: Diagnostics

  /// An empty object if there is nothing yet. Nil if a newer release wrote it.
  func read(holdsLock: Bool = false) throws(SystemError) -> JSONValue? {
    let bytes: [UInt8]
    do { bytes = try files.read(path, limit: 256 << 20) } catch {
      guard error.isMissingFile else { throw error }
      return .object([])
    }
    if let json = try? JSONValue(parsing: bytes), json.members != nil {
      guard json["version"]?.int ?? 1 <= Self.version else {
        diagnostics.warnOnce(leftAlone)
        return nil
      }
      if content.map({ json[$0]?.members != nil }) ?? true { return json }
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
    try save(json, durably: durably)
  }

  /// For a file that has one writer, who has read it before.
  func replace(with json: JSONValue) throws(SystemError) {
    if !diagnostics.hasWarned(leftAlone) { try save(json, durably: false) }
  }

  private var leftAlone: String { "\(path.escaped) is from a newer garagectl, and is left alone" }

  private func save(_ json: JSONValue, durably: Bool) throws(SystemError) {
    let rest = (json.members ?? []).filter { $0.key != "version" }
    let whole = JSONValue.object([JSONMember("version", JSONValue(Self.version))] + rest)
    // Taking the lock makes the folder.
    if files.info(Path.lock(for: path)) == nil { try files.lock(for: path, timeout: 1).cancel() }
    try files.save(content == nil ? json : whole, to: path, durably: durably)
  }
}
