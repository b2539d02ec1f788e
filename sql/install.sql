-- Installs rowchute's functions. Printed by `rowchute sql`; run it as a superuser.
-- They call `rowchute serve`, which must run on each node.

CREATE OR REPLACE LIBRARY rowchute AS '/opt/rowchute/librowchute.so' LANGUAGE 'C++';

-- XML records into a table's columns.
CREATE OR REPLACE PARSER XmlParser AS LANGUAGE 'C++' NAME 'XmlParserFactory' LIBRARY rowchute FENCED;

-- XML records as JSON, for FJSONPARSER.
CREATE OR REPLACE FILTER XmlFilter AS LANGUAGE 'C++' NAME 'XmlFilterFactory' LIBRARY rowchute FENCED;

-- FIX messages into a table's columns.
CREATE OR REPLACE PARSER FixParser AS LANGUAGE 'C++' NAME 'FixParserFactory' LIBRARY rowchute FENCED;

-- FIX messages as JSON, for FJSONPARSER.
CREATE OR REPLACE FILTER FIXFilter AS LANGUAGE 'C++' NAME 'FIXFilterFactory' LIBRARY rowchute FENCED;

-- Another database's table as delimited text; with no tbl, the source for JDBCLoader.
CREATE OR REPLACE SOURCE JDBCSource AS LANGUAGE 'C++' NAME 'JDBCSourceFactory' LIBRARY rowchute FENCED;

-- A query's result into a table's columns, by name.
CREATE OR REPLACE PARSER JDBCLoader AS LANGUAGE 'C++' NAME 'JDBCLoaderFactory' LIBRARY rowchute FENCED;

-- The source for ActiveMQLoader.
CREATE OR REPLACE SOURCE ActiveMQSource AS LANGUAGE 'C++' NAME 'ActiveMQSourceFactory' LIBRARY rowchute FENCED;

-- A queue's messages into the first column, or parsed.
CREATE OR REPLACE PARSER ActiveMQLoader AS LANGUAGE 'C++' NAME 'ActiveMQLoaderFactory' LIBRARY rowchute FENCED;

-- The source for SparkSqlLoader.
CREATE OR REPLACE SOURCE SparkSqlSource AS LANGUAGE 'C++' NAME 'SparkSqlSourceFactory' LIBRARY rowchute FENCED;

-- A Spark query's result into a table's columns, in order.
CREATE OR REPLACE PARSER SparkSqlLoader AS LANGUAGE 'C++' NAME 'SparkSqlLoaderFactory' LIBRARY rowchute FENCED;

-- The CREATE TABLE for another database's table, or for a file.
CREATE OR REPLACE FUNCTION inferDdl AS LANGUAGE 'C++' NAME 'inferDdlFactory' LIBRARY rowchute FENCED;

-- Any source's rows as JSON, for FJSONPARSER; with no connect, the source for RowchuteLoader.
CREATE OR REPLACE SOURCE RowchuteSource AS LANGUAGE 'C++' NAME 'RowchuteSourceFactory' LIBRARY rowchute FENCED;

-- Any parser's records as JSON, or any filter's bytes.
CREATE OR REPLACE FILTER RowchuteFilter AS LANGUAGE 'C++' NAME 'RowchuteFilterFactory' LIBRARY rowchute FENCED;

-- Any parser's records into a table's columns.
CREATE OR REPLACE PARSER RowchuteParser AS LANGUAGE 'C++' NAME 'RowchuteParserFactory' LIBRARY rowchute FENCED;

-- Any source's rows into a table's columns.
CREATE OR REPLACE PARSER RowchuteLoader AS LANGUAGE 'C++' NAME 'RowchuteLoaderFactory' LIBRARY rowchute FENCED;
