import GarageConfig
import GarageKeys
import GarageRuntime
import Platform
import TextKit

extension Workspace {
  /// Checks who can read and write the files that we use.
  package func checkFiles() -> [Diagnosis] {
    var secretFiles = [("key_file", config.broker?.keyFile)]
    if case .file(let path) = config.account.password {
      secretFiles.append(("password_file", path))
    }
    let hasSecret = (try? file.document().hasSecret) ?? false
    let modes =
      [Self.checkMode(of: file.path, as: "config", isSecret: hasSecret)]
      + secretFiles.map { key, path in
        path.flatMap { Self.checkMode(of: file.folder.resolve($0), as: key, isSecret: true) }
      }
    return modes.compactMap { $0 }
      + [paths.shared, paths.doors].map(Self.checkFolder)
  }

  /// Checks that the programs which notifiers run are there.
  package func checkPrograms() -> [Diagnosis] {
    config.notifiers.compactMap { notifier in
      guard let (program, package) = type(of: notifier.kind).program,
        ChildProcess.locate(program) == nil
      else { return nil }
      return Diagnosis(.fault, notifier.name, "there is no \(program); install \(package)")
    }
  }

  private static func checkMode(of path: String, as subject: String, isSecret: Bool) -> Diagnosis? {
    guard let info = File.info(path), info.kind == .regular, info.permissions & 0o066 != 0 else {
      return nil
    }
    let isWritable = info.permissions & 0o022 != 0
    return Diagnosis(
      isSecret || isWritable ? .fault : .note, subject,
      "other users can \(isWritable ? "change" : "read") it (mode \(String(info.permissions, radix: 8)));"
        + " run `chmod 600 \(path.escaped)`")
  }

  private static func checkFolder(_ folder: String) -> Diagnosis {
    let probe = "\(folder)/doctor-\(ThisProcess.id)"
    defer { File.remove(probe) }
    do {
      try File.makeFolder(folder)
      try File.replace(probe, with: [0], durably: false)
      return Diagnosis(.ok, "files", "\(folder.escaped) can be written")
    } catch {
      return Diagnosis(
        .fault, "files", "cannot write in \(folder.escaped): \(error); mend that, or set state_dir")
    }
  }
}
