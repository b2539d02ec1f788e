-- FIX logs into a regular table and a flex table.

-- Columns are named after tags.
CREATE TABLE IF NOT EXISTS fix_messages (
    FIX35 VARCHAR(2),
    FIX52 TIMESTAMPTZ,
    FIX11 VARCHAR(40),
    FIX55 VARCHAR(20),
    FIX38 NUMERIC(18,4),
    FIX44 NUMERIC(18,6)
);

COPY fix_messages FROM LOCAL 'examples/fix/orders.log'
PARSER FixParser()
ABORT ON ERROR;

-- Or after the dictionary; here, for execution reports only.
CREATE TABLE IF NOT EXISTS fills (
    ClOrdID VARCHAR(40),
    Symbol VARCHAR(20),
    Side VARCHAR(20),
    LastQty NUMERIC(18,4),
    LastPx NUMERIC(18,6)
);

COPY fills FROM LOCAL 'examples/fix/orders.log'
PARSER FixParser(names='dictionary', enums='names', msg_type='8');

-- In a flex table, a key is the tag alone.
CREATE FLEX TABLE IF NOT EXISTS fix_flex ();

COPY fix_flex FROM LOCAL 'examples/fix/orders.log'
FILTER FIXFilter() PARSER FJSONPARSER();

SELECT "55", "44" FROM fix_flex WHERE "35" = 'D';
