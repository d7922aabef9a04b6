import CMosquitto
import Glibc

extension MosquittoClient {
  /// A folder of hashed certificates loads only the one needed; the bundle takes 50 ms.
  private static let systemAuthorities = "/etc/ssl/certs"

  /// Whether the libmosquitto in use speaks WebSockets, as 2.1 and later can.
  public static var hasWebSockets: Bool {
    var options = MosquittoOptions()
    options.webSocketPath = "/"
    return (try? MosquittoClient(options)) != nil
  }

  func applyOptions() throws(MosquittoError) {
    let version = options.version == .v5 ? MQTT_PROTOCOL_V5 : MQTT_PROTOCOL_V311
    try check(mosquitto_int_option(handle, MOSQ_OPT_PROTOCOL_VERSION, version))
    try check(mosquitto_int_option(handle, MOSQ_OPT_TCP_NODELAY, 1))
    if let username = options.username {
      guard mosquitto_username_pw_set(handle, username, options.password) == 0 else {
        throw .invalid("user name")
      }
    }
    if let address = options.bindAddress {
      try check(mosquitto_string_option(handle, MOSQ_OPT_BIND_ADDRESS, address))
    }
    if let will = options.will {
      let size = Int32(clamping: will.payload.count)
      try check(mosquitto_will_set(handle, will.topic, size, will.payload, 0, will.isRetained))
    }
    if let path = options.webSocketPath { try useWebSockets(path: path) }
    if let tls = options.tls { try apply(tls) }
  }

  private func useWebSockets(path: String) throws(MosquittoError) {
    // The library copies the path unchecked into an HTTP request of at most 1 KiB.
    guard path.first == "/", path.utf8.count <= 512,
      path.utf8.allSatisfy({ (0x21...0x7E).contains($0) })
    else { throw .invalid("WebSocket path") }
    // By number, since the headers of 2.0 lack these and a newer library may be loaded.
    let (transport, httpPath, webSockets) = (mosq_opt_t(15), mosq_opt_t(16), Int32(2))
    guard mosquitto_int_option(handle, transport, webSockets) == 0,
      mosquitto_string_option(handle, httpPath, path) == 0
    else { throw .invalid("transport: this libmosquitto has no WebSockets") }
  }

  private func apply(_ tls: MosquittoOptions.TLS) throws(MosquittoError) {
    let caFile = tls.caFile ?? getenv("SSL_CERT_FILE").map { String(cString: $0) }
    if let caFile, access(caFile, R_OK) != 0 { throw .tls(.badCAFile) }
    let folder = caFile == nil ? Self.systemAuthorities : nil
    // Without a passphrase callback, OpenSSL would prompt on the terminal and block.
    let code = mosquitto_tls_set(handle, caFile, folder, tls.certificateFile, tls.keyFile) {
      _, _, _, _ in 0
    }
    guard code == 0 else { throw .tls(.badClientCertificate) }
    guard let name = tls.applicationProtocol else { return }
    guard (1...254).contains(name.utf8.count), !name.utf8.contains(0) else {
      throw .invalid("ALPN name")
    }
    try check(mosquitto_string_option(handle, MOSQ_OPT_TLS_ALPN, name))
  }

  func installCallbacks() {
    mosquitto_user_data_set(handle, Unmanaged.passUnretained(self).toOpaque())
    mosquitto_connect_v5_callback_set(handle) { _, context, reason, _, properties in
      guard let client = owner(context) else { return }
      guard reason == 0 else {
        client.knownCause = MosquittoError(reason: reason)
        return
      }
      client.limits = MosquittoLimits(properties: properties)
      client.record(.connected)
    }
    mosquitto_disconnect_callback_set(handle) { _, context, reason in
      if reason >= 128 { owner(context)?.knownCause = MosquittoError(reason: reason) }
    }
    mosquitto_subscribe_callback_set(handle) { _, context, id, count, granted in
      let answers = UnsafeBufferPointer(start: granted, count: Int(count))
      let refused = answers.indices.filter { answers[$0] >= 0x80 }
      if !refused.isEmpty { owner(context)?.subscriptionCodes[id] = Array(answers) }
      owner(context)?.record(.subscribed(id: id, refused: refused))
    }
    mosquitto_unsubscribe_callback_set(handle) { _, context, id in
      owner(context)?.record(.unsubscribed(id: id))
    }
    mosquitto_message_v5_callback_set(handle) { _, context, message, properties in
      if let message { owner(context)?.receive(message.pointee, properties) }
    }
    guard options.tls != nil else { return }
    mosquitto_log_callback_set(handle) { _, context, level, line in
      if level == MOSQ_LOG_ERR, let line { owner(context)?.noteError(String(cString: line)) }
    }
  }

  private func receive(_ message: mosquitto_message, _ properties: OpaquePointer?) {
    let topic = String(cString: message.topic)
    let size = Int(message.payloadlen)
    guard size <= options.payloadLimit else {
      return record(.oversizeMessage(topic: topic, size: size))
    }
    // An empty payload has no pointer.
    let payload = Array(UnsafeRawBufferPointer(start: message.payload, count: size))
    var received = MosquittoMessage(topic: topic, payload: payload, isRetained: message.retain)
    var expiry: UInt32 = 0
    if mosquitto_property_read_int32(properties, Self.expiryProperty, &expiry, false) != nil {
      received.expiry = Int(clamping: expiry)
    }
    record(.message(received))
  }

  private func noteError(_ line: String) {
    guard knownCause == nil else { return }
    knownCause = MosquittoError(logLine: line, session: mosquitto_ssl_get(handle))
  }
}

private func owner(_ context: UnsafeMutableRawPointer?) -> MosquittoClient? {
  context.map { Unmanaged<MosquittoClient>.fromOpaque($0).takeUnretainedValue() }
}
