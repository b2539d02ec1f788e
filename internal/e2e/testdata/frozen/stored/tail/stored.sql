PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE IF NOT EXISTS "events" (
  "id" INTEGER -- id
);
INSERT INTO events VALUES(1);
INSERT INTO events VALUES(2);
INSERT INTO events VALUES(3);
INSERT INTO events VALUES(4);
CREATE TABLE IF NOT EXISTS "rowchute_ledger" (
  "id" TEXT NOT NULL,
  "scope_id" TEXT,
  "scope" TEXT,
  "entry" TEXT,
  "content" TEXT,
  "written_utc" TIMESTAMP,
  PRIMARY KEY ("id")
);
INSERT INTO rowchute_ledger VALUES('00000000-0000-0000-0000-000000000000','00000000-0000-0000-0000-000000000000','rowchute','format','1','2027-01-04 18:54:23.209217');
INSERT INTO rowchute_ledger VALUES('fe929166-7408-51b5-3cf4-3edfe561233b','a1a7c8f2-e613-25cb-feca-6fe4ec9459ee','"(columns) events"','".id"','"{\"path\":\"id\"}"','2027-01-04 18:54:23.20953');
INSERT INTO rowchute_ledger VALUES('0708a9a3-019d-a2d8-90ec-8b19fbf8f8dc','45599f43-0078-4307-b36a-996262621f41','"events (tables)"','"events\ttail /tmp/frozen/app.log"','""','2027-01-04 18:54:23.209721');
INSERT INTO rowchute_ledger VALUES('16e3e986-6b7d-ecf3-0e32-31986d049d42','4fd5597a-efc0-6e08-e7b4-762061a0eb4a','"events tail /tmp/frozen/app.log"','"22R2TQC3Z2GJIZQADB5EABMMF7"','"{\"format\":1,\"offset\":18,\"lines\":2,\"heads\":[2665119587184451906,4171973331568108520],\"tail\":4171973331568108520,\"parser\":\"json\"}"','2027-01-04 18:54:23.209904');
INSERT INTO rowchute_ledger VALUES('1b9210a0-d232-9dc0-880f-c43bd0cec5f0','4fd5597a-efc0-6e08-e7b4-762061a0eb4a','"events tail /tmp/frozen/app.log"','"revision"','"DQPS2UVBGFLDRYQGU7FHR4DUVM"','2027-01-04 18:54:23.209904');
INSERT INTO rowchute_ledger VALUES('8cfdd5df-5780-7f05-86c5-755a6abb36bf','4fd5597a-efc0-6e08-e7b4-762061a0eb4a','"events tail /tmp/frozen/app.log"','"7AGOJ36ILCHNLLHJN7EKOFTPMA"','"{\"format\":1,\"offset\":18,\"lines\":2,\"heads\":[11535621176994530793,340371022579450695],\"tail\":340371022579450695,\"parser\":\"json\"}"','2027-01-04 18:54:23.209904');
INSERT INTO rowchute_ledger VALUES('b084fa1c-0326-caba-7d3f-0f9c12673639','c6469bd5-450b-e426-b21a-3fa908aa6009','"(columns) long"','".id"','"{\"path\":\"id\"}"','2027-01-04 18:54:23.271649');
INSERT INTO rowchute_ledger VALUES('04ab6df7-3366-9bde-e9d9-25b4ac3dda28','c6469bd5-450b-e426-b21a-3fa908aa6009','"(columns) long"','".note"','"{\"path\":\"note\"}"','2027-01-04 18:54:23.271649');
INSERT INTO rowchute_ledger VALUES('e6f4c623-55ff-3980-6389-65125f3ec942','9cfdc40a-4198-5ba7-c580-dde12f5d9f6d','"long (tables)"','"long\ttail /tmp/frozen/long.log"','""','2027-01-04 18:54:23.27194');
INSERT INTO rowchute_ledger VALUES('3bee760f-6231-670d-26c9-b54210f6c05d','06e8d844-c6f0-78f6-3827-124883b2bec4','"long tail /tmp/frozen/long.log"','"PSMB7NYBNGSL6DBOLUYHKWIKK3"','"{\"format\":1,\"offset\":4791,\"lines\":24,\"heads\":[13871728280584232934,8699978786866377832,11164695288390033832,17238304988201665239,1911616025390099057,1086168024180908555,9827206335121513484,15181687078657363785,10977966041708273368,1461853613443288202,2906272836106874866,5204713369432616150,14747316982482252097,3524848963601670020,17912760766210407137,1365244356554256033,15182202939387386975,11095963735257201305,10576230097566706444,15008586167124150997,12501724032516962473],\"tail\":17996404324254530301,\"parser\":\"json\"}"','2027-01-04 18:54:23.272082');
INSERT INTO rowchute_ledger VALUES('6ebb1b15-d1af-19a8-d6c3-50f8b54d72a2','06e8d844-c6f0-78f6-3827-124883b2bec4','"long tail /tmp/frozen/long.log"','"revision"','"YBUV7U2CI5IL7RBQJLPDBF6RNL"','2027-01-04 18:54:23.272082');
INSERT INTO rowchute_ledger VALUES('9a36c968-2227-0288-1f69-03bc177d2c1a','d260746f-f47f-a814-219c-5685f0cd53ae','"(columns) fix"','".FIX34"','"{\"path\":\"tag 34\"}"','2027-01-04 18:54:23.392796');
INSERT INTO rowchute_ledger VALUES('9abe856f-f4af-2029-e74b-c335c1fcbd9d','d260746f-f47f-a814-219c-5685f0cd53ae','"(columns) fix"','".FIX11"','"{\"path\":\"tag 11\"}"','2027-01-04 18:54:23.392796');
INSERT INTO rowchute_ledger VALUES('2012e540-36b0-974f-6aa6-4528f093e15d','d260746f-f47f-a814-219c-5685f0cd53ae','"(columns) fix"','".FIX55"','"{\"path\":\"tag 55\"}"','2027-01-04 18:54:23.392796');
INSERT INTO rowchute_ledger VALUES('08631268-9521-d076-72e2-2df0cfc126fc','d260746f-f47f-a814-219c-5685f0cd53ae','"(columns) fix"','".FIX10"','"{\"path\":\"tag 10\"}"','2027-01-04 18:54:23.392796');
INSERT INTO rowchute_ledger VALUES('c1a1f841-cc29-9ed6-4351-afe46f6f1e9a','d260746f-f47f-a814-219c-5685f0cd53ae','"(columns) fix"','".FIX8"','"{\"path\":\"tag 8\"}"','2027-01-04 18:54:23.392796');
INSERT INTO rowchute_ledger VALUES('4647b9c3-98db-7d28-e2f9-0fd2ebeb0b3b','d260746f-f47f-a814-219c-5685f0cd53ae','"(columns) fix"','".FIX9"','"{\"path\":\"tag 9\"}"','2027-01-04 18:54:23.392796');
INSERT INTO rowchute_ledger VALUES('c19b9f00-1a7c-fce4-3adc-81281f9e0eed','d260746f-f47f-a814-219c-5685f0cd53ae','"(columns) fix"','".FIX35"','"{\"path\":\"tag 35\"}"','2027-01-04 18:54:23.392796');
INSERT INTO rowchute_ledger VALUES('fa95b2f5-1173-7a8e-0f32-d9dcdf23fc3b','eb37edde-6ea5-66fe-b6ec-b57e3dd44880','"fix (tables)"','"fix\ttail /tmp/frozen/fix.log"','""','2027-01-04 18:54:23.39306');
INSERT INTO rowchute_ledger VALUES('324b00e6-fc0b-e5c9-e4c6-a3ede7a4df81','b11605d7-4803-f5ea-6eb7-6fced4ba611b','"fix tail /tmp/frozen/fix.log"','"JM5N7UI223PKXV3KTP5GT3FZYE"','"{\"format\":1,\"offset\":94,\"lines\":2,\"heads\":[18000620037298558742,5588918193906389717],\"tail\":5588918193906389717,\"parser\":\"fix\"}"','2027-01-04 18:54:23.393204');
INSERT INTO rowchute_ledger VALUES('1519b260-0ce0-6fde-9d2b-cab4a911f8f9','b11605d7-4803-f5ea-6eb7-6fced4ba611b','"fix tail /tmp/frozen/fix.log"','"revision"','"5YSHEFQNGFULN7VEIQZWBUQR7S"','2027-01-04 18:54:23.393204');
CREATE TABLE IF NOT EXISTS "long" (
  "id" INTEGER, -- id
  "note" TEXT   -- note
);
INSERT INTO long VALUES(1,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO long VALUES(2,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO long VALUES(3,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO long VALUES(4,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO long VALUES(5,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO long VALUES(6,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO long VALUES(7,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO long VALUES(8,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO long VALUES(9,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO long VALUES(10,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO long VALUES(11,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO long VALUES(12,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO long VALUES(13,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO long VALUES(14,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO long VALUES(15,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO long VALUES(16,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO long VALUES(17,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO long VALUES(18,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO long VALUES(19,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO long VALUES(20,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO long VALUES(21,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO long VALUES(22,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO long VALUES(23,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO long VALUES(24,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
CREATE TABLE IF NOT EXISTS "fix" (
  "FIX8" TEXT,     -- tag 8
  "FIX9" INTEGER,  -- tag 9
  "FIX35" TEXT,    -- tag 35
  "FIX34" INTEGER, -- tag 34
  "FIX11" TEXT,    -- tag 11
  "FIX55" TEXT,    -- tag 55
  "FIX10" TEXT     -- tag 10
);
INSERT INTO fix VALUES('FIX.4.4',24,'D',1,'A1','ACME','142');
INSERT INTO fix VALUES('FIX.4.4',24,'D',2,'A2','ACME','144');
CREATE INDEX rowchute_ledger_scope ON "rowchute_ledger" (scope_id);
COMMIT;
