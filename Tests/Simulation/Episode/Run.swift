import GarageConfig
import GarageCore
import GarageRuntime
import SimulatedWorld
import SimulationJudge
import TextKit

/// One garagectl process, with a tap on its link and an eye on what it shows.
final class Run: Wiretap {
  let number: Int
  let program: Garagectl
  /// The names that a watcher was given; nil for any other process.
  let watched: [String]?
  /// Whether the link goes as its press sets off, so that the broker never has that.
  var losesLinkAtPress = false
  private unowned let episode: Episode
  private let recorder: Recorder
  private var session: SimulatedBroker.Session?
  private var others: [SimulatedBroker.Session] = []
  private var frozenUntil: Time = 0
  /// When the broker sent the last packet that the process has read.
  private var horizon: Time
  private var lastRoundTrip: Time = -.infinity
  /// What the user has asked for, and garagectl has not begun yet.
  private var wishes: [(name: String, options: CommandOptions, command: Command, index: Int?)] = []
  private var underWay: [(request: CommandRequest, index: Int)] = []

  var process: SimulatedProcess { program.process }
  var isWatcher: Bool { watched != nil }
  private var now: Time { recorder.world.now }

  init(watching watched: [String]?, in episode: Episode) throws(Failure) {
    self.watched = watched
    self.episode = episode
    recorder = episode.recorder
    program = try Garagectl(on: episode.machine, config: episode.config)
    number = recorder.record.processes.count
    horizon = recorder.world.now
    let doors = watched == nil ? [] : Set(episode.household.doors.indices)
    recorder.record.processes.append(ProcessRecord(watching: doors, start: now))
    begin(.disconnected)
    process.wiretap = self
    program.listener = { [weak self] in self?.see($0) }
    process.cleanUps.append { [unowned self] in
      recorder.record.processes[number].end = now
      if isWatcher { tell("has ended") }
    }
  }

  func tell(_ text: @autoclosure () -> String) { recorder.tell("#\(number) \(text())") }

  // MARK: Troubles

  func suspend(for time: Time) {
    guard process.state == .running else { return }
    process.suspend()
    suffer(.suspended, for: time, then: process.resume)
  }

  /// As in a write that blocks. To others it does not look stopped.
  func hang(for time: Time) {
    guard process.state == .running else { return }
    process.hang()
    suffer(.suspended, for: time, then: process.resume)
  }

  func lag(for time: Time) {
    guard !process.isLagging else { return }
    process.isLagging = true
    suffer(.lagging, for: time) { self.process.isLagging = false }
  }

  /// The network keeps its packets, and passes them on afterwards.
  func freeze(for time: Time) {
    frozenUntil = max(frozenUntil, now + time)
    suffer(.frozen, for: time) {}
  }

  func cutLink() {
    tell("loses its link")
    (others + [session].compactMap { $0 }).forEach(recorder.world.broker.disconnect)
  }

  /// Ctrl-C, or SIGTERM.
  func interrupt() {
    tell("is told to end")
    process.receive { [self] in
      for (_, index) in underWay {
        recorder.record.commands[index].interrupted = min(
          now, recorder.record.commands[index].interrupted)
      }
    }
    program.terminate()
  }

  func kill() {
    guard process.state != .dead else { return }
    tell("is killed")
    process.kill()
  }

  private func suffer(_ trouble: ProcessRecord.Trouble, for time: Time, then: @escaping () -> Void)
  {
    tell("is \(trouble) until \((now + time).clock)")
    recorder.record.processes[number].troubles.append((trouble, now, now + time))
    recorder.world.after(time, then)
  }

  private func begin(_ trouble: ProcessRecord.Trouble) {
    guard !recorder.record.processes[number].troubles.contains(where: { $0.end == .infinity })
    else { return }
    recorder.record.processes[number].troubles.append((trouble, now, .infinity))
  }

  // MARK: Wiretap

  func delay() -> Seconds { max(0, frozenUntil - now) + episode.packetDelay() }

  func connectedAside(_ session: SimulatedBroker.Session) { others.append(session) }

  func connected(_ session: SimulatedBroker.Session?) {
    self.session = session
    guard session != nil else { return begin(.disconnected) }
    let troubles = recorder.record.processes[number].troubles
    guard let index = troubles.firstIndex(where: { $0.end == .infinity }) else { return }
    // The retained messages are still to come.
    recorder.record.processes[number].troubles[index].end = now + 1
  }

