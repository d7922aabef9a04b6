import GarageCore
import JSON
import SystemKit
import TextKit

extension Workspace {
  /// The folder under `$XDG_STATE_HOME` that an earlier release has left, if it is not ours.
  var formerFolder: String? {
    guard let former = paths.former, let info = system.files.info(former) else { return nil }
    return info == system.files.info(paths.shared) ? nil : former
  }

  /// Merges its log and readings into ours, and removes them. The history takes in its own file.
  package func takeOverFormerFolder() {
    guard let former = formerFolder else { return }
    let files = system.files
    func takeOver(_ path: String, merging merge: (_ old: [UInt8], _ new: [UInt8]) -> [UInt8]) {
      let source = "\(former)/\(Path.name(of: path))"
      guard let info = files.info(source), info != files.info(path) else { return }
      do throws(SystemError) {
        // The first lock shows that the file can be removed, and so is merged only once.
        let old = try files.lock(for: source, timeout: 1)
        defer { old.cancel() }
        let new = try files.lock(for: path, timeout: 1)
        defer { new.cancel() }
        var bytes = try files.read(source, limit: 256 << 20)
        if files.info(path) != nil { bytes = merge(bytes, try files.read(path, limit: 256 << 20)) }
        try files.replace(path, with: bytes, durably: true)
        files.remove(source)
      } catch {
        if !error.isMissingFile { diagnostics.warn("cannot take in \(source.escaped): \(error)") }
      }
    }
    takeOver(paths.log) { old, new in
      let lines = [old, new].map { RollingLog.lines(of: String(decoding: $0, as: UTF8.self)) }
      let all = (lines[0] + RollingLog.lines(of: lines[1], notIn: lines[0]))
        .sorted { RollingLog.time(of: $0) ?? 0 < RollingLog.time(of: $1) ?? 0 }
      var room = RollingLog.capacity
      let kept = all.reversed().prefix { line in
        room -= line.unicodeScalars.count + 1
        return room >= 0
      }
      return kept.reversed().flatMap { ($0 + "\n").utf8 }
    }
    takeOver(paths.readings) { old, new in
      guard var json = try? JSONValue(parsing: new), let ours = json["readings"]?.members else {
        return old
      }
      let all = ours + ((try? JSONValue(parsing: old))?["readings"]?.members ?? [])
      let seen = { (member: JSONMember) in member.value["seen"]?["wall"]?.double ?? 0 }
      let latest = Dictionary(all.map { ($0.key, $0) }) { seen($0) < seen($1) ? $1 : $0 }
      json["readings"] = .object(Array(latest.values))
      return Array(json.compact.utf8)
    }
    takeOver("\(paths.shared)/dashboard.json") { old, _ in old }
  }
}
