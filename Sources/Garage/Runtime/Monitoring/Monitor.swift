import GarageCore
import Platform
import TextKit

/// Connects devices to their links, and tells observers what happens to them.
package final class Monitor {
  /// When a link that is down is tried again.
  package enum Reconnection: Sendable {
    case never
    /// Only after its first connection worked.
    case onceUp
    case always
  }

  /// A message on its way in or out.
  package enum Traffic {
    case received(Message)
    case sent(Publication)
  }

  package let workspace: Workspace
  package private(set) var house: House
  package let events: Broadcast<Event> = Broadcast()
  package let traffic: Broadcast<Traffic> = Broadcast()
  /// Fires once after each burst of news, when all of it has been handled.
  package let lulls: Broadcast<Void> = Broadcast()
  /// Chooses the links that wait for `reconnect`.
  package var startsDisconnected: (LinkID) -> Bool = { _ in false }

  private let policy: Reconnection
  private let onlyReads: Bool
  private(set) var keepers: [LinkID: LinkKeeper] = [:]
  /// The uptime at which each link that is up had sent all that it retains.
  private(set) var caughtUp: [LinkID: Seconds] = [:]
  private(set) var refusedTopics: Set<Topic> = []
  private var timer: (due: Seconds, registration: EventLoop.Registration)?
  /// The devices that watchers have been asked about, on this connection to the broker.
  var askedAbout: Set<String> = []
  /// Those that have come back online in this burst of news.
  private var returned: Set<String> = []
  private var isLullPending = false
  private lazy var saver = ReadingSaver(workspace: workspace) { [unowned self] in
    house.records(at: .now)
  }

  /// `hearsCommands` also listens on the doors' command topics. `onlyReads` leaves their relays alone.
  package init(
    _ devices: [Device], workspace: Workspace, reconnects: Reconnection,
    hearsCommands: Bool = false,
    onlyReads: Bool = false
  ) {
    self.workspace = workspace
    self.onlyReads = onlyReads
    policy = reconnects
    house = House(devices, hearsCommands: hearsCommands, saved: workspace.readings.reading(of:))
  }

  package var links: [LinkID] { Array(keepers.keys) }

  package func state(of link: LinkID) -> LinkState? { keepers[link]?.state }

  package func links(of device: Device) -> Set<LinkID> {
    onlyReads ? device.sensingLinks : device.links
  }

  /// Whether another watcher may hear more: the broker is away, or the user has cut a link.
  var isCutOff: Bool {
    keepers.contains { id, keeper in
      if case .down(_, retry: nil) = keeper.state { return true }
      return id == .broker && keeper.state != .up
    }
  }

  /// Why one of the device's links is down.
  package func failure(of device: Device) -> Failure? {
    links(of: device).lazy.compactMap { self.keepers[$0]?.failure }.first
  }

  /// Opens the links. Each is up or down by `deadline`, an uptime.
  package func start(deadline: Seconds = Clock.uptime + 10) {
    if policy != .never { saver.start() }
    updateLinks(renewing: [], deadline: deadline)
  }

  /// Saves the readings and closes the links, with no further event.
  package func stop() {
    saver.finish()
    timer?.registration.cancel()
    for keeper in keepers.values { keeper.close() }
  }

  /// Follows a changed device list on the links that are open.
  package func replaceDevices(with devices: [Device]) {
    saver.saveNow()
    let before = house
    let changed = house.replaceDevices(with: devices, saved: workspace.readings.reading(of:))
    emit(
      changed.compactMap { device in
        guard let previous = before.status(of: device.name)?.state,
          let status = house.status(of: device.name), status.state != previous
        else { return nil }
        return .state(Report(status, previous: previous, previousValue: previous.value))
      })
    updateLinks(renewing: Set(House(changed).topics), deadline: Clock.uptime + 10)
    let names = Set(changed.map(\.name))
    request { names.contains($0.name) }
  }

  package func reconnect(_ link: LinkID) { keepers[link]?.connect() }

  package func disconnect(_ link: LinkID) { keepers[link]?.disconnect() }

  /// Makes a round trip on each link. If one is down, or goes down, `done` never runs.
  package func roundTrip(_ links: Set<LinkID>, timeout: Seconds?, done: @escaping () -> Void) {
    roundTrip(links, timeout: timeout, oldestAnswer: { _ in done() })
  }

  /// The same, telling when the first answer came: it has aged while the others were awaited.
  func roundTrip(_ links: Set<LinkID>, timeout: Seconds?, oldestAnswer: @escaping (Instant) -> Void)
  {
    var answers: [Instant] = []
    if links.isEmpty { return workspace.loop.soon { oldestAnswer(.now) } }
    for link in links {
      openLink(link)?.roundTrip(timeout: timeout) {
        answers.append(.now)
        if answers.count == links.count { oldestAnswer(answers[0]) }
      }
    }
  }

  /// Sends a message once, now or never. It refuses a door's command topic.
  package func send(_ publication: Publication, done: @escaping (Delivery) -> Void = { _ in }) {
    guard
      !workspace.config.devices.contains(where: { $0.door?.actuator?.topic == publication.topic })
    else { return done(.notSent("only open, close, stop and trigger may use a door's topic")) }
    sendUnchecked(publication, done: done)
  }

  func adopt(_ reading: WatcherReading, for name: String) {
    emit(house.adopt(reading, for: name, at: .now))
  }

  /// Tells the observers of events, whoever made them.
  package func emit(_ news: [Event]) {
    for event in news {
      if case .state(let report) = event { saver.note(report) }
      events.send(event)
    }
    guard !isLullPending else { return }
    isLullPending = true
    workspace.loop.soon { [self] in
      isLullPending = false
      askThoseWhoAreBack()
      scheduleExpiry()
      lulls.send(())
    }
  }

  /// Lets states expire now, rather than when the timer comes round.
  package func advance() {
    let news = house.advance(to: .now)
    if !news.isEmpty { emit(news) }
  }

  /// For `send`, and for the door runner alone.
  func sendUnchecked(_ publication: Publication, done: @escaping (Delivery) -> Void) {
    let id = publication.topic.link
    guard let link = openLink(id) else {
      return done(.notSent("\(workspace.name(of: id)) is not connected"))
    }
    var isRefused = false
    link.sendOnce(publication) { delivery in
      if case .notSent = delivery { isRefused = true }
      done(delivery)
    }
    // Only now, since output can block and the write must not wait.
    if !isRefused { noteSent(publication) }
  }

  func openLink(_ id: LinkID) -> (any Link)? {
    keepers[id].flatMap { $0.state == .up ? $0.link : nil }
  }

  private func updateLinks(renewing: Set<Topic>, deadline: Seconds) {
    let needed = house.devices.reduce(into: Set<LinkID>()) { $0.formUnion(links(of: $1)) }
    for id in keepers.keys where !needed.contains(id) { keepers.removeValue(forKey: id)?.close() }
    for id in needed {
      let topics = house.topics.filter { $0.link == id }.map(\.name)
      if let keeper = keepers[id] {
        keeper.topics = topics
        keeper.link?.listen(
          to: topics, renewing: Set(renewing.filter { $0.link == id }.map(\.name)))
        continue
      }
      let keeper = LinkKeeper(
        id, workspace: workspace, policy: policy, onState: { [unowned self] in change(id, to: $0) },
        onEvent: { [unowned self] in handle($0) })
      keepers[id] = keeper
      keeper.topics = topics
      if startsDisconnected(id) { keeper.disconnect() } else { keeper.connect(deadline: deadline) }
    }
  }

  private func change(_ id: LinkID, to state: LinkState) {
    caughtUp[id] = nil
    if id == .broker, state == .connecting {
      askedAbout = []
      house.awaitRetained()
    }
    guard case .down = state else {
      emit([.connection(id, state)])
      guard state == .up else { return }
      request { $0.request?.topic.link == id }
      renewStates(lostWith: id)
      openLink(id)?.roundTrip(timeout: nil) { [self] in
        caughtUp[id] = Clock.uptime
        emit(id == .broker ? house.catchUp(at: .now) : [])
      }
      return
    }
    refusedTopics = refusedTopics.filter { $0.link != id }
    let forgotten = house.lose(id, at: .now)
    emit([.connection(id, state)] + forgotten)
  }

  private func handle(_ event: LinkEvent) {
    switch event {
    case .message(let message):
      workspace.trace?(
        "got \(message.quotedPayload) on \(message.topic.name.escaped)"
          + (message.isRetained ? " (retained)" : ""))
      traffic.send(.received(message))
      let news = house.receive(message, at: .now)
      for case .state(let report) in news where report.previous == .offline && !report.isRepeat {
        returned.insert(report.status.name)
      }
      emit(news)
    case .oversize(let topic, let size):
      let warning =
        "dropped a payload of \(size) bytes on \(topic.name.escaped); the limit is 256 KiB"
      emit([.warning(warning)] + house.miss(topic, at: .now))
    case .refused(let topic):
      refusedTopics.insert(topic)
      emit([.warning(topic.refusal)])
    case .warning(let text): emit([.warning(text)])
    case .up, .down: break
    }
  }

  /// A state is forgotten with its availability, and a link that stayed up would not repeat it.
  private func renewStates(lostWith id: LinkID) {
    let topics = house.devices.filter { $0.availability.contains { $0.source.topic.link == id } }
      .flatMap(\.sources).map(\.topic).filter { $0.link != id }
    renew(topics)
  }

  /// Has what is retained on these topics sent again.
  private func renew(_ topics: [Topic]) {
    if !topics.isEmpty { updateLinks(renewing: Set(topics), deadline: Clock.uptime + 10) }
  }

  /// A device that was offline missed our request, and the broker may vouch for its last state.
  private func askThoseWhoAreBack() {
    guard !returned.isEmpty else { return }
    let names = returned
    returned = []
    renew(names.flatMap(house.doubtedTopics))
    request { names.contains($0.name) }
  }

  private func request(of isChosen: (Device) -> Bool) {
    for request in house.requests(for: isChosen) {
      guard let link = openLink(request.topic.link) else { continue }
      link.request(request)
      noteSent(request)
    }
  }

  private func noteSent(_ publication: Publication) {
    workspace.trace?("sent \(publication.summary)")
    traffic.send(.sent(publication))
  }

  private func scheduleExpiry() {
    guard house.deadline < timer?.due ?? .infinity else { return }
    timer?.registration.cancel()
    let registration = workspace.loop.at(house.deadline) { [self] in
      timer = nil
      emit(house.advance(to: .now))
    }
    timer = (house.deadline, registration)
  }
}
