import CMosquitto
import Glibc

/// One connection to an MQTT broker, driven by the caller's own poll loop.
///
/// Call `connect`, then poll `descriptor` for reading, and for writing while `wantsWrite`. Call
/// `process` when it is ready, and `keepAlive` about once a second.
///
/// A client never reconnects, and publishes at QoS 0 only. libmosquitto resends anything else after
/// an outage, however old, so each attempt takes a new client. Use a client from one thread at a
/// time. libmosquitto makes the whole process ignore SIGPIPE.
public final class MosquittoClient {
  private enum Phase {
    case unused, awaitingSocket, awaitingLogin, connected, ended
  }

  let handle: OpaquePointer
  let options: MosquittoOptions
  private var phase: Phase = .unused
  private var events: [MosquittoEvent] = []
  /// The error that a callback reported. It is more specific than the failing call's return code.
  var knownCause: MosquittoError?
  private var connectErrno: Int32 = 0
  /// The codes of the SUBACKs that refused something in the last `process`, by id.
  var subscriptionCodes: [Int32: [Int32]] = [:]

  /// What the broker announced with `connected`.
  public internal(set) var limits: MosquittoLimits = MosquittoLimits()

  static let expiryProperty = Int32(MQTT_PROP_MESSAGE_EXPIRY_INTERVAL.rawValue)
  private static let setUpLibrary: Void = { mosquitto_lib_init() }()

  /// The version of libmosquitto in use.
  public static var libraryVersion: String {
    var (major, minor, revision): (Int32, Int32, Int32) = (0, 0, 0)
    mosquitto_lib_version(&major, &minor, &revision)
    return "\(major).\(minor).\(revision)"
  }

  /// Prepares a client. Any option that fails is an error: it never falls back to plain text.
  public init(_ options: MosquittoOptions) throws(MosquittoError) {
    Self.setUpLibrary
    // On a bad id the library closes descriptor 0.
    if let id = options.clientID, !Self.isValidText(id) { throw .invalid("client id") }
    guard let handle = mosquitto_new(options.clientID, true, nil) else { throw .outOfMemory }
    self.handle = handle
    self.options = options
    installCallbacks()
    try applyOptions()
  }

  deinit { mosquitto_destroy(handle) }

  /// The socket to poll, or -1.
  public var descriptor: Int32 { mosquitto_socket(handle) }

  /// Whether to poll for writing too.
  public var wantsWrite: Bool {
    // During a TLS handshake the library always wants to write, which would spin.
    phase == .awaitingSocket || (phase == .connected && mosquitto_want_write(handle))
  }

  /// Starts to connect. Port 0 makes `host` the path of a Unix socket. This blocks only to look up
  /// a name, and tries only the name's first address.
  public func connect(host: String, port: Int) throws(MosquittoError) {
    guard phase == .unused else { throw .invalid("a second connection") }
    phase = .ended
    // This only makes the library queue what it would write. Over TLS, a write to a refused
    // connection loses the cause.
    mosquitto_threaded_set(handle, true)
    errno = 0
    let code = mosquitto_connect_async(
      handle, host, Int32(clamping: port), Int32(clamping: options.keepAlive))
    connectErrno = errno
    if code != MOSQ_ERR_CONN_PENDING.rawValue { try check(code) }
    phase = .awaitingSocket
  }

  /// Reads and writes what the socket allows. `isBroken` is poll's error or hang-up.
  public func process(isBroken: Bool) -> [MosquittoEvent] {
    guard phase != .unused, phase != .ended else { return [] }
    if phase == .awaitingSocket {
      phase = .awaitingLogin
      mosquitto_threaded_set(handle, false)
    }
    if !subscriptionCodes.isEmpty { subscriptionCodes = [:] }
    let socketError = isBroken && phase != .connected ? pendingSocketError : 0
    do throws(MosquittoError) {
      try readBatch()
      if phase != .connected || mosquitto_want_write(handle) {
        try check(mosquitto_loop_write(handle, 1))
      }
      // With TLS, the library takes a refused connection for one that is still in progress.
      if isBroken, phase != .connected {
        throw knownCause ?? (connectErrno == ECONNREFUSED ? .system(connectErrno) : .closed)
      }
    } catch {
      end(knownCause ?? (socketError == 0 ? error.fromPeer : MosquittoError(errno: socketError)))
    }
    return takeEvents()
  }

