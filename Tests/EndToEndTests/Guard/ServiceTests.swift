import Foundation
import JSON
import Testing

/// A stand-in takes the place of systemctl: no test talks to the machine's systemd.
@Suite(.endToEnd) struct ServiceTests {
  private let home: Home
  private var unit: String { home.path + "/.config/systemd/user/garagectl.service" }

  init() throws {
    home = try Home()
    try home.configure(["sensors": [["name": "heat"]]])
    try home.script(
      "systemctl", #"echo "$@" >>~/asked; printf 'ActiveState=active\nStatusText=connected\n'"#)
  }

  @Test func installsReportsAndUninstalls() throws {
    let printed = try home.run("service", "install", "--print").output
    try home.run("service", "status", exits: 1)
    #expect((try? read(unit)) == nil && (try? read(home.path + "/asked")) == nil)
    try home.run("service", "install")
    #expect(try read(unit) == printed)
    #expect(printed.contains(" watch --plain --config \(home.configFile)\n"))
    #expect(try home.run("service", "status").output == "the service is running: connected\n")
    try home.run("service", "uninstall")
    #expect((try? read(unit)) == nil)
    #expect(
      try read(home.path + "/asked").lines.map { $0.split(separator: " ")[1] }
        == [
          "daemon-reload", "enable", "restart", "show", "disable", "reset-failed", "daemon-reload",
        ])
  }

  @Test func itOutlivesALogoutOrSaysThatItDoesNot() throws {
    #expect(try home.run("service", "install").errors.contains("ends when you log out"))
    try home.script("loginctl", #"echo "$@" >~/lingered"#)
    #expect(try home.run("service", "install").errors == "")
    #expect(try read(home.path + "/lingered") == "--no-ask-password enable-linger\n")
  }

  @Test func aSecondConfigGetsAServiceOfItsOwnWithTheTerminalsPath() throws {
    let second = home.path + "/second.json"
    try write(try read(home.configFile), to: second)
    try home.run("service", "install")
    let first = try read(unit)
    #expect(
      first.contains("\nEnvironment=PATH=" + (home.environment["PATH"] ?? "").prefix { $0 != ":" }))
    try home.run("service", "status", "--config", second, exits: 1)
    #expect(try home.run("service", "install", "--config", second).output.contains("/garagectl-"))
    try home.run("service", "status", "--config", second)
    #expect(try home.run("service", "uninstall", "--config", second).output.contains("/garagectl-"))
    #expect(try read(unit) == first)
  }

  @Test func leavesAnotherUnitAloneAndSaysWhenSystemdIsAway() throws {
    try write("[Service]\n", to: unit)
    for verb in ["install", "uninstall"] { try home.run("service", verb, exits: 2) }
    #expect(try read(unit) == "[Service]\n")
    unlink(unit)
    try home.script("systemctl", "echo Failed to connect to bus >&2; exit 1")
    #expect(try home.run("service", "install", exits: 4).errors.contains("Failed to connect"))
  }

  @Test func aSystemUnitRunsAsAUserWhoIsNotRoot() throws {
    let line = ["service", "install", "--system", "--print", "--config", home.configFile, "--user"]
    let unit = try home.run(line + ["nobody"]).output.lines
    #expect(unit.contains("User=nobody") && unit.contains("WantedBy=multi-user.target"))
    #expect(try home.run(line + ["root"], exits: 2).errors.contains("must not run as root"))
    #expect(try home.run(line + ["no-such"], exits: 2).errors.contains("there is no user"))
  }

  /// In a mount namespace, where the test's own folder stands for /etc/systemd.
  @Test(.outside, .enabled(if: geteuid() == 0)) func rootInstallsAndUninstallsASystemUnit() throws {
    func service(_ words: String, exits code: Int32 = 0) throws -> Child {
      let script = """
        mkdir -p etc && mount --bind etc /etc/systemd && mount -t tmpfs none /mnt &&
        cp "$0" /mnt/garagectl && cp -p "$1" /mnt/config.json &&
        SUDO_USER=nobody /mnt/garagectl --config /mnt/config.json service \(words)
        """
      return try Child(
        ["unshare", "--mount", "sh", "-c", script, Home.program, home.configFile],
        environment: home.environment, folder: home.path
      ).expect(exit: code)
    }
    let file = home.path + "/etc/system/garagectl.service"
    #expect(try service("install --system", exits: 2).errors.contains("nobody cannot read"))
    chmod(home.configFile, 0o644)
    #expect(try service("install --system", exits: 2).errors.contains("set state_dir"))
    try home.configure(["state_dir": "/var/lib/garagectl"])
    chmod(home.configFile, 0o644)
    #expect(try service("install --system").output.contains("running as nobody"))
    #expect(try read(file).contains("\nUser=nobody\n"))
    let status = try service("status")
    #expect([status.output, status.errors] == ["the service is running: connected\n", ""])
    #expect(try service("uninstall", exits: 2).errors.contains("uninstall --system"))
    _ = try service("uninstall --system")
    #expect((try? read(file)) == nil)
    #expect(
      try read(home.path + "/asked").lines.map { $0.split(separator: " ")[0] }
        == [
          "daemon-reload", "enable", "restart", "show", "disable", "reset-failed", "daemon-reload",
        ])
  }

  @Test func aMailNotifierKeepsSendmailsPrivileges() throws {
    #expect(try home.run("service", "--print").output.contains("\nNoNewPrivileges=yes"))
    try home.run("service", "install")
    let added = try home.run("notifier", "add", "post", "--type", "mail", "--to", "me")
    #expect(added.errors.contains("service install` again"))
    #expect(try !home.run("service", "--print").output.contains("\nNoNewPrivileges"))
  }

  @Test(arguments: ["/", "@"]) func isReadyAndFeedsTheWatchdogWithNoBroker(kind: String) throws {
    let name = kind + home.path.dropFirst() + "/notify"
    let socket = try NotifySocket(name)
    try home.broker.stop()
    home.environment["NOTIFY_SOCKET"] = name
    home.environment["WATCHDOG_USEC"] = "200000"
    let watcher = try home.start("watch", "--plain")
    try waitUntil("three signs of life") { socket.heard().count { $0 == "WATCHDOG=1" } >= 3 }
    try waitUntil("the status") { socket.heard().contains { $0.hasPrefix("STATUS=cannot reach") } }
    #expect(socket.heard().first == "READY=1")
    watcher.signal(SIGTERM)
    try waitUntil("the goodbye") { socket.heard().contains("STOPPING=1") }
    try watcher.expect(exit: 0)
  }
}

/// What systemd listens on.
private final class NotifySocket {
  private let number = socket(AF_UNIX, Int32(SOCK_DGRAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
  private var messages: [String] = []

  init(_ name: String) throws {
    let path = name.utf8.map { $0 == UInt8(ascii: "@") ? 0 : $0 }
    let address = withUnsafeBytes(of: sa_family_t(AF_UNIX), Array.init) + path
    let result = address.withUnsafeBytes {
      bind(number, $0.baseAddress?.assumingMemoryBound(to: sockaddr.self), socklen_t($0.count))
    }
    guard result == 0 else { throw RigError.system("bind") }
  }

  deinit { close(number) }

  func heard() -> [String] {
    var buffer = [UInt8](repeating: 0, count: 4096)
    while case let count = recv(number, &buffer, buffer.count, Int32(MSG_DONTWAIT)), count > 0 {
      messages.append(String(decoding: buffer[..<count], as: UTF8.self))
    }
    return messages
  }
}
