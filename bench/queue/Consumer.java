import java.sql.DriverManager;
import java.sql.PreparedStatement;
import javax.jms.*;
import org.apache.activemq.ActiveMQConnectionFactory;

/**
 * Moves COUNT text messages from the queue "bench" to the table "bench", and acknowledges each
 * BATCH of them once it is stored. It keeps no ledger, so a crash would store some twice.
 *
 * Usage: Consumer BROKER JDBC_URL COUNT BATCH
 */
public class Consumer {
    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[2]), batch = Integer.parseInt(args[3]);
        Connection broker = new ActiveMQConnectionFactory("tcp://" + args[0]).createConnection();
        try (java.sql.Connection database = DriverManager.getConnection(args[1])) {
            database.setAutoCommit(batch == 1);
            PreparedStatement insert = database.prepareStatement("insert into bench (message_id, body) values (?, ?)");
            Session session = broker.createSession(false, Session.CLIENT_ACKNOWLEDGE);
            MessageConsumer consumer = session.createConsumer(session.createQueue("bench"));
            broker.start();
            for (int n = 1; n <= count; n++) {
                TextMessage message = (TextMessage) consumer.receive();
                insert.setString(1, message.getJMSMessageID());
                insert.setString(2, message.getText());
                if (batch == 1) {
                    insert.executeUpdate();
                    message.acknowledge();
                    continue;
                }
                insert.addBatch();
                if (n % batch == 0 || n == count) {
                    insert.executeBatch();
                    database.commit();
                    message.acknowledge();
                }
            }
        } finally {
            broker.close();
        }
    }
}