  /// Sends a ping when one is due, and notices a silent broker.
  public func keepAlive() -> [MosquittoEvent] {
    guard phase == .connected else { return [] }
    do { try check(mosquitto_loop_misc(handle)) } catch { end(error) }
    return takeEvents()
  }

  /// Subscribes at QoS 0. Returns the id that `subscribed` will carry.
  @discardableResult
  public func subscribe(_ filters: [String]) throws(MosquittoError) -> Int32 {
    try subscribe(filters, retainAsPublished: false)
  }

  /// With `retainAsPublished`, which needs MQTT 5, a live message keeps its sender's retain flag.
  @discardableResult
  public func subscribe(_ filters: [String], retainAsPublished: Bool) throws(MosquittoError)
    -> Int32
  {
    guard canSubscribe else { throw .notConnected }
    guard !retainAsPublished || options.version == .v5 else { throw .invalid("retain option") }
    guard filters.allSatisfy(Self.isValidText) else { throw .invalid("topic") }
    let copies = filters.map { strdup($0) }
    defer { for copy in copies { free(copy) } }
    var id: Int32 = 0
    let flags: Int32 = retainAsPublished ? 0x08 : 0
    try check(mosquitto_subscribe_multiple(handle, &id, Int32(copies.count), copies, 0, flags, nil))
    return id
  }

  /// Why an MQTT 5 broker refused the filter at `position` of a `subscribed` event, in the
  /// standard's words. Nil if it gave no reason. Ask before the next `process`.
  public func refusalReason(id: Int32, position: Int) -> String? {
    guard let code = subscriptionCodes[id]?.dropFirst(max(0, position)).first, code > 0x80 else {
      return nil
    }
    return String(cString: mosquitto_reason_string(code))
  }

  /// Returns the id that `unsubscribed` will carry. With an unused filter, this is a round trip.
  @discardableResult
  public func unsubscribe(_ filter: String) throws(MosquittoError) -> Int32 {
    guard canSubscribe else { throw .notConnected }
    var id: Int32 = 0
    try check(mosquitto_unsubscribe(handle, &id, filter))
    return id
  }

  /// Publishes once, at QoS 0. Before the login it fails, where the library would queue.
  public func publish(_ message: MosquittoMessage) throws(MosquittoError) {
    guard phase == .connected else { throw .notConnected }
    guard Self.isValidText(message.topic) else { throw .invalid("topic") }
    let size = Int32(clamping: message.payload.count)
    var properties: OpaquePointer?
    defer { mosquitto_property_free_all(&properties) }
    if let expiry = message.expiry {
      guard options.version == .v5, expiry > 0 else { throw .invalid("expiry") }
      try check(
        mosquitto_property_add_int32(&properties, Self.expiryProperty, UInt32(clamping: expiry)))
    }
    try check(
      mosquitto_publish_v5(
        handle, nil, message.topic, size, message.payload, 0, message.isRetained, properties))
  }

  /// Sends DISCONNECT, so that the broker drops the will.
  public func disconnect() {
    if phase == .connected { mosquitto_disconnect(handle) }
    phase = .ended
  }

  func record(_ event: MosquittoEvent) {
    if case .connected = event { phase = .connected }
    events.append(event)
  }

  func check(_ code: Int32) throws(MosquittoError) {
    guard code != MOSQ_ERR_SUCCESS.rawValue else { return }
    throw knownCause ?? MosquittoError(code: code, errno: errno)
  }

  private var canSubscribe: Bool {
    switch phase {
    case .connected: true
    case .awaitingSocket, .awaitingLogin: options.pipelines && options.webSocketPath == nil
    case .unused, .ended: false
    }
  }

  /// The library takes one packet a call. The cap keeps a flood from starving the caller's loop.
  private func readBatch() throws(MosquittoError) {
    for _ in 0..<256 {
      let before = events.count
      errno = 0
      try check(mosquitto_loop_read(handle, 1))
      let isDrained = errno == EAGAIN
      if descriptor < 0 { throw .closed }
      if isDrained || events.count == before { return }
    }
  }

  private var pendingSocketError: Int32 {
    var code: Int32 = 0
    var length = socklen_t(MemoryLayout<Int32>.size)
    getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &code, &length)
    return code
  }

  private func end(_ error: MosquittoError) {
    phase = .ended
    events.append(.ended(error))
  }

  private func takeEvents() -> [MosquittoEvent] {
    defer { events = [] }
    return events
  }

  private static func isValidText(_ text: String) -> Bool {
    !text.isEmpty && mosquitto_validate_utf8(text, Int32(clamping: text.utf8.count)) == 0
  }
}
