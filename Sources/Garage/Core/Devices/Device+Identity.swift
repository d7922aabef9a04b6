/// What tells two doors with one command topic apart.
extension Device {
  /// Two doors may well have one payload that stops them both.
  package var movingPayloads: [Payload] {
    [.open, .close, .trigger].compactMap { door?.actuator?.payloads[$0] }
  }

  /// Each topic on which it reports, with each of its paths.
  package var sourcePlaces: [String] {
    sources.flatMap { source in
      let parts =
        switch source.selector {
        case .whole: [""]
        case .paths(let paths): paths.map(\.text)
        case .template(let template): [template.text]
        }
      let topic = source.topic
      return parts.map { "\(topic.link.endpoint?.description ?? "") \(topic.name) \($0)" }
    }
  }
}
