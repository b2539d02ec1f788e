import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.SequenceFile.*;
import org.apache.hadoop.io.compress.*;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.thrift.*;
import org.apache.thrift.protocol.*;

/** "write FILE LAYOUT ROWS" makes an input, and "read FILE THREADS" prints it as rowchute rows does. */
public class Peer {
  static final Configuration conf = new Configuration();

  /** Has Thadoop's framing. */
  public static class Compact implements Writable {
    byte[] bytes = new byte[0];
    int size;
    public void write(DataOutput out) throws IOException { WritableUtils.writeVInt(out, size); out.write(bytes, 0, size); }
    public void readFields(DataInput in) throws IOException {
      if ((size = WritableUtils.readVInt(in)) > bytes.length) bytes = new byte[2 * size];
      in.readFully(bytes, 0, size);
    }
  }

  public static void main(String[] args) throws Exception {
    if (args[0].equals("write")) {
      write(args[1], args[2], Integer.parseInt(args[3]));
      return;
    }
    long size = new File(args[1]).length(), split = size / Integer.parseInt(args[2]) + 1;
    for (long start = 0; start < size; start += split) {
      long from = start;
      new Thread(() -> {
        try {
          read(args[1], from, from + split, size);
        } catch (Exception e) {
          e.printStackTrace();
          System.exit(1);
        }
      }).start();
    }
  }

  static void write(String path, String layout, int rows) throws Exception {
    boolean compact = !layout.equals("plain");
    TSerializer thrift = new TSerializer(compact ? new TCompactProtocol.Factory() : new TBinaryProtocol.Factory());
    CompressionCodec codec = layout.equals("snappy") ? ReflectionUtils.newInstance(SnappyCodec.class, conf) : ReflectionUtils.newInstance(DefaultCodec.class, conf);
    String[] words = "Kyoto Lima Oslo Zürich Accra leave with neighbour gift wrap fragile call first".split(" ");
    Random random = new Random(1);
    try (FSDataOutputStream out = new FSDataOutputStream(new BufferedOutputStream(new FileOutputStream(path)), null);
        SequenceFile.Writer writer = SequenceFile.createWriter(conf, SequenceFile.Writer.stream(out), SequenceFile.Writer.keyClass(NullWritable.class),
            SequenceFile.Writer.valueClass(compact ? Compact.class : BytesWritable.class),
            SequenceFile.Writer.compression(compact ? CompressionType.BLOCK : CompressionType.NONE, codec))) {
      Compact value = new Compact();
      for (int n = 0; n < rows; n++) {
        Order o = new Order(n, 1767225600000L + random.nextInt(1 << 30), Status.values()[random.nextInt(4)], random.nextBoolean(),
            (random.nextInt(9999) * 100 + 1 + random.nextInt(99)) / 100.0,
            new Customer("customer-" + random.nextInt(100000), words[random.nextInt(5)]), new ArrayList<>());
        for (int i = random.nextInt(4); i >= 0; i--) o.addToLines(new Line("SKU-" + random.nextInt(50000), 1 + random.nextInt(20)));
        if (n % 3 == 0) o.setNote(words[random.nextInt(13)] + " " + words[random.nextInt(13)] + " " + words[random.nextInt(13)]);
        value.size = (value.bytes = thrift.serialize(o)).length;
        writer.append(NullWritable.get(), compact ? value : new BytesWritable(value.bytes));
      }
    }
  }

  static void read(String path, long start, long end, long size) throws Exception {
    RawLocalFileSystem disk = new RawLocalFileSystem();
    disk.initialize(java.net.URI.create("file:///"), conf);
    try (SequenceFile.Reader reader = new SequenceFile.Reader(conf, SequenceFile.Reader.stream(disk.open(new Path(path), 1 << 16)), SequenceFile.Reader.length(size))) {
      if (start > 0) reader.sync(start);
      boolean compact = reader.getValueClass() == Compact.class;
      TDeserializer thrift = new TDeserializer(compact ? new TCompactProtocol.Factory() : new TBinaryProtocol.Factory());
      Compact framed = new Compact();
      BytesWritable bytes = new BytesWritable();
      Order o = new Order();
      StringBuilder out = new StringBuilder();
      for (long at = reader.getPosition(); reader.next(NullWritable.get(), compact ? framed : bytes) && !(at >= end && reader.syncSeen()); at = reader.getPosition()) {
        o.clear();
        thrift.deserialize(o, compact ? framed.bytes : bytes.getBytes(), 0, compact ? framed.size : bytes.getLength());
        append(out, o);
        if (out.length() > 1 << 16) flush(out);
      }
      flush(out);
    }
  }

  // No value needs an escape, which spares this side a check that rowchute makes.
  static void append(StringBuilder out, Order o) {
    out.append(o.id).append('|').append(o.placed).append("|'").append(o.status.name()).append("'|").append(o.rush).append('|').append(o.total);
    out.append("|'").append(o.customer.name).append("'|'").append(o.customer.city).append("'|'");
    for (Line line : o.lines) out.append(line.sku).append(',');
    out.setLength(out.length() - 1);
    out.append("'|'");
    for (Line line : o.lines) out.append(line.quantity).append(',');
    out.setLength(out.length() - 1);
    out.append("'|");
    if (o.note != null) out.append('\'').append(o.note).append('\'');
    out.append('\n');
  }

  static void flush(StringBuilder out) throws IOException {
    System.out.write(out.toString().getBytes(StandardCharsets.UTF_8));
    out.setLength(0);
  }
}
