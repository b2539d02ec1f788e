PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE IF NOT EXISTS "orders" (
  "id" INTEGER, -- id
  "name" TEXT   -- name
);
INSERT INTO orders VALUES(1,'n1');
INSERT INTO orders VALUES(2,'n2');
INSERT INTO orders VALUES(3,'n3');
CREATE TABLE IF NOT EXISTS "rowchute_ledger" (
  "id" TEXT NOT NULL,
  "scope_id" TEXT,
  "scope" TEXT,
  "entry" TEXT,
  "content" TEXT,
  "written_utc" TIMESTAMP,
  PRIMARY KEY ("id")
);
INSERT INTO rowchute_ledger VALUES('00000000-0000-0000-0000-000000000000','00000000-0000-0000-0000-000000000000','rowchute','format','1','2027-01-04 18:54:23.153084');
INSERT INTO rowchute_ledger VALUES('398bd4c3-d14e-ac15-83b1-6341f10a9962','4f20d2ca-a303-8d29-fdd5-479b16caaab3','"(columns) orders"','".id"','"{\"path\":\"id\",\"named\":true}"','2027-01-04 18:54:23.15345');
INSERT INTO rowchute_ledger VALUES('f6a6aa37-6ed3-eaac-486e-1c5e8fd3c225','4f20d2ca-a303-8d29-fdd5-479b16caaab3','"(columns) orders"','".name"','"{\"path\":\"name\",\"named\":true}"','2027-01-04 18:54:23.15345');
INSERT INTO rowchute_ledger VALUES('304fe4ba-af3b-cffe-9e38-ab75fb67fdee','34612f6c-7e29-988d-0162-b265ba305292','"orders (tables)"','"orders\tfile"','""','2027-01-04 18:54:23.15369');
INSERT INTO rowchute_ledger VALUES('479f7a92-1893-41e5-9ea4-95a061d5a123','8a63be12-aad2-b37d-9136-47d5e4e2582d','"orders file"','"#13@1772442000000000000 46485c1c1ae9a07c"','"{\"format\":1,\"file\":\"/tmp/frozen/in/2.csv\",\"version\":\"13@1772442000000000000\",\"digest\":\"46485c1c1ae9a07c\"}"','2027-01-04 18:54:23.153862');
INSERT INTO rowchute_ledger VALUES('7fbf8570-810c-eb39-53da-fdfd195ff2d0','8a63be12-aad2-b37d-9136-47d5e4e2582d','"orders file"','"/tmp/frozen/in/2.csv"','"{\"format\":1,\"file\":\"/tmp/frozen/in/2.csv\",\"version\":\"13@1772442000000000000\",\"digest\":\"46485c1c1ae9a07c\"}"','2027-01-04 18:54:23.153862');
INSERT INTO rowchute_ledger VALUES('709bc3d9-f88f-83eb-a5d9-d6ab91b02632','8a63be12-aad2-b37d-9136-47d5e4e2582d','"orders file"','"#13@1772442000000000000 363ec4a61a30adca"','"{\"format\":1,\"file\":\"/tmp/frozen/in/3.csv\",\"version\":\"13@1772442000000000000\",\"digest\":\"363ec4a61a30adca\"}"','2027-01-04 18:54:23.153862');
INSERT INTO rowchute_ledger VALUES('eb72e3fd-2c2c-d106-5d10-52956468202a','8a63be12-aad2-b37d-9136-47d5e4e2582d','"orders file"','"/tmp/frozen/in/3.csv"','"{\"format\":1,\"file\":\"/tmp/frozen/in/3.csv\",\"version\":\"13@1772442000000000000\",\"digest\":\"363ec4a61a30adca\"}"','2027-01-04 18:54:23.153862');
INSERT INTO rowchute_ledger VALUES('d7ecbd4f-0392-f35c-c0ea-65c209e923f6','8a63be12-aad2-b37d-9136-47d5e4e2582d','"orders file"','"#13@1772442000000000000 b1f6b139200490e2"','"{\"format\":1,\"file\":\"/tmp/frozen/in/1.csv\",\"version\":\"13@1772442000000000000\",\"digest\":\"b1f6b139200490e2\"}"','2027-01-04 18:54:23.153862');
INSERT INTO rowchute_ledger VALUES('bd1a0d96-d0c5-1c78-c2cc-1d9911567c51','8a63be12-aad2-b37d-9136-47d5e4e2582d','"orders file"','"/tmp/frozen/in/1.csv"','"{\"format\":1,\"file\":\"/tmp/frozen/in/1.csv\",\"version\":\"13@1772442000000000000\",\"digest\":\"b1f6b139200490e2\"}"','2027-01-04 18:54:23.153862');
CREATE INDEX rowchute_ledger_scope ON "rowchute_ledger" (scope_id);
COMMIT;
