-- A Spark query as an external table.
-- With no connect, the loader uses the connection named spark, such as
-- spark://etl@lake:10000/default, which sidecar.allow.connections must list.

-- Columns match by position.
CREATE EXTERNAL TABLE squares (
    n INT,
    square INT
) AS COPY WITH SOURCE SparkSqlSource()
PARSER SparkSqlLoader(query='SELECT id, id * id AS product FROM range(1000)');

-- From Vertica 10.1, Spark itself applies the condition.
SELECT square FROM squares WHERE n < 10;
