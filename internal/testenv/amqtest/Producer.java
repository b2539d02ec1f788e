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
                String target = spec.get("Queue").asText();
                Destination destination = spec.get("Topic").asBoolean() ? session.createTopic(target) : session.createQueue(target);
                compress(connection, spec.get("Compressed").asBoolean());
                for (int n = 0; n < Math.max(1, spec.get("Copies").asInt()); n++) {
                    Message message = build(session, spec, n);
                    for (var names = spec.get("Properties").fieldNames(); names.hasNext(); ) {
                        String name = names.next();
                        message.setStringProperty(name, spec.get("Properties").get(name).asText());
                    }
                    producer.send(destination, message);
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

    /** Only Classic's connection has the setting, and this file is compiled for Artemis's too. */
    static void compress(Connection connection, boolean on) throws Exception {
        if (!connection.getClass().getName().contains("artemis")) {
            connection.getClass().getMethod("setUseCompression", boolean.class).invoke(connection, on);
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