  func processSends(_ topic: String, _ payload: String) -> () -> Void {
    tell("sends \(topic) \(payload)")
    if payload == "ON", let door = episode.household.doors.firstIndex(where: { $0.buzzer == topic })
    {
      return { [self] in recorder.record.doors[door].warnings.append(now) }
    }
    guard
      let door = episode.controllers.first(where: { $0.firmware.order(topic, payload) != nil })?
        .door
    else { return episode.noteForHub(topic, payload) }
    if losesLinkAtPress { recorder.world.after(0, cutLink) }
    var press = SimulationJudge.Press(door: door, by: number, at: now)
    (press.horizon, press.lastRoundTrip) = (horizon, lastRoundTrip)
    if case .goTo = episode.controllers[door].firmware.order(topic, payload) {
      press.hasDirection = true
    }
    let index = recorder.record.presses.count
    recorder.record.presses.append(press)
    return { [self] in
      recorder.record.presses[index].arrived = now
      recorder.arrivingPress = index
    }
  }

  func brokerSends(_ message: (topic: String, payload: String, isRetained: Bool)?) -> () -> Void {
    let sent = now
    guard let (topic, payload, isRetained) = message else {
      return { [self] in (horizon, lastRoundTrip) = (sent, now) }
    }
    let words = recorder.words(topic, payload, isRetained: isRetained)
    return { [self] in
      horizon = sent
      if isRetained { tell("reads retained \(topic) \(payload)") }
      let hearing = Hearing(by: number, at: now, isLive: !isRetained)
      for index in words { recorder.record.words[index].hearings.append(hearing) }
    }
  }

  // MARK: What the user asks and sees

  /// A scene's step goes on record only once it begins.
  func expect(_ command: Command, to name: String, _ options: CommandOptions, isStep: Bool) {
    wishes.append((name, options, command, isStep ? nil : recorder.record.commands.count))
    if !isStep { recorder.record.commands.append(command) }
  }

  /// `asked` is when the user began to wait for this answer.
  func says(_ state: String, of name: String, asked: Time) {
    tell("says \(name) is \(state)")
    guard let door = episode.household.door(named: name) else { return }
    let claim = state == "assumed-closed" ? .known.subtracting(.open) : States(named: state)
    let answer = Answer(
      claim ?? [], door: door, by: number, asked: asked,
      horizon: asked < now ? max(horizon, asked) : horizon, time: now)
    if claim != nil {
      recorder.record.answers.append(answer)
    } else if !isWatcher {
      recorder.record.blanks.append(answer)
    }
  }

  func shows(_ status: DeviceStatus, asked: Time) {
    says(status.word, of: status.name, asked: asked)
  }

  private func see(_ event: Event) {
    episode.noteForHub(event, in: self)
    switch event {
    case .state(let report) where isWatcher && !report.isRepeat:
      shows(report.status, asked: now)
    case .command(let request, let stage): follow(request, to: stage)
    case .connection(_, let state) where isWatcher: tell("has its link \(state.name)")
    default: break
    }
  }

  private func follow(_ request: CommandRequest, to stage: CommandStage) {
    guard case .door(let order) = request.command else { return }
    // A hub's repeats are equal, and differ only in whether they have pressed.
    let hasPressed = if case .ended(let result) = stage { result.hasPressed } else { false }
    let equals = underWay.indices.filter { underWay[$0].request == request }
    let place =
      equals.first { place in
        recorder.record.presses.contains { $0.command == underWay[place].index } == hasPressed
      } ?? equals.first
    switch stage {
    case .started:
      let wish = wishes.firstIndex {
        $0.name == request.device.name && $0.options == request.options
          && $0.command.verb.rawValue == order.verb.rawValue
      }
      guard let (_, _, asked, index) = wish.map({ wishes.remove(at: $0) }) else { return }
      underWay.append((request, index ?? recorder.record.commands.count))
      guard index == nil else { return }
      tell("comes to \(request.label)")
      recorder.record.commands.append(
        Command(
          asked.verb, door: asked.door, flags: asked.flags, by: number, at: now,
          timeout: asked.timeout))
    case .pressed:
      let press = recorder.record.presses.lastIndex { $0.process == number && $0.command == nil }
      if let press, let place { recorder.record.presses[press].command = underWay[place].index }
    case .ended(let result):
      tell("exits \(result.code.rawValue): \(result.message)")
      guard let index = place.map({ underWay.remove(at: $0).index }) else { return }
      recorder.record.commands[index].end = now
      recorder.record.commands[index].exit = result.code.rawValue
    default: break
    }
  }

  /// garagectl has taken what it will of the doors that were named.
  func dropWishes() {
    for index in wishes.compactMap(\.index) { recorder.record.commands[index].end = now }
    wishes.removeAll { $0.index != nil }
  }
}
