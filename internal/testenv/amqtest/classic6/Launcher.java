import org.apache.activemq.broker.BrokerFactory;

/** Runs the broker that the file broker.xml describes. */
public class Launcher {
    public static void main(String[] args) throws Exception {
        BrokerFactory.createBroker("xbean:file:broker.xml", true).waitUntilStopped();
    }
}
