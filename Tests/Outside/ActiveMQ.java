import org.apache.activemq.broker.BrokerService;

/** An ActiveMQ that speaks MQTT on a loopback port, and stores nothing. */
class ActiveMQ {
  public static void main(String[] arguments) throws Exception {
    BrokerService broker = new BrokerService();
    broker.setPersistent(false);
    broker.setUseJmx(false);
    broker.addConnector("mqtt://127.0.0.1:" + arguments[0]);
    broker.start();
    broker.waitUntilStopped();
  }
}
