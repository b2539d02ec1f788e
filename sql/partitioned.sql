-- One table of another database, read by all nodes at once.
-- It needs a connection named shop, in the config of each node's sidecar.

-- This prints a CREATE TABLE to start from.
SELECT inferDdl('@shop', 'orders', '');

CREATE TABLE IF NOT EXISTS orders (
    id INT,
    status VARCHAR(10),
    total NUMERIC(12,2),
    placed TIMESTAMPTZ
);

-- The source chooses the nodes, and each node's loader reads its own share of id.
COPY orders WITH SOURCE JDBCSource(nodes='ALL NODES')
PARSER JDBCLoader(connect='@shop', from_table='orders', partition_column='id')
ABORT ON ERROR;

-- The Java original's form sends delimited text, and columns match by position.
CREATE TABLE IF NOT EXISTS paid_orders LIKE orders;

COPY paid_orders WITH SOURCE JDBCSource(jdbcUri='@shop', tbl='orders', conditions='status = ''paid''', partitions='id', nodes='ALL NODES')
ENFORCELENGTH ABORT ON ERROR;
