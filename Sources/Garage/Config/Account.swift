import GarageKeys

/// The login at the broker.
package struct Account: Equatable, Sendable {
  package enum Password: Equatable, Sendable {
    case text(String)
    case file(String)
    case command([String])
  }

  package var username: String?
  package var password: Password?
  /// The `loginHost` of the broker that it is for, if it is bound to one.
  private var host: String?

  package init(username: String? = nil, password: Password? = nil) {
    self.username = username
    self.password = password
  }

  init(_ entry: Entry) throws(ConfigProblem) {
    let passwords = [
      entry.text("password").map(Password.text), entry.text("password_file").map(Password.file),
      entry.arguments("password_command").map(Password.command),
    ].compactMap { $0 }
    guard passwords.count <= 1 else {
      throw entry.problem(nil, "takes one of password, password_file and password_command")
    }
    self.init(
      username: entry.text("username").flatMap { $0.isEmpty ? nil : $0 }, password: passwords.first)
    host = entry.choice("host")
    if username == nil, password != nil, password != .text("") {
      throw entry.problem(nil, "has a password, so it needs a username")
    }
  }

  /// What a broker may be sent of this login.
  func login(at url: BrokerURL) -> Account {
    host == nil || host == url.loginHost.lowercased() ? self : Account()
  }
}
