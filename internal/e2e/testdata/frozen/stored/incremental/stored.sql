PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE IF NOT EXISTS "orders" (
  "id" INTEGER NOT NULL,
  "item" TEXT,
  "updated_at" TIMESTAMP,
  PRIMARY KEY ("id")
);
INSERT INTO orders VALUES(1,'old','2026-03-01 09:00:00');
INSERT INTO orders VALUES(5000,'a','2026-03-02 09:00:00');
INSERT INTO orders VALUES(5002,'b','2026-03-02 09:10:00');
CREATE TABLE IF NOT EXISTS "rowchute_ledger" (
  "id" TEXT NOT NULL,
  "scope_id" TEXT,
  "scope" TEXT,
  "entry" TEXT,
  "content" TEXT,
  "written_utc" TIMESTAMP,
  PRIMARY KEY ("id")
);
INSERT INTO rowchute_ledger VALUES('00000000-0000-0000-0000-000000000000','00000000-0000-0000-0000-000000000000','rowchute','format','1','2027-01-04 18:54:23.538953');
INSERT INTO rowchute_ledger VALUES('29922e0d-8674-64af-44a0-01154ed12f9a','34612f6c-7e29-988d-0162-b265ba305292','"orders (tables)"','"orders\tsql orders 86ab3a88cbec6387"','""','2027-01-04 18:54:23.539249');
INSERT INTO rowchute_ledger VALUES('b01a7e1b-9f19-8c2a-b808-e12edd509e52','a3ad4563-1e95-b6c4-7087-f3e6fb638e50','"orders sql orders 86ab3a88cbec6387"','"mark 0"','"{\"version\":1,\"floor\":4002,\"columns\":[\"id\",\"id\"],\"types\":[\"integer\",\"integer\"],\"rows\":2}\nx+EHltfFdpDfeMra33oqEg=="','2027-01-04 18:54:23.539406');
INSERT INTO rowchute_ledger VALUES('f5093466-f610-e5e5-ecdc-15d3e8af733e','6d8282a8-d87b-b8c5-626a-8e2705dc05f2','"latest (tables)"','"latest\tsql orders 62d53bffadf81d50"','""','2027-01-04 18:54:23.552981');
INSERT INTO rowchute_ledger VALUES('ec86b279-7e64-9bf9-6935-ff5696a26ec0','4a7ad81b-64c2-260e-a0f8-f15580f493f1','"latest sql orders 62d53bffadf81d50"','"mark 0"','"{\"version\":1,\"floor\":1772440800,\"columns\":[\"id\",\"item\",\"updated_at\"],\"types\":[\"integer\",\"text\",\"timestamp\"],\"rows\":2}\nbVrgfusN/MbjFbkcvjlc6A=="','2027-01-04 18:54:23.553216');
INSERT INTO rowchute_ledger VALUES('a9b99ddd-87d5-f087-19dc-d5c3f631c84c','635baad3-6928-3251-16e4-6cb2a274c8f0','"clicks (tables)"','"clicks\tsql query 304cf10818da2864"','""','2027-01-04 18:54:23.569007');
INSERT INTO rowchute_ledger VALUES('40998dd5-4b95-3c09-be8b-14188c52509d','170c02a8-466c-c379-e8d9-f69db84d399f','"clicks sql query 304cf10818da2864"','"mark 0"','"{\"version\":1,\"floor\":4000,\"columns\":[\"n\",\"page\"],\"types\":[\"integer\",\"text\"],\"rows\":2}\npIiuufILClekiK658gsKVw=="','2027-01-04 18:54:23.569341');
CREATE TABLE IF NOT EXISTS "latest" (
  "id" INTEGER NOT NULL,
  "item" TEXT,
  "updated_at" TIMESTAMP,
  PRIMARY KEY ("id")
);
INSERT INTO latest VALUES(1,'old','2026-03-01 09:00:00');
INSERT INTO latest VALUES(5000,'a','2026-03-02 09:00:00');
INSERT INTO latest VALUES(5002,'b','2026-03-02 09:10:00');
CREATE TABLE IF NOT EXISTS "clicks" (
  "n" INTEGER,
  "page" TEXT
);
INSERT INTO clicks VALUES(1,'old');
INSERT INTO clicks VALUES(5000,'twin');
INSERT INTO clicks VALUES(5000,'twin');
CREATE INDEX rowchute_ledger_scope ON "rowchute_ledger" (scope_id);
COMMIT;
