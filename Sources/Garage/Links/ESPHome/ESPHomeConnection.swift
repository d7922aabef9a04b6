import ESPHome
import GarageCore
import SystemKit
import TextKit

/// One connection to a device, from dialling to its end. It keeps the device's inventory current.
final class ESPHomeConnection {
  enum Update {
    /// The inventory has all the entities.
    case listed
    case state(Entity.ID)
    case pong
    case ended(Failure)
  }

  private(set) var inventory = Inventory()
  private(set) var stream: (any Stream)?
  private let device: ESPHomeDevice
  private var handle: ((Update) -> Void)?
  private var framing = Framing()
  @AutoCancel private var dialer: Cancellable?
  private var hasHeard = false
  private var isListed = false

  /// `handle` never runs before this returns.
  init(to device: ESPHomeDevice, on system: System, handle: @escaping (Update) -> Void) {
    self.device = device
    self.handle = handle
    dialer = system.network.dial(device.host, port: device.port) { [self] result in
      switch result {
      case .failure(let error):
        fail("cannot reach \(device): \(error); check the host, and that the device is on")
      case .success(let stream): start(on: stream, ciphers: system.crypto.ciphers)
      }
    }
  }

  /// Why it is not up by a deadline.
  var silence: Failure {
    let step = stream == nil ? "take the connection" : hasHeard ? "finish its answer" : "answer"
    return Failure(
      .unreachable, "\(device) did not \(step) in time; check the device and the network")
  }

  /// Writes the requests in one piece. Returns false if it wrote nothing.
  @discardableResult
  func send(_ requests: Request...) -> Bool {
    let frames = requests.compactMap { framing.encode($0.packet) }
    guard let stream, frames.count == requests.count else { return false }
    stream.send(Array(frames.joined()))
    return true
  }

  /// No update follows this.
  func close() {
    dialer = nil
    handle = nil
    stream.take()?.close()
  }

  private func start(on stream: any Stream, ciphers: any Ciphers) {
    self.stream = stream
    stream.start(received: receive) { [self] _ in fail(hangUp) }
    guard let key = device.key else { return introduce() }
    do { framing = try Framing(key: key, ciphers: ciphers) } catch { return fail(text(of: error)) }
    stream.send(framing.greeting)
  }

  private func introduce() { send(.hello(client: "garagectl"), .logIn, .deviceInfo, .listEntities) }

  private func receive(_ bytes: [UInt8]) {
    let wasReady = framing.isReady
    hasHeard = true
    do throws(ProtocolFault) {
      for result in framing.decode(bytes) where stream != nil {
        if let report = try Report(result.get()) { try take(report) }
      }
    } catch {
      return fail(text(of: error))
    }
    if framing.isReady, !wasReady { introduce() }
  }

  private func take(_ report: ESPHome.Report) throws(ProtocolFault) {
    switch report {
    case .ping: send(.pong)
    case .pong: handle?(.pong)
    case .disconnect:
      send(.confirmDisconnect)
      fail("lost \(device): it is restarting, or has ended the connection")
    case .state(let id, let state): if inventory.note(state, of: id) { handle?(.state(id)) }
    case _ where isListed: break
    case .info(let info): inventory.info = info
    case .entity(let entity): inventory.add(entity)
    case .otherEntity(let kind, let name): inventory.others.append((kind, name))
    case .listEnded:
      isListed = true
      handle?(.listed)
    }
    guard inventory.entities.count + inventory.others.count <= Inventory.capacity else {
      throw .oversized
    }
  }

  /// A device hangs up without a reason, so the step that we had reached is the reason.
  private var hangUp: String {
    guard !hasHeard else { return "lost \(device): it closed the connection" }
    let full = "it has no room for another client"
    return device.key == nil
      ? "\(device) hung up at once; \(full), or this is not the port of its API"
      : "\(device) hung up at once; if its firmware has no encryption, remove the key. Otherwise \(full)"
  }

  private func text(of fault: ProtocolFault) -> String {
    switch fault {
    case .keyMissing: "\(device) is encrypted, and needs its key; \(ESPHomeDevice.keyAdvice)"
    case .keyWrong: "\(device) refused the key as wrong; \(ESPHomeDevice.keyAdvice)"
    case .keyNotNeeded: "\(device) does not use encryption; remove the key, which it does not need"
    case .wantsPassword:
      "\(device) wants an API password, which ESPHome has given up; give its firmware an"
        + " encryption key instead"
    case .noCiphers: "cannot encrypt for \(device): this OpenSSL lacks X25519 or ChaCha20-Poly1305"
    case .malformed: "\(device) sent something that is not ESPHome's API; check the port"
    case .oversized:
      "\(device) sent a frame over 64 KiB, or over \(Inventory.capacity) entities; check the port"
    }
  }

  private func fail(_ message: String) {
    let handle = handle
    close()
    handle?(.ended(Failure(.unreachable, message)))
  }
}
