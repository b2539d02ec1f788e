PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE IF NOT EXISTS "orders" (
  "id" INTEGER -- id
);
INSERT INTO orders VALUES(1);
INSERT INTO orders VALUES(2);
INSERT INTO orders VALUES(3);
CREATE TABLE IF NOT EXISTS "rowchute_ledger" (
  "id" TEXT NOT NULL,
  "scope_id" TEXT,
  "scope" TEXT,
  "entry" TEXT,
  "content" TEXT,
  "written_utc" TIMESTAMP,
  PRIMARY KEY ("id")
);
INSERT INTO rowchute_ledger VALUES('00000000-0000-0000-0000-000000000000','00000000-0000-0000-0000-000000000000','rowchute','format','1','2027-01-04 18:54:23.182758');
INSERT INTO rowchute_ledger VALUES('398bd4c3-d14e-ac15-83b1-6341f10a9962','4f20d2ca-a303-8d29-fdd5-479b16caaab3','"(columns) orders"','".id"','"{\"path\":\"id\"}"','2027-01-04 18:54:23.183078');
INSERT INTO rowchute_ledger VALUES('c18140f4-db21-18d9-68fe-e34065786f71','8a63be12-aad2-b37d-9136-47d5e4e2582d','"orders file"','"#9@1772442000000000000 24fc6824e610a142"','"{\"format\":1,\"file\":\"/tmp/frozen/drop/1.json\",\"version\":\"9@1772442000000000000\",\"digest\":\"24fc6824e610a142\"}"','2027-01-04 18:54:23.183402');
INSERT INTO rowchute_ledger VALUES('c4df0c2d-3a73-cbc1-56ab-507774bdeeb7','8a63be12-aad2-b37d-9136-47d5e4e2582d','"orders file"','"/tmp/frozen/drop/1.json"','"{\"format\":1,\"file\":\"/tmp/frozen/drop/1.json\",\"version\":\"9@1772442000000000000\",\"digest\":\"24fc6824e610a142\"}"','2027-01-04 18:54:23.183402');
INSERT INTO rowchute_ledger VALUES('304fe4ba-af3b-cffe-9e38-ab75fb67fdee','34612f6c-7e29-988d-0162-b265ba305292','"orders (tables)"','"orders\tfile"','""','2027-01-04 18:54:23.186291');
INSERT INTO rowchute_ledger VALUES('33b7ad88-f91e-1f4c-6418-26d90cfb6949','8a63be12-aad2-b37d-9136-47d5e4e2582d','"orders file"','"#9@1772442000000000000 d6b2c855ab262e11"','"{\"format\":1,\"file\":\"/tmp/frozen/drop/2.json\",\"version\":\"9@1772442000000000000\",\"digest\":\"d6b2c855ab262e11\"}"','2027-01-04 18:54:23.186411');
INSERT INTO rowchute_ledger VALUES('12b7a603-05c2-3445-7e1d-3f35a557d029','8a63be12-aad2-b37d-9136-47d5e4e2582d','"orders file"','"/tmp/frozen/drop/2.json"','"{\"format\":1,\"file\":\"/tmp/frozen/drop/2.json\",\"version\":\"9@1772442000000000000\",\"digest\":\"d6b2c855ab262e11\"}"','2027-01-04 18:54:23.186411');
INSERT INTO rowchute_ledger VALUES('ba4cf0d4-52e1-4c83-efe8-ed22ea877861','8a63be12-aad2-b37d-9136-47d5e4e2582d','"orders file"','"#9@1772442000000000000 a016c257963b85e9"','"{\"format\":1,\"file\":\"/tmp/frozen/drop/3.json\",\"version\":\"9@1772442000000000000\",\"digest\":\"a016c257963b85e9\"}"','2027-01-04 18:54:23.186411');
INSERT INTO rowchute_ledger VALUES('9a787286-2441-509e-07e3-3b5bcee4f021','8a63be12-aad2-b37d-9136-47d5e4e2582d','"orders file"','"/tmp/frozen/drop/3.json"','"{\"format\":1,\"file\":\"/tmp/frozen/drop/3.json\",\"version\":\"9@1772442000000000000\",\"digest\":\"a016c257963b85e9\"}"','2027-01-04 18:54:23.186411');
CREATE INDEX rowchute_ledger_scope ON "rowchute_ledger" (scope_id);
COMMIT;
