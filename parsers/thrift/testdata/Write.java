import java.io.*;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.SequenceFile.Writer;
import org.apache.hadoop.io.compress.*;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.thrift.TSerializer;
import org.apache.thrift.protocol.*;

/** Writes the same orders in every layout, and prints their values, one order to a line. */
public class Write {
  /** Has Thadoop's framing. */
  public static class Compact implements Writable {
    byte[] bytes;
    public void write(DataOutput out) throws IOException { WritableUtils.writeVInt(out, bytes.length); out.write(bytes); }
    public void readFields(DataInput in) { throw new UnsupportedOperationException(); }
  }

  static final Random random = new Random(8);
  static final StringBuilder expected = new StringBuilder();

  static <T> T put(String path, T value) {
    expected.append(path).append('=').append(value).append('\t');
    return value;
  }

  static Order order(int n) {
    long[] edges = {Long.MIN_VALUE, Long.MAX_VALUE, 0, -1};
    Order o = new Order().setId(put("id", n < edges.length ? edges[n] : random.nextLong() >> random.nextInt(64)));
    if (n % 3 > 0) o.setNote(put("note", n == 500 ? new java.math.BigInteger(1200000, random).toString(16) : "né😀,\"".repeat(random.nextInt(20))));
    o.setRush(put("rush", random.nextBoolean())).setLate(put("late", random.nextBoolean()));
    o.setGrade(put("grade", (byte) random.nextInt()));
    o.setWeight(n == 0 ? Double.NaN : n == 1 ? Double.NEGATIVE_INFINITY : random.nextInt() / 8.0);
    put("weight", n < 2 ? "" + o.weight : BigDecimal.valueOf(o.weight).stripTrailingZeros().toPlainString());
    byte[] token = new byte[random.nextInt(9)];
    random.nextBytes(token);
    put("token", HexFormat.of().formatHex(token));
    o.setToken(ByteBuffer.wrap(token)).setStatus(put("status", Status.values()[n % 3]));
    if (n % 2 == 0) o.setAddress(new Address(put("address.city", "Kyōto")).setFloor(put("address.floor", (short) random.nextInt())));
    for (int i = random.nextInt(20); i > 0; i--) {
      Line line = new Line(put("lines.sku", "s" + i));
      o.addToLines(i % 2 == 0 ? line : line.setPrice(put("lines.price", random.nextLong())));
    }
    o.setCodes(new LinkedHashSet<>(List.of(put("codes", Integer.MIN_VALUE), put("codes", n))));
    o.setFlags(new LinkedHashMap<>());
    for (int i = n % 3; i > 0; i--) o.putToFlags(put("flags.key", "k" + i), List.of(put("flags.value", true), put("flags.value", false)));
    o.setPayment(n % 2 == 0 ? Payment.card(put("payment.card", "visa")) : Payment.cash(put("payment.cash", false)));
    o.setGrid(List.of(List.of(put("grid.item", (short) 1), put("grid.item", (short) -2)), List.of()));
    o.setTries(n);
    if (n % 2 == 0) { o.unsetTries(); o.unsetStage(); } else o.setStage(Status.LOST);
    put("tries", n % 2 == 0 ? new Order().tries : n);
    put("stage", n % 2 == 0 ? new Order().stage : o.stage);
    o.setTree(new Tree(put("tree.size", 1)).setBranches(List.of(new Tree(2).setBranches(List.of(new Tree(n))))));
    put("tree.branches", "{\"size\":2,\"branches\":[{\"size\":" + n + "}]}");
    o.setLegacy(new Legacy(put("legacy.first", "old"), put("legacy.second", n)));
    put("offset", n);
    expected.append('\n');
    return o;
  }

  public static void main(String[] args) throws Exception {
    List<Order> orders = new ArrayList<>();
    for (int n = 0; n < 1200; n++) orders.add(order(n));
    System.out.print(expected);
    write(args[0], orders, CompressionType.NONE, DefaultCodec.class);
    for (Class<? extends CompressionCodec> codec : List.of(DefaultCodec.class, GzipCodec.class, SnappyCodec.class, Lz4Codec.class)) {
      write(args[0], orders, CompressionType.RECORD, codec);
      write(args[0], orders, CompressionType.BLOCK, codec);
    }
    write(args[0], orders, CompressionType.BLOCK, BZip2Codec.class);
  }

  static void write(String folder, List<Order> orders, CompressionType type, Class<? extends CompressionCodec> codec) throws Exception {
    Configuration conf = new Configuration();
    conf.setInt("io.seqfile.compress.blocksize", 100000);
    for (boolean compact : new boolean[] {true, false}) {
      TSerializer thrift = new TSerializer(compact ? new TCompactProtocol.Factory() : new TBinaryProtocol.Factory());
      String name = folder + "/" + type + "-" + codec.getSimpleName() + (compact ? "-compact" : "-binary");
      try (FSDataOutputStream out = new FSDataOutputStream(new BufferedOutputStream(new FileOutputStream(name)), null);
          Writer writer = SequenceFile.createWriter(conf, Writer.stream(out), Writer.keyClass(compact ? Text.class : LongWritable.class),
              Writer.valueClass(compact ? Compact.class : BytesWritable.class), Writer.compression(type, ReflectionUtils.newInstance(codec, conf)))) {
        int n = 0;
        for (Order order : orders) {
          Compact value = new Compact();
          value.bytes = thrift.serialize(order);
          writer.append(compact ? new Text("" + n) : new LongWritable(n), compact ? value : new BytesWritable(value.bytes));
          if (++n % 400 == 0) writer.sync();
        }
      }
    }
  }
}
