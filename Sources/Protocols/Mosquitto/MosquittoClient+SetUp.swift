import CMosquitto
import Glibc

extension MosquittoClient {
  /// A folder of hashed certificates loads only the one needed; the bundle takes 50 ms.
  private static let systemAuthorities = "/etc/ssl/certs"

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
    if let tls = options.tls { try apply(tls) }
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
  }

  func installCallbacks() {
    mosquitto_user_data_set(handle, Unmanaged.passUnretained(self).toOpaque())
    mosquitto_connect_callback_set(handle) { _, context, reason in
      guard reason != 0 else { return owner(context)?.record(.connected) ?? () }
      owner(context)?.knownCause = MosquittoError(reason: reason)
    }
    mosquitto_disconnect_callback_set(handle) { _, context, reason in
      if reason >= 128 { owner(context)?.knownCause = MosquittoError(reason: reason) }
    }
    mosquitto_subscribe_callback_set(handle) { _, context, id, count, granted in
      let answers = UnsafeBufferPointer(start: granted, count: Int(count))
      owner(context)?.record(
        .subscribed(id: id, refused: answers.indices.filter { answers[$0] >= 0x80 }))
    }
    mosquitto_unsubscribe_callback_set(handle) { _, context, id in
      owner(context)?.record(.unsubscribed(id: id))
    }
    mosquitto_message_callback_set(handle) { _, context, message in
      if let message { owner(context)?.receive(message.pointee) }
    }
    guard options.tls != nil else { return }
    mosquitto_log_callback_set(handle) { _, context, level, line in
      if level == MOSQ_LOG_ERR, let line { owner(context)?.noteError(String(cString: line)) }
    }
  }

  private func receive(_ message: mosquitto_message) {
    let topic = String(cString: message.topic)
    let size = Int(message.payloadlen)
    guard size <= options.payloadLimit else {
      return record(.oversizeMessage(topic: topic, size: size))
    }
    // An empty payload has no pointer.
    let payload = Array(UnsafeRawBufferPointer(start: message.payload, count: size))
    record(.message(MosquittoMessage(topic: topic, payload: payload, isRetained: message.retain)))
  }

  private func noteError(_ line: String) {
    guard knownCause == nil,
      let fault = MosquittoError.TLSFault(logLine: line, session: mosquitto_ssl_get(handle))
    else { return }
    knownCause = isConnected && fault == .notTLS ? .closed : .tls(fault)
  }
}

private func owner(_ context: UnsafeMutableRawPointer?) -> MosquittoClient? {
  context.map { Unmanaged<MosquittoClient>.fromOpaque($0).takeUnretainedValue() }
}
