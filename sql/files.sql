-- Files that the sidecars read themselves, shared out among the nodes.
-- Every node must see the same folder, listed under sidecar.allow.folders.

CREATE TABLE IF NOT EXISTS all_messages (
    file VARCHAR(500),
    FIX35 VARCHAR(2),
    FIX52 TIMESTAMPTZ
);

COPY all_messages WITH SOURCE RowchuteSource(nodes='ALL NODES')
PARSER RowchuteLoader(connect='/opt/rowchute/examples/fix/*', parser='fix', file_column='file')
ABORT ON ERROR;

-- With connect, the source sends JSON for a flex table.
CREATE FLEX TABLE IF NOT EXISTS all_messages_flex ();

COPY all_messages_flex WITH SOURCE RowchuteSource(connect='/opt/rowchute/examples/fix/*', parser='fix', nodes='ALL NODES')
PARSER FJSONPARSER();
