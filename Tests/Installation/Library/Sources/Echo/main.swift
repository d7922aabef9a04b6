import Glibc
import Mosquitto

// Subscribes, publishes, and prints what comes back. Port 0 makes the host a Unix socket's path.
let client = try MosquittoClient(MosquittoOptions())
try client.connect(host: CommandLine.arguments[1], port: 0)

while true {
  let interest = POLLIN | (client.wantsWrite ? POLLOUT : 0)
  var request = pollfd(fd: client.descriptor, events: Int16(interest), revents: 0)
  let isReady = poll(&request, 1, 1000) > 0
  let isBroken = Int32(request.revents) & (POLLERR | POLLHUP) != 0
  for event in (isReady ? client.process(isBroken: isBroken) : []) + client.keepAlive() {
    switch event {
    case .connected: try client.subscribe(["greeting"])
    case .subscribed:
      try client.publish(MosquittoMessage(topic: "greeting", payload: Array("hello".utf8)))
    case .message(let message):
      print(message.topic, String(decoding: message.payload, as: UTF8.self))
      client.disconnect()
      exit(0)
    case .ended(let error): throw error
    default: continue
    }
  }
}
