import java.io.*;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.hive.ql.parse.*;
import org.apache.hadoop.hive.serde2.thrift.ThriftDeserializer;
import org.apache.hadoop.io.*;
import org.apache.thrift.TDeserializer;
import org.apache.thrift.protocol.TCompactProtocol;

/** Parses each .sql file as Hive does, and prints the rows of each other file, read in splits. */
public class Read {
  /** Has Thadoop's framing. */
  public static class Compact implements Writable {
    byte[] bytes;
    public void readFields(DataInput in) throws IOException { in.readFully(bytes = new byte[WritableUtils.readVInt(in)]); }
    public void write(DataOutput out) { throw new UnsupportedOperationException(); }
  }

  static void parse(String sql) throws Exception {
    ParseDriver driver = new ParseDriver();
    HiveLexer lexer = driver.new HiveLexerX(driver.new ANTLRNoCaseStringStream(sql)) {
      protected boolean allowQuotedId() { return true; } // Hive's default
    };
    HiveParser parser = new HiveParser(new org.antlr.runtime.TokenRewriteStream(lexer));
    parser.setTreeAdaptor(ParseDriver.adaptor);
    parser.statement();
    if (lexer.getNumberOfSyntaxErrors() + parser.getNumberOfSyntaxErrors() > 0) throw new IllegalArgumentException(sql);
  }

  public static void main(String[] paths) throws Exception {
    Configuration conf = new Configuration();
    Properties table = new Properties();
    table.put("serialization.class", "Row");
    table.put("serialization.format", "org.apache.thrift.protocol.TBinaryProtocol");
    ThriftDeserializer hive = new ThriftDeserializer();
    hive.initialize(conf, table);
    TDeserializer compact = new TDeserializer(new TCompactProtocol.Factory());
    RawLocalFileSystem disk = new RawLocalFileSystem();
    disk.initialize(java.net.URI.create("file:///"), conf);
    StringBuilder out = new StringBuilder();
    for (String path : paths) {
      if (path.endsWith(".sql")) {
        parse(java.nio.file.Files.readString(new File(path).toPath()));
        continue;
      }
      long size = new File(path).length(), split = size / 3 + 1;
      for (long start = 0; start < size; start += split) {
        try (SequenceFile.Reader reader = new SequenceFile.Reader(conf, SequenceFile.Reader.stream(disk.open(new Path(path))), SequenceFile.Reader.length(size))) {
          if (start > 0) reader.sync(start);
          Writable value = (Writable) reader.getValueClass().getConstructor().newInstance();
          for (long at = reader.getPosition(); reader.next(NullWritable.get(), value) && !(at >= start + split && reader.syncSeen()); at = reader.getPosition()) {
            Row row = new Row();
            if (value instanceof Compact) compact.deserialize(row, ((Compact) value).bytes);
            else row = (Row) hive.deserialize(value);
            out.append(row).append('\n');
          }
        }
      }
      out.append('\n');
    }
    System.out.print(out);
  }
}
