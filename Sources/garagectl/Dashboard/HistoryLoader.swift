import GarageCore
import GarageHistory
import GarageHistoryStore
import GarageRuntime
import Platform
import SQLite
import TextKit

/// Reads the history for the dashboard, which goes on meanwhile.
extension Workspace {
  private var worker: HistoryWorker? { history as? HistoryWorker }

  func loadHistory(
    of name: String, overLast length: Seconds,
    done: @escaping (Result<DeviceHistory, Failure>) -> Void
  ) {
    flushWatcher { self.readHistory(of: name, overLast: length, done: done) }
  }

  private func readHistory(
    of name: String, overLast length: Seconds,
    done: @escaping (Result<DeviceHistory, Failure>) -> Void
  ) {
    let scope = historyScope
    guard let device = scope.devices.first(where: { $0.name == name }) else { return }
    worker?.perform(on: scope.file) { file -> Result<DeviceHistory, Failure> in
      let clock = BootClock.current
      let time = (clock.now.wall - min(length, scope.keep ?? length))..<clock.now.wall
      do throws(SQLiteError) {
        let found = try file.read(time, in: scope, at: clock) { $0 == device }.devices
        return .success(found.first ?? DeviceHistory(device, in: time))
      } catch {
        return .failure(Failure(.usage, "cannot read the history: \(error)"))
      }
    } done: {
      done($0)
    }
  }

  /// The recorder warns of a database that cannot be used, so this does not.
  func loadRecentNumbers(count: Int, done: @escaping ([String: [Double]]) -> Void) {
    guard config.history.isOn else { return }
    let scope = historyScope
    worker?.perform(on: scope.file) {
      (try? $0.recentNumbers(count: count, since: Clock.wall - .day, in: scope)) ?? [:]
    } done: {
      done($0)
    }
  }
}
