import java.sql.*;

/**
 * Drives a server with Vertica's JDBC driver, and prints what it gets back.
 *
 * <p>usage: java -cp DRIVER Client.java HOST:PORT USER PASSWORD
 */
public class Client {
    public static void main(String[] args) throws SQLException {
        String url = "jdbc:vertica://" + args[0] + "/test?TLSmode=require";
        try {
            DriverManager.getConnection(url, args[1], "wrong").close();
        } catch (SQLException e) {
            System.out.println(e.getSQLState());
        }
        try (Connection connection = DriverManager.getConnection(url, args[1], args[2])) {
            connection.setAutoCommit(false);
            Statement statement = connection.createStatement();
            statement.execute("CREATE TABLE t (id INT, note VARCHAR(9), price NUMERIC(5,2), ok BOOLEAN, took INTERVAL DAY TO SECOND(4))");
            // The driver turns every COPY into COPY LOCAL, which rowchute never sends.
            String insert = "INSERT INTO t VALUES (1, 'a|b', 1.005, true, '1 02:03:04.0005'), (2, '', NULL, NULL, NULL)";
            System.out.println(connection.prepareStatement(insert).executeUpdate());
            connection.commit();
            statement.execute("DELETE FROM t");
            connection.rollback();
            print(connection.prepareStatement("SELECT * FROM t ORDER BY id").executeQuery());
            for (String sql : new String[] {"SELECT * FROM absent", "SELECT * FROM absent.t", "CREATE TABLE t (n INT)"}) {
                try {
                    statement.execute(sql);
                } catch (SQLException e) {
                    System.out.println(e.getSQLState() + (e.getMessage().contains("ROLLBACK") ? " ROLLBACK" : " ERROR"));
                }
            }
        }
    }

    static void print(ResultSet rows) throws SQLException {
        ResultSetMetaData columns = rows.getMetaData();
        while (rows.next()) {
            StringBuilder line = new StringBuilder();
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                line.append(columns.getColumnTypeName(i)).append('=').append(rows.getString(i)).append(';');
            }
            System.out.println(line);
        }
    }
}
