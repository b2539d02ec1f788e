PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE IF NOT EXISTS "orders" (
  "id_text" INTEGER -- id
);
INSERT INTO orders VALUES(1);
INSERT INTO orders VALUES(2);
CREATE TABLE IF NOT EXISTS "orders_rejects" (
  "rejected_at" TIMESTAMPTZ,
  "message" TEXT,
  "reason" TEXT,
  "headers" JSON TEXT,
  "body" TEXT,
  "body_binary" BLOB
);
INSERT INTO orders_rejects VALUES('2027-01-04 18:51:32.695571+00:00','ID:vm-33651-1799088691344-3:2:-1:1:3','line 1, column 18: the input ends before </id>; check that it was copied whole','{}','<order><id>broken',NULL);
CREATE TABLE IF NOT EXISTS "rowchute_ledger" (
  "id" TEXT NOT NULL,
  "scope_id" TEXT,
  "scope" TEXT,
  "entry" TEXT,
  "content" TEXT,
  "written_utc" TIMESTAMP,
  PRIMARY KEY ("id")
);
INSERT INTO rowchute_ledger VALUES('00000000-0000-0000-0000-000000000000','00000000-0000-0000-0000-000000000000','rowchute','format','1','2027-01-04 18:51:32.697962');
INSERT INTO rowchute_ledger VALUES('256c46ac-2595-9fce-bb8b-d8bfaf8e61a4','4f20d2ca-a303-8d29-fdd5-479b16caaab3','"(columns) orders"','".id_text"','"{\"path\":\"id\",\"record\":\"order\"}"','2027-01-04 18:51:32.69835');
INSERT INTO rowchute_ledger VALUES('66135a2b-e556-fa4b-6cdb-801fcb703f6d','09d55086-d9a8-5853-bec5-e3f74e3f6c73','"orders activemq /queue/orders"','"ID:vm-33651-1799088691344-3:2:-1:1:1"','"127.0.0.1:42731"','2027-01-04 18:51:32.698557');
INSERT INTO rowchute_ledger VALUES('589620c6-576b-0fb9-0924-330f432c13f2','09d55086-d9a8-5853-bec5-e3f74e3f6c73','"orders activemq /queue/orders"','"ID:vm-33651-1799088691344-3:2:-1:1:2"','"127.0.0.1:42731"','2027-01-04 18:51:32.698557');
INSERT INTO rowchute_ledger VALUES('321df054-7d89-e596-4246-a8f7fd7566ee','09d55086-d9a8-5853-bec5-e3f74e3f6c73','"orders activemq /queue/orders"','"ID:vm-33651-1799088691344-3:2:-1:1:3"','"127.0.0.1:42731"','2027-01-04 18:51:32.698557');
CREATE INDEX rowchute_ledger_scope ON "rowchute_ledger" (scope_id);
COMMIT;
