import java.io.BufferedWriter;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;

/** Streams a query over JDBC and prints its rows as CSV. Arguments: URL USER PASSWORD QUERY. */
public class Reader {
    public static void main(String[] args) throws Exception {
        try (Connection connection = DriverManager.getConnection(args[0], args[1], args[2]);
                Statement statement = connection.createStatement();
                Writer out = new BufferedWriter(new OutputStreamWriter(System.out, StandardCharsets.UTF_8), 1 << 18)) {
            connection.setAutoCommit(false); // or the driver holds the whole result
            statement.setFetchSize(10_000);
            ResultSet rows = statement.executeQuery(args[3]);
            int width = rows.getMetaData().getColumnCount();
            StringBuilder line = new StringBuilder();
            while (rows.next()) {
                line.setLength(0);
                for (int i = 1; i <= width; i++) {
                    append(line, rows.getString(i));
                    line.append(i < width ? ',' : '\n');
                }
                out.append(line);
            }
        }
    }

    private static void append(StringBuilder line, String value) {
        if (value == null) {
            return;
        }
        if (value.isEmpty() || value.indexOf(',') >= 0 || value.indexOf('"') >= 0 || value.indexOf('\n') >= 0) {
            line.append('"').append(value.replace("\"", "\"\"")).append('"');
        } else {
            line.append(value);
        }
    }
}
