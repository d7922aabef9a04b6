import Platform
import SystemKit
import TerminalKit
import TextKit

/// The terminal as frames out and keys in. It asks for a frame only when one is due.
final class Display {
  typealias Picture = (frame: Frame, expiry: Seconds)

  enum Input {
    case key(Key)
    /// The user has been away from the screen, or is about to be.
    case suspended
    case hungUp
  }

  private static let frameInterval: Seconds = 1.0 / 30

  private let loop: EventLoop
  private let picture: (Size) -> Picture
  private let handle: (Input) -> Void
  private var screen: FullScreen?
  private var painter: Painter
  private var parser = KeyParser()
  @AutoCancel private var frameTimer: Cancellable?
  @AutoCancel private var keyTimer: Cancellable?
  private var due = Seconds.infinity
  private var lastFrame = -Seconds.infinity

  init(
    on loop: EventLoop, hasColour: Bool, picture: @escaping (Size) -> Picture,
    handle: @escaping (Input) -> Void
  ) {
    self.loop = loop
    self.picture = picture
    self.handle = handle
    painter = Painter(hasColour: hasColour)
    screen = FullScreen(on: loop) { [weak self] in self?.react(to: $0) }
  }

  /// Something has changed. All changes until the next frame share it.
  func setNeedsFrame() { schedule(at: 0) }

  func repaint() {
    painter.forget()
    setNeedsFrame()
  }

  func close() {
    (frameTimer, keyTimer) = (nil, nil)
    screen.take()?.close()
  }

  private func react(to event: FullScreen.Change) {
    switch event {
    case .input(let bytes): deliver(parser.keys(in: bytes))
    case .invalidated: repaint()
    case .drained: setNeedsFrame()
    case .suspended: handle(.suspended)
    case .hungUp: handle(.hungUp)
    }
  }

  private func deliver(_ keys: [Key]) {
    keyTimer = parser.timeout.map { loop.after($0) { [self] in deliver(parser.flush()) } }
    for key in keys { handle(.key(key)) }
  }

  private func schedule(at time: Seconds) {
    let time = max(time, lastFrame + Self.frameInterval)
    guard time < due else { return }
    due = time
    frameTimer = loop.at(time) { [self] in draw() }
  }

  private func draw() {
    due = .infinity
    guard let screen, screen.isReady else { return }
    lastFrame = Clock.uptime
    let size = screen.size
    let (frame, expiry) = picture(Size(width: size.columns, height: size.rows))
    screen.write(frame: painter.bytes(showing: frame))
    schedule(at: expiry)
  }
}
