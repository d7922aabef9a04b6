import GarageConfig
import GarageCore
import GarageKeys
import GarageRuntime
import JSON
import Platform
import SystemKit
import TextKit

extension ConfigFile {
  private static let blank = "{\n  \"version\": \(Config.version)\n}\n"

  /// Changes the config under its lock, checks the result whole, and saves it in one step. A file
  /// that is not there yet is made. `change` may throw a `Failure`; it must not wait for the user,
  /// since other edits wait for it.
  @discardableResult
  package func edit(_ change: (inout JSONDocument) throws -> Void) throws(Failure) -> Config {
    let target = Path.followingLinks(path)
    if let info = File.info(target), info.kind != .regular || info.permissions & 0o200 == 0 {
      throw cannotSave(info.kind == .regular ? "it is read-only" : "it is not a plain file")
    }
    // A mistake then leaves no folder or lock behind.
    if !exists { _ = try preview(change) }
    let lock: Cancellable
    do {
      lock = try files.lock(for: target, timeout: 20)
    } catch {
      throw cannotSave(error.wouldBlock ? "a stopped garagectl holds its lock" : "\(error)")
    }
    defer { lock.cancel() }
    let (document, config) = try preview(change)
    if (try? File.read(target, limit: JSONDocument.maximumSize)) != document.bytes {
      do { try File.replace(target, with: document.bytes) } catch { throw cannotSave("\(error)") }
    }
    return config
  }

  /// What `edit` would save.
  package func preview(_ change: (inout JSONDocument) throws -> Void) throws(Failure) -> (
    document: JSONDocument, config: Config
  ) {
    let original = try documentOrBlank()
    var document = original
    do {
      try change(&document)
      try document.settleMentions(since: original.root)
      let config = try Config(document.root)
      for device in config.devices where device.name.hasPrefix("-") {
        let items = ListItem.all(in: original.root)
        if items.contains(where: { $0.section.kind != nil && $0.name == device.name }) { continue }
        throw Failure(
          .usage,
          "not saved: \(device.name.quoted) would read as a flag; start the name without a dash")
      }
      guard !config.alertEntries.isEmpty || config.doors.count > 1 || !config.faults.isEmpty else {
        return (document, config)
      }
      let old = try? Config(original.root)
      // One that was there before must not keep the user from other edits.
      var known = (old ?? config).faults.map(\.message)
      for fault in config.faults {
        guard let place = known.firstIndex(of: fault.message) else { throw fault }
        known.remove(at: place)
      }
      guard let old else { return (document, config) }
      try config.checkRelays(since: old)
      let unnamed = document.bytes
      try document.keepAlertNames(of: old, in: original.root, now: config)
      return (document, document.bytes == unnamed ? config : try Config(document.root))
    } catch let failure as Failure {
      throw failure
    } catch {
      // A fault that was there before is shown where it stands.
      do throws(ConfigProblem) { _ = try Config(original.root) } catch let old {
        if old == error as? ConfigProblem || error is JSONError {
          throw Failure(.usage, old.text(in: path, original))
        }
      }
      let reason = (error as? ConfigProblem)?.text(naming: document.root)
      throw Failure(.usage, "not saved: \(reason ?? "\(path.escaped), \(error)")")
    }
  }

  /// Whether there is nothing to lose: no file, or an empty one as `mktemp` leaves it.
  package var isBlank: Bool { File.info(path).map { $0.kind == .regular && $0.size == 0 } ?? true }

  package func documentOrBlank() throws(Failure) -> JSONDocument {
    guard isBlank, let blank = try? JSONDocument(bytes: Array(Self.blank.utf8)) else {
      return try document()
    }
    return blank
  }

  private func cannotSave(_ reason: String) -> Failure {
    Failure(.usage, "cannot save the config \(path.escaped): \(reason)")
  }
}

extension ConfigProblem {
  /// The text with an item's name in place of its position, which the user never typed.
  fileprivate func text(naming root: JSONValue) -> String {
    guard let item = ListItem.all(in: root).first(where: { path.starts(with: $0.path) }) else {
      return text
    }
    let inner = Array(path.dropFirst(item.path.count))
    let subject =
      item.value["name"] == nil ? item.name : "\(item.section.singular) \(item.name.quoted)"
    return subject + (inner.isEmpty ? " \(message)" : ": \(ConfigProblem(inner, message).text)")
  }
}
