import GarageAlerts
import GarageCore
import GarageViews
import Platform
import TextKit

extension Workspace {
  /// Makes one try to deliver `notice`. `done` runs once, and never before this returns.
  package func send(
    _ notice: Notice, id: String = RandomID.next(), by notifier: Notifier,
    done: @escaping (DeliveryResult) -> Void
  ) {
    var notifier = notifier
    if case .command(let arguments) = notifier.channel {
      notifier.channel = .command(file.resolve(command: arguments))
    }
    trace?("telling \(notifier.name): \(notice.message)")
    let stamp = { (time: Seconds) in Timestamp(time, offset: Clock.zoneOffset(at: time)).iso }
    notifier.send(notice, id: id, at: .now, stamp: stamp, on: loop, done: done)
  }
}
