import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import javax.jms.*;
import org.apache.activemq.ActiveMQConnectionFactory;

/** Sends the messages that standard input lists as JSON, in the form of amqtest.Message. */
public class Producer {
    public static void main(String[] args) throws Exception {
        Connection connection = new ActiveMQConnectionFactory("tcp://" + args[0]).createConnection();
        try {
            Session session = connection.createSession(true, Session.SESSION_TRANSACTED);
            MessageProducer producer = session.createProducer(null);
            int sent = 0;
            for (JsonNode spec : new ObjectMapper().readTree(System.in)) {
                Queue queue = session.createQueue(spec.get("Queue").asText());
                for (int n = 0; n < Math.max(1, spec.get("Copies").asInt()); n++) {
                    Message message = build(session, spec, n);
                    for (var names = spec.get("Properties").fieldNames(); names.hasNext(); ) {
                        String name = names.next();
                        message.setStringProperty(name, spec.get("Properties").get(name).asText());
                    }
                    producer.send(queue, message);
                    if (++sent % 1000 == 0) {
                        session.commit();
                    }
                }
            }
            session.commit();
        } finally {
            connection.close();
        }
    }

    static Message build(Session session, JsonNode spec, int n) throws Exception {
        String text = spec.get("Text").asText().replace("{n}", Integer.toString(n));
        switch (spec.get("Kind").asText()) {
            case "bytes":
                BytesMessage bytes = session.createBytesMessage();
                bytes.writeBytes(spec.get("Bytes").binaryValue());
                return bytes;
            case "map":
                MapMessage map = session.createMapMessage();
                for (JsonNode entry : spec.get("Entries")) {
                    map.setObject(entry.get("Key").asText(), value(entry.get("Type").asText(), entry.get("Value").asText()));
                }
                return map;
            case "object":
                return session.createObjectMessage(text);
            case "untrusted":
                return session.createObjectMessage(new java.math.BigDecimal(text));
            case "stream":
                StreamMessage stream = session.createStreamMessage();
                stream.writeString(text);
                return stream;
            default:
                return session.createTextMessage(text);
        }
    }

    static Object value(String type, String text) {
        switch (type) {
            case "boolean": return Boolean.valueOf(text);
            case "byte": return Byte.valueOf(text);
            case "short": return Short.valueOf(text);
            case "int": return Integer.valueOf(text);
            case "long": return Long.valueOf(text);
            case "float": return Float.valueOf(text);
            case "double": return Double.valueOf(text);
            case "char": return text.charAt(0);
            case "bytes": return text.getBytes(java.nio.charset.StandardCharsets.UTF_8);
            case "null": return null;
            default: return text;
        }
    }
}
