import SystemKit
import TextKit

extension SimulatedProcess: FileSystem {
  package func read(_ path: String, limit: Int) throws(SystemError) -> [UInt8] {
    guard let file = machine.files[path] else { throw .missingFile }
    return file.bytes
  }

  package func replace(_ path: String, with bytes: [UInt8], durably: Bool) {
    riskPreemption()
    machine.files[path] = machine.newFile(bytes)
  }

  package func append(_ bytes: [UInt8], to path: String) {
    machine.files[path, default: machine.newFile([])].bytes += bytes
  }

  package func move(_ path: String, to destination: String) {
    machine.files[destination] = machine.files.removeValue(forKey: path)
  }

  package func remove(_ path: String) { machine.files[path] = nil }

  package func info(_ path: String) -> FileInfo? {
    machine.files[path].map {
      FileInfo(
        .regular, inode: $0.inode, size: $0.bytes.count, permissions: 0o600, modified: $0.modified)
    }
  }

  package func names(in folder: String) -> [String] {
    machine.files.keys.filter { Path.folder(of: $0) == folder }.map(Path.name).sorted()
  }

  package func makePrivate(_ path: String) -> Bool { false }

  package func canonical(_ path: String) -> String { path }

  package func lock(_ path: String, timeout: Seconds) throws(SystemError) -> Cancellable {
    let isAwaited = timeout > 0
    if isAwaited { riskPreemption() }
    let file = machine.files[path] ?? machine.newFile([])
    machine.files[path] = file
    guard machine.locks[file.inode] == nil else { throw .wouldBlock }
    machine.locks[file.inode] = self
    if isAwaited { awaitedLocks += 1 }
    return Cancellable { [weak self] in
      if isAwaited { self?.awaitedLocks -= 1 }
      if self?.machine.locks[file.inode] === self { self?.machine.locks[file.inode] = nil }
    }
  }

  /// There is no such thing here, so the runtime's polls must do.
  package func watch(_ folders: [String], changed: @escaping () -> Void) -> Cancellable? { nil }
}
