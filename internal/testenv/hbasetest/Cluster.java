import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.LocalHBaseCluster;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.regionserver.InternalScanner;
import org.apache.hadoop.hbase.rest.RESTServer;
import org.apache.hadoop.hbase.zookeeper.MiniZooKeeperCluster;

/**
 * Runs ZooKeeper, a master, a region server and the REST gateway on loopback, with their files in the current
 * folder. The arguments are the ports of ZooKeeper, the gateway and the control server.
 */
public class Cluster {
  public static void main(String[] ports) {
    try {
      start(ports);
    } catch (Throwable failure) {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1); // the servers' threads would keep the process alive
    }
  }

  static void start(String[] ports) throws Exception {
    Configuration conf = configure(ports[0], ports[1]);
    MiniZooKeeperCluster zooKeeper = new MiniZooKeeperCluster(conf);
    zooKeeper.addClientPort(Integer.parseInt(ports[0]));
    zooKeeper.setTickTime(60_000); // a session may then outlast any pause on a busy machine
    zooKeeper.startup(new File("zookeeper").getAbsoluteFile());
    new LocalHBaseCluster(conf).startup();
    new RESTServer(conf).run();

    Admin admin = ConnectionFactory.createConnection(conf).getAdmin();
    HttpServer control = HttpServer.create(new InetSocketAddress("127.0.0.1", Integer.parseInt(ports[2])), 0);
    control.createContext("/", exchange -> serve(admin, exchange));
    control.start();
  }

  static Configuration configure(String zooKeeperPort, String gatewayPort) {
    Configuration conf = HBaseConfiguration.create();
    conf.set("hbase.rootdir", new File("data").getAbsoluteFile().toURI().toString());
    conf.set("hbase.zookeeper.property.clientPort", zooKeeperPort);
    conf.set("hbase.rest.port", gatewayPort);
    for (String setting : List.of("zookeeper.quorum", "master.hostname", "master.ipc.address",
        "unsafe.regionserver.hostname", "regionserver.ipc.address", "rest.host")) {
      conf.set("hbase." + setting, "127.0.0.1");
    }
    for (String server : List.of("master", "regionserver", "rest")) {
      conf.setInt("hbase." + server + ".info.port", -1);
    }
    conf.setBoolean(LocalHBaseCluster.ASSIGN_RANDOM_PORTS, true);
    conf.setBoolean("hbase.unsafe.stream.capability.enforce", false); // a local disk is not HDFS
    conf.set("hbase.wal.provider", "filesystem");
    conf.set("hbase.coprocessor.user.region.classes", Damage.class.getName());
    conf.setInt("zookeeper.session.timeout", 600_000);
    conf.setInt("hbase.master.start.timeout.localHBaseCluster", 300_000);
    conf.setInt("hbase.master.init.timeout.localHBaseCluster", 300_000);
    // The rest shorten waits. The last makes a small table take many calls, so that one can fail.
    conf.setInt("hbase.master.wait.on.regionservers.maxtostart", 1);
    conf.setInt("hbase.regionserver.msginterval", 200);
    conf.setInt("hbase.procedure.remote.dispatcher.delay.msec", 5);
    conf.setInt("hbase.assignment.dispatch.wait.msec", 5);
    conf.setInt("hbase.client.pause", 20);
    conf.setInt("hbase.client.retries.number", 6);
    conf.setInt("hbase.client.scanner.caching", 20);
    return conf;
  }

  /** Does what the gateway has no request for. The path is /ACTION/TABLE, and the body has a key in base64 a line. */
  static void serve(Admin admin, HttpExchange exchange) throws IOException {
    String[] path = exchange.getRequestURI().getPath().split("/");
    TableName table = TableName.valueOf(path[2]);
    byte[][] keys = new String(exchange.getRequestBody().readAllBytes()).lines()
        .map(Base64.getDecoder()::decode).toArray(byte[][]::new);
    switch (path[1]) {
      case "create" -> {
        TableDescriptor descriptor = TableDescriptorBuilder.newBuilder(table)
            .setColumnFamily(ColumnFamilyDescriptorBuilder.of("cf"))
            .setColumnFamily(ColumnFamilyDescriptorBuilder.of("ext")).build();
        admin.createTable(descriptor, keys.length == 0 ? null : keys);
      }
      case "disable" -> admin.disableTable(table);
      case "enable" -> admin.enableTable(table);
      case "corrupt" -> Damage.corruptRows.put(table, keys[0]);
      case "fail-once" -> Damage.failingOnce.add(table);
      default -> throw new IOException("no action " + path[1]);
    }
    exchange.sendResponseHeaders(204, -1);
    exchange.close();
  }

  /** Makes a region server's scans fail, as they do on a damaged file. */
  public static class Damage implements RegionCoprocessor, RegionObserver {
    static final Map<TableName, byte[]> corruptRows = new ConcurrentHashMap<>();
    static final Set<TableName> failingOnce = ConcurrentHashMap.newKeySet();

    @Override
    public Optional<RegionObserver> getRegionObserver() {
      return Optional.of(this);
    }

    @Override
    public boolean postScannerNext(ObserverContext<RegionCoprocessorEnvironment> context, InternalScanner scanner,
        List<Result> rows, int limit, boolean hasNext) throws IOException {
      TableName table = context.getEnvironment().getRegionInfo().getTable();
      byte[] corrupt = corruptRows.get(table);
      if (failingOnce.remove(table) || rows.stream().anyMatch(row -> Arrays.equals(row.getRow(), corrupt))) {
        throw new DoNotRetryIOException("a block cannot be read");
      }
      return hasNext;
    }
  }
}
