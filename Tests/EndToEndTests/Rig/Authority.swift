import Foundation

/// A throw-away certificate authority, run by the `openssl` program.
struct Authority: Sendable {
  struct Certificate: Sendable {
    let file: String
    let keyFile: String
  }

  /// When a certificate holds, as OpenSSL writes dates.
  struct Validity: Sendable {
    let from: String
    let until: String

    static let current = Validity(from: "20200101000000Z", until: "20900101000000Z")
    static let expired = Validity(from: "20200101000000Z", until: "20210101000000Z")
    static let notYetValid = Validity(from: "20890101000000Z", until: "20900101000000Z")
  }

  private static let newKey = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
  private let folder: String

  /// What a client names as its `ca_file`.
  var file: String { "\(folder)/ca.pem" }

  init() throws {
    folder = try Scene.folder()
    try write("", to: "\(folder)/index")
    try write(
      """
      [ca]
      default_ca = rig
      [rig]
      database = index
      new_certs_dir = .
      rand_serial = yes
      unique_subject = no
      default_md = sha256
      copy_extensions = copy
      policy = policy
      [policy]
      commonName = supplied

      """, to: "\(folder)/ca.conf")
    try openssl(
      ["req", "-x509", "-subj", "/CN=\(folder.suffix(6))", "-keyout", "ca.key", "-out", file]
        + Self.newKey)
  }

  /// A certificate for a server or a client.
  func issue(
    names: String = "DNS:localhost,IP:127.0.0.1", _ validity: Validity = .current
  ) throws -> Certificate {
    let stem = "\(folder)/\(UInt32.random(in: 0...(.max)))"
    try openssl(
      ["req", "-subj", "/CN=rig", "-addext", "subjectAltName=\(names)"] + Self.newKey
        + ["-keyout", "\(stem).key", "-out", "\(stem).csr"])
    try openssl([
      "ca", "-batch", "-notext", "-config", "ca.conf", "-cert", file, "-keyfile", "ca.key",
      "-startdate", validity.from, "-enddate", validity.until,
      "-in", "\(stem).csr", "-out", "\(stem).pem",
    ])
    return Certificate(file: "\(stem).pem", keyFile: "\(stem).key")
  }

  private func openssl(_ arguments: [String]) throws {
    try Child.run(["openssl"] + arguments, folder: folder)
  }
}
