-- Another database as an external table.
-- It needs a connection named shop, listed under sidecar.allow.connections.

CREATE EXTERNAL TABLE live_orders (
    id INT,
    status VARCHAR(10),
    total NUMERIC(12,2),
    placed TIMESTAMPTZ
) AS COPY WITH SOURCE JDBCSource()
PARSER JDBCLoader(connect='@shop', query='SELECT * FROM orders')
ABORT ON ERROR;

-- From Vertica 10.1, PostgreSQL is asked for these three columns and these rows only.
SELECT id, total FROM live_orders WHERE id > 99990 AND status = 'paid';
