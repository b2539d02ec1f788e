-- Messages from an ActiveMQ queue.
-- It needs a connection named broker, listed under sidecar.allow.connections.
--
-- A function never learns whether its COPY committed. For exactly once with no
-- one watching, use a scheduled job of `rowchute serve`.

-- A look at the queue takes nothing from it.
CREATE EXTERNAL TABLE waiting (
    body VARCHAR(65000)
) AS COPY WITH SOURCE ActiveMQSource()
PARSER ActiveMQLoader(connect='@broker', topic='orders', browse=true);

SELECT count(*) FROM waiting;

-- With browse=false, a COPY takes up to 1,000 messages, each into the first column.
CREATE TABLE IF NOT EXISTS inbox (
    message VARCHAR(65000)
);

COPY inbox WITH SOURCE ActiveMQSource()
PARSER ActiveMQLoader(connect='@broker', topic='orders', browse=false)
ABORT ON ERROR;

-- Or it parses them.
CREATE TABLE IF NOT EXISTS queued_books (
    title_text VARCHAR(200),
    year_text INT
);

COPY queued_books WITH SOURCE ActiveMQSource()
PARSER ActiveMQLoader(connect='@broker', topic='books', browse=false, messages=20000, parser='xml', document='book')
REJECTED DATA AS TABLE queued_books_rejects;

-- After a rollback, `rowchute journal` or the UDx log gives the batch's ID:
--   COPY inbox WITH SOURCE ActiveMQSource()
--   PARSER ActiveMQLoader(connect='@broker', topic='orders', replay='20260302-143000-k3xq7m2a');
