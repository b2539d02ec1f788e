PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE IF NOT EXISTS "joined" (
  "FIX8" TEXT,      -- tag 8
  "FIX9" INTEGER,   -- tag 9
  "FIX35" TEXT,     -- tag 35
  "FIX34" INTEGER,  -- tag 34
  "FIX11" TEXT,     -- tag 11
  "FIX453" INTEGER, -- tag 453
  "FIX448" TEXT,    -- tag 448
  "FIX452" TEXT,    -- tag 452
  "FIX55" TEXT,     -- tag 55
  "FIX44" DECIMAL,  -- tag 44
  "FIX10" TEXT,     -- tag 10
  "FIX37" TEXT      -- tag 37
);
INSERT INTO joined VALUES('FIX.4.4',71,'D',1,'A1',2,'FUND,DESK','1,11','ACME',101.25,'190',NULL);
INSERT INTO joined VALUES('FIX.4.4',30,'8',2,'A1',NULL,NULL,NULL,'ACME',NULL,'168','O1');
CREATE TABLE IF NOT EXISTS "rowchute_ledger" (
  "id" TEXT NOT NULL,
  "scope_id" TEXT,
  "scope" TEXT,
  "entry" TEXT,
  "content" TEXT,
  "written_utc" TIMESTAMP,
  PRIMARY KEY ("id")
);
INSERT INTO rowchute_ledger VALUES('00000000-0000-0000-0000-000000000000','00000000-0000-0000-0000-000000000000','rowchute','format','1','2027-01-04 18:54:24.120971');
INSERT INTO rowchute_ledger VALUES('ccdb1998-6020-8879-b920-78e6bd68eb34','fc196f8c-0bb4-c7d0-4409-71d76cd6a17d','"(columns) joined"','".FIX37"','"{\"path\":\"tag 37\"}"','2027-01-04 18:54:24.121381');
INSERT INTO rowchute_ledger VALUES('10f538e0-1708-d1e6-a6e1-c77128da14cb','fc196f8c-0bb4-c7d0-4409-71d76cd6a17d','"(columns) joined"','".FIX11"','"{\"path\":\"tag 11\"}"','2027-01-04 18:54:24.121381');
INSERT INTO rowchute_ledger VALUES('87e98108-1361-9483-967b-65d3f2a3e968','fc196f8c-0bb4-c7d0-4409-71d76cd6a17d','"(columns) joined"','".FIX44"','"{\"path\":\"tag 44\"}"','2027-01-04 18:54:24.121381');
INSERT INTO rowchute_ledger VALUES('fa77c425-b3e1-b238-2f70-8e92ae4d88d8','fc196f8c-0bb4-c7d0-4409-71d76cd6a17d','"(columns) joined"','".FIX10"','"{\"path\":\"tag 10\"}"','2027-01-04 18:54:24.121381');
INSERT INTO rowchute_ledger VALUES('d4e27237-8e7f-6c35-66ff-652b6637a810','fc196f8c-0bb4-c7d0-4409-71d76cd6a17d','"(columns) joined"','".FIX8"','"{\"path\":\"tag 8\"}"','2027-01-04 18:54:24.121381');
INSERT INTO rowchute_ledger VALUES('fb56228f-fde0-c847-26d6-32b3a5018a8a','fc196f8c-0bb4-c7d0-4409-71d76cd6a17d','"(columns) joined"','".FIX34"','"{\"path\":\"tag 34\"}"','2027-01-04 18:54:24.121381');
INSERT INTO rowchute_ledger VALUES('4757f487-c23c-69a6-b3b4-788778ab0331','fc196f8c-0bb4-c7d0-4409-71d76cd6a17d','"(columns) joined"','".FIX35"','"{\"path\":\"tag 35\"}"','2027-01-04 18:54:24.121381');
INSERT INTO rowchute_ledger VALUES('630da4da-b0c9-fe43-cb92-ecf9f5722b17','fc196f8c-0bb4-c7d0-4409-71d76cd6a17d','"(columns) joined"','".FIX453"','"{\"path\":\"tag 453\"}"','2027-01-04 18:54:24.121381');
INSERT INTO rowchute_ledger VALUES('bfb9074b-17fb-306c-8719-f92e8f095174','fc196f8c-0bb4-c7d0-4409-71d76cd6a17d','"(columns) joined"','".FIX452"','"{\"path\":\"tag 452\"}"','2027-01-04 18:54:24.121381');
INSERT INTO rowchute_ledger VALUES('4c192c88-17f9-9e5a-d553-577776684c97','fc196f8c-0bb4-c7d0-4409-71d76cd6a17d','"(columns) joined"','".FIX55"','"{\"path\":\"tag 55\"}"','2027-01-04 18:54:24.121381');
INSERT INTO rowchute_ledger VALUES('4737f984-b9b9-d84b-a624-991ccaf5ed6f','fc196f8c-0bb4-c7d0-4409-71d76cd6a17d','"(columns) joined"','".FIX9"','"{\"path\":\"tag 9\"}"','2027-01-04 18:54:24.121381');
INSERT INTO rowchute_ledger VALUES('6fa66ede-6d66-ad6b-1cf4-a4604d13058f','fc196f8c-0bb4-c7d0-4409-71d76cd6a17d','"(columns) joined"','".FIX448"','"{\"path\":\"tag 448\"}"','2027-01-04 18:54:24.121381');
INSERT INTO rowchute_ledger VALUES('1aed0110-d92e-7015-24d2-7fc73026e115','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','".BeginString"','"{\"path\":\"tag 8\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.135959');
INSERT INTO rowchute_ledger VALUES('278e6f3c-25ce-667f-b9d5-96ba66d91d76','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','"_NoPartyIDs.PartyID"','"{\"path\":\"tag 448\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.135959');
INSERT INTO rowchute_ledger VALUES('c8e8c432-ec45-d36f-2ee2-638ed5884a22','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','".CheckSum"','"{\"path\":\"tag 10\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.135959');
INSERT INTO rowchute_ledger VALUES('39a9e55d-05d8-0941-9c42-3dc383207152','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','".MsgSeqNum"','"{\"path\":\"tag 34\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.135959');
INSERT INTO rowchute_ledger VALUES('8c391604-b103-0308-1790-7a79477cd9f6','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','"_NoPartyIDs.row_position"','"{\"path\":\"the place in the parent, from 1\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.135959');
INSERT INTO rowchute_ledger VALUES('42078fb1-b65c-3414-70e6-8ab77606ac50','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','"_NoPartyIDs.PartyRole"','"{\"path\":\"tag 452\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.135959');
INSERT INTO rowchute_ledger VALUES('ee7665e3-d9cb-7849-6407-dcbfdcbdca39','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','".row_id"','"{\"path\":\"this row''s key\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.135959');
INSERT INTO rowchute_ledger VALUES('4b2ed659-eae2-794c-9484-bf14e8993ad7','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','".ClOrdID"','"{\"path\":\"tag 11\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.135959');
INSERT INTO rowchute_ledger VALUES('89e3fac3-9f36-df0b-f300-acb078176d68','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','".OrderID"','"{\"path\":\"tag 37\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.135959');
INSERT INTO rowchute_ledger VALUES('b230c56c-3a3e-0887-8c4f-41b2f1f3a7a0','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','".MsgType"','"{\"path\":\"tag 35\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.135959');
INSERT INTO rowchute_ledger VALUES('d7077016-0ee6-ac43-f201-9b5092ed80e3','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','"_NoPartyIDs.row_id"','"{\"path\":\"this row''s key\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.135959');
INSERT INTO rowchute_ledger VALUES('a124c5f9-26cc-bcb3-5d7b-e66f69c32d7f','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','"_NoPartyIDs.parent_row_id"','"{\"path\":\"the parent''s row_id\",\"repeats\":\"tables\",\"lists\":[\"group 453\"]}"','2027-01-04 18:54:24.135959');
INSERT INTO rowchute_ledger VALUES('e0b90426-e2d5-a4a7-6719-ad8a297b42b3','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','".Price"','"{\"path\":\"tag 44\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.135959');
INSERT INTO rowchute_ledger VALUES('6f2d4bc4-ffe9-dc78-14eb-e51216520865','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','".BodyLength"','"{\"path\":\"tag 9\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.135959');
INSERT INTO rowchute_ledger VALUES('aceea7ec-5afc-994c-86d9-e109dc030397','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','".NoPartyIDs"','"{\"path\":\"tag 453\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.135959');
INSERT INTO rowchute_ledger VALUES('c602903a-534b-24e1-d054-de0e5836966f','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','".Symbol"','"{\"path\":\"tag 55\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.135959');
INSERT INTO rowchute_ledger VALUES('e3f29778-4c87-c1d4-952a-39b1335b796c','a612ac73-94e8-69fe-1d62-49aa7e51e974','"(columns) typed"','"_ExecutionReport.FIX9"','"{\"part\":\"ExecutionReport\",\"path\":\"tag 9\"}"','2027-01-04 18:54:24.15134');
INSERT INTO rowchute_ledger VALUES('c7bad3dc-e55c-6ea6-4e2e-f5fb6c8227ef','a612ac73-94e8-69fe-1d62-49aa7e51e974','"(columns) typed"','"_NewOrderSingle.FIX452"','"{\"part\":\"NewOrderSingle\",\"path\":\"tag 452\"}"','2027-01-04 18:54:24.15134');
INSERT INTO rowchute_ledger VALUES('ba901b33-1c39-76b3-16fe-906078812f08','a612ac73-94e8-69fe-1d62-49aa7e51e974','"(columns) typed"','"_NewOrderSingle.FIX44"','"{\"part\":\"NewOrderSingle\",\"path\":\"tag 44\"}"','2027-01-04 18:54:24.15134');
INSERT INTO rowchute_ledger VALUES('0c981c27-64c3-d324-7b92-d27c583bc76d','a612ac73-94e8-69fe-1d62-49aa7e51e974','"(columns) typed"','"_NewOrderSingle.FIX8"','"{\"part\":\"NewOrderSingle\",\"path\":\"tag 8\"}"','2027-01-04 18:54:24.15134');
INSERT INTO rowchute_ledger VALUES('28501868-cec4-c377-c749-fda9f2fa05e5','a612ac73-94e8-69fe-1d62-49aa7e51e974','"(columns) typed"','"_NewOrderSingle.FIX35"','"{\"part\":\"NewOrderSingle\",\"path\":\"tag 35\"}"','2027-01-04 18:54:24.15134');
INSERT INTO rowchute_ledger VALUES('26f37546-e2e1-55ee-b54d-8e0a43669810','a612ac73-94e8-69fe-1d62-49aa7e51e974','"(columns) typed"','"_ExecutionReport.FIX37"','"{\"part\":\"ExecutionReport\",\"path\":\"tag 37\"}"','2027-01-04 18:54:24.15134');
INSERT INTO rowchute_ledger VALUES('064c1c16-b8e5-6bd6-0a2a-a90b121c747c','a612ac73-94e8-69fe-1d62-49aa7e51e974','"(columns) typed"','"_ExecutionReport.FIX8"','"{\"part\":\"ExecutionReport\",\"path\":\"tag 8\"}"','2027-01-04 18:54:24.15134');
INSERT INTO rowchute_ledger VALUES('f8df1fc9-79b6-03e6-5555-385f94dee3a3','a612ac73-94e8-69fe-1d62-49aa7e51e974','"(columns) typed"','"_NewOrderSingle.FIX448"','"{\"part\":\"NewOrderSingle\",\"path\":\"tag 448\"}"','2027-01-04 18:54:24.15134');
INSERT INTO rowchute_ledger VALUES('2d0d0224-d399-b761-bab7-bf8ff3f747a5','a612ac73-94e8-69fe-1d62-49aa7e51e974','"(columns) typed"','"_NewOrderSingle.FIX55"','"{\"part\":\"NewOrderSingle\",\"path\":\"tag 55\"}"','2027-01-04 18:54:24.15134');
INSERT INTO rowchute_ledger VALUES('e260b421-5ca0-1274-7684-b3e8ec876fb7','a612ac73-94e8-69fe-1d62-49aa7e51e974','"(columns) typed"','"_ExecutionReport.FIX55"','"{\"part\":\"ExecutionReport\",\"path\":\"tag 55\"}"','2027-01-04 18:54:24.15134');
INSERT INTO rowchute_ledger VALUES('54ad7e53-7444-fb2e-5d9b-dd3088d5762a','a612ac73-94e8-69fe-1d62-49aa7e51e974','"(columns) typed"','"_ExecutionReport.FIX10"','"{\"part\":\"ExecutionReport\",\"path\":\"tag 10\"}"','2027-01-04 18:54:24.15134');
INSERT INTO rowchute_ledger VALUES('0ab2594a-a9d5-1c83-1dca-9b76d521ff73','a612ac73-94e8-69fe-1d62-49aa7e51e974','"(columns) typed"','"_ExecutionReport.FIX35"','"{\"part\":\"ExecutionReport\",\"path\":\"tag 35\"}"','2027-01-04 18:54:24.15134');
INSERT INTO rowchute_ledger VALUES('0c3bb2e3-096d-71b5-5047-b8ebde9e9b2c','a612ac73-94e8-69fe-1d62-49aa7e51e974','"(columns) typed"','"_NewOrderSingle.FIX453"','"{\"part\":\"NewOrderSingle\",\"path\":\"tag 453\"}"','2027-01-04 18:54:24.15134');
INSERT INTO rowchute_ledger VALUES('f5b11172-c0f9-589d-679c-50fa560d446c','a612ac73-94e8-69fe-1d62-49aa7e51e974','"(columns) typed"','"_NewOrderSingle.FIX10"','"{\"part\":\"NewOrderSingle\",\"path\":\"tag 10\"}"','2027-01-04 18:54:24.15134');
INSERT INTO rowchute_ledger VALUES('09dc51a8-a468-9cef-7f65-1a824fcf2271','a612ac73-94e8-69fe-1d62-49aa7e51e974','"(columns) typed"','"_NewOrderSingle.FIX9"','"{\"part\":\"NewOrderSingle\",\"path\":\"tag 9\"}"','2027-01-04 18:54:24.15134');
INSERT INTO rowchute_ledger VALUES('246d4a43-9f2d-4b1c-2968-c41483a756b1','a612ac73-94e8-69fe-1d62-49aa7e51e974','"(columns) typed"','"_NewOrderSingle.FIX11"','"{\"part\":\"NewOrderSingle\",\"path\":\"tag 11\"}"','2027-01-04 18:54:24.15134');
INSERT INTO rowchute_ledger VALUES('8e081c65-176a-5fa2-2cd3-b8a1acb7eda3','a612ac73-94e8-69fe-1d62-49aa7e51e974','"(columns) typed"','"_NewOrderSingle.FIX34"','"{\"part\":\"NewOrderSingle\",\"path\":\"tag 34\"}"','2027-01-04 18:54:24.15134');
INSERT INTO rowchute_ledger VALUES('f54a1d46-5473-4fc3-f5d4-ce2498fa493f','a612ac73-94e8-69fe-1d62-49aa7e51e974','"(columns) typed"','"_ExecutionReport.FIX34"','"{\"part\":\"ExecutionReport\",\"path\":\"tag 34\"}"','2027-01-04 18:54:24.15134');
INSERT INTO rowchute_ledger VALUES('bab83120-180b-902d-0c20-d409fa455cee','a612ac73-94e8-69fe-1d62-49aa7e51e974','"(columns) typed"','"_ExecutionReport.FIX11"','"{\"part\":\"ExecutionReport\",\"path\":\"tag 11\"}"','2027-01-04 18:54:24.15134');
INSERT INTO rowchute_ledger VALUES('6252ce25-55c1-e67b-966a-bc3a5f18c4da','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_NewOrderSingle_FIX453.FIX452"','"{\"part\":\"NewOrderSingle\",\"path\":\"tag 452\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.170781');
INSERT INTO rowchute_ledger VALUES('3efa5168-ca88-b21a-494f-817bac9e8dc2','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_NewOrderSingle_FIX453.parent_row_id"','"{\"part\":\"NewOrderSingle\",\"path\":\"the parent''s row_id\",\"repeats\":\"tables\",\"lists\":[\"group 453\"]}"','2027-01-04 18:54:24.170781');
INSERT INTO rowchute_ledger VALUES('97deabab-4096-00a0-e919-b905e5e171f9','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_NewOrderSingle.FIX8"','"{\"part\":\"NewOrderSingle\",\"path\":\"tag 8\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.170781');
INSERT INTO rowchute_ledger VALUES('f5d9e416-1b21-8665-0e26-047dc31848be','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_NewOrderSingle.FIX9"','"{\"part\":\"NewOrderSingle\",\"path\":\"tag 9\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.170781');
INSERT INTO rowchute_ledger VALUES('cc5e3b63-5a50-e3c6-0e44-ef33fd2c1f05','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_ExecutionReport.FIX55"','"{\"part\":\"ExecutionReport\",\"path\":\"tag 55\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.170781');
INSERT INTO rowchute_ledger VALUES('747ffefc-91f1-9f6a-63b2-3da9c7d6d6ac','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_ExecutionReport.FIX11"','"{\"part\":\"ExecutionReport\",\"path\":\"tag 11\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.170781');
INSERT INTO rowchute_ledger VALUES('ac7897ec-8363-8f93-639d-152e5f0b30b6','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_ExecutionReport.FIX10"','"{\"part\":\"ExecutionReport\",\"path\":\"tag 10\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.170781');
INSERT INTO rowchute_ledger VALUES('02467b7d-0b14-7067-4334-96f3a443896e','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_NewOrderSingle_FIX453.row_position"','"{\"part\":\"NewOrderSingle\",\"path\":\"the place in the parent, from 1\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.170781');
INSERT INTO rowchute_ledger VALUES('8538014d-ce1e-c919-01eb-fec4c4913c21','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_NewOrderSingle.row_id"','"{\"part\":\"NewOrderSingle\",\"path\":\"this row''s key\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.170781');
INSERT INTO rowchute_ledger VALUES('37bbadf3-ae1a-5d0f-4674-14241b2b54a3','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_ExecutionReport.FIX37"','"{\"part\":\"ExecutionReport\",\"path\":\"tag 37\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.170781');
INSERT INTO rowchute_ledger VALUES('a4d3416e-b2fe-6b5f-8b6a-4dc9b2d16eaa','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_ExecutionReport.FIX35"','"{\"part\":\"ExecutionReport\",\"path\":\"tag 35\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.170781');
INSERT INTO rowchute_ledger VALUES('d21d8df8-f7d3-9466-3b69-ef8a504fbcd1','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_ExecutionReport.row_id"','"{\"part\":\"ExecutionReport\",\"path\":\"this row''s key\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.170781');
INSERT INTO rowchute_ledger VALUES('132d2e0f-6dfd-314f-fbea-866d449597ed','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_NewOrderSingle_FIX453.row_id"','"{\"part\":\"NewOrderSingle\",\"path\":\"this row''s key\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.170781');
INSERT INTO rowchute_ledger VALUES('725fccdd-2ac2-c7c6-5c10-c6cf7aa4bcd0','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_NewOrderSingle.FIX10"','"{\"part\":\"NewOrderSingle\",\"path\":\"tag 10\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.170781');
INSERT INTO rowchute_ledger VALUES('794e2e2e-14d4-b6e6-98f7-b9c531ace937','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_ExecutionReport.FIX8"','"{\"part\":\"ExecutionReport\",\"path\":\"tag 8\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.170781');
INSERT INTO rowchute_ledger VALUES('d84ada6a-ec6b-c356-9df3-97d3882fbc72','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_NewOrderSingle.FIX34"','"{\"part\":\"NewOrderSingle\",\"path\":\"tag 34\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.170781');
INSERT INTO rowchute_ledger VALUES('c0190049-2778-1847-886f-1c161ea653ab','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_NewOrderSingle.FIX55"','"{\"part\":\"NewOrderSingle\",\"path\":\"tag 55\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.170781');
INSERT INTO rowchute_ledger VALUES('997a8d1a-e708-32d5-62fe-a84b8ffb5604','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_NewOrderSingle.FIX11"','"{\"part\":\"NewOrderSingle\",\"path\":\"tag 11\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.170781');
INSERT INTO rowchute_ledger VALUES('0a9d28ee-eb17-cb9f-feae-49468f83818d','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_NewOrderSingle.FIX453"','"{\"part\":\"NewOrderSingle\",\"path\":\"tag 453\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.170781');
INSERT INTO rowchute_ledger VALUES('6584a6f3-b323-6821-139f-b5d29817ad01','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_NewOrderSingle.FIX44"','"{\"part\":\"NewOrderSingle\",\"path\":\"tag 44\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.170781');
INSERT INTO rowchute_ledger VALUES('f1afbaec-8180-2fd1-44fe-9f92a71e9fc5','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_NewOrderSingle.FIX35"','"{\"part\":\"NewOrderSingle\",\"path\":\"tag 35\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.170781');
INSERT INTO rowchute_ledger VALUES('69b44446-f04d-1d7b-de1b-2b2039807af4','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_ExecutionReport.FIX34"','"{\"part\":\"ExecutionReport\",\"path\":\"tag 34\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.170781');
INSERT INTO rowchute_ledger VALUES('49bb336e-9538-102b-f65c-0e89abf3f802','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_ExecutionReport.FIX9"','"{\"part\":\"ExecutionReport\",\"path\":\"tag 9\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.170781');
INSERT INTO rowchute_ledger VALUES('59dd987e-acc8-e65e-ee67-767d60c2f6cf','e9a3d2f5-7d2c-d7a4-4c42-6616fb3abe8b','"(columns) both"','"_NewOrderSingle_FIX453.FIX448"','"{\"part\":\"NewOrderSingle\",\"path\":\"tag 448\",\"repeats\":\"tables\"}"','2027-01-04 18:54:24.170781');
CREATE TABLE IF NOT EXISTS "family" (
  "row_id" TEXT,        -- this row's key
  "BeginString" TEXT,   -- tag 8
  "BodyLength" INTEGER, -- tag 9
  "MsgType" TEXT,       -- tag 35
  "MsgSeqNum" INTEGER,  -- tag 34
  "ClOrdID" TEXT,       -- tag 11
  "NoPartyIDs" INTEGER, -- tag 453
  "Symbol" TEXT,        -- tag 55
  "Price" DECIMAL,      -- tag 44
  "CheckSum" TEXT,      -- tag 10
  "OrderID" TEXT        -- tag 37
);
INSERT INTO family VALUES('01a2e20d-7b86-78c1-a471-9e0000000001','FIX.4.4',71,'D',1,'A1',2,'ACME',101.25,'190',NULL);
INSERT INTO family VALUES('01a2e20d-7b86-78c1-a471-9e0000000011','FIX.4.4',30,'8',2,'A1',NULL,'ACME',NULL,'168','O1');
CREATE TABLE IF NOT EXISTS "family_NoPartyIDs" (
  "row_id" TEXT,          -- this row's key
  "parent_row_id" TEXT,   -- the parent's row_id
  "row_position" INTEGER, -- the place in the parent, from 1
  "PartyID" TEXT,         -- tag 448
  "PartyRole" INTEGER     -- tag 452
);
INSERT INTO family_NoPartyIDs VALUES('01a2e20d-7b86-78c1-a471-9e0000000008','01a2e20d-7b86-78c1-a471-9e0000000001',1,'FUND',1);
INSERT INTO family_NoPartyIDs VALUES('01a2e20d-7b86-78c1-a471-9e000000000b','01a2e20d-7b86-78c1-a471-9e0000000001',2,'DESK',11);
CREATE TABLE IF NOT EXISTS "typed_NewOrderSingle" (
  "FIX8" TEXT,      -- tag 8
  "FIX9" INTEGER,   -- tag 9
  "FIX35" TEXT,     -- tag 35
  "FIX34" INTEGER,  -- tag 34
  "FIX11" TEXT,     -- tag 11
  "FIX453" INTEGER, -- tag 453
  "FIX448" TEXT,    -- tag 448
  "FIX452" TEXT,    -- tag 452
  "FIX55" TEXT,     -- tag 55
  "FIX44" DECIMAL,  -- tag 44
  "FIX10" TEXT      -- tag 10
);
INSERT INTO typed_NewOrderSingle VALUES('FIX.4.4',71,'D',1,'A1',2,'FUND,DESK','1,11','ACME',101.25,'190');
CREATE TABLE IF NOT EXISTS "typed_ExecutionReport" (
  "FIX8" TEXT,     -- tag 8
  "FIX9" INTEGER,  -- tag 9
  "FIX35" TEXT,    -- tag 35
  "FIX34" INTEGER, -- tag 34
  "FIX37" TEXT,    -- tag 37
  "FIX11" TEXT,    -- tag 11
  "FIX55" TEXT,    -- tag 55
  "FIX10" TEXT     -- tag 10
);
INSERT INTO typed_ExecutionReport VALUES('FIX.4.4',30,'8',2,'O1','A1','ACME','168');
CREATE TABLE IF NOT EXISTS "both_NewOrderSingle" (
  "row_id" TEXT,    -- this row's key
  "FIX8" TEXT,      -- tag 8
  "FIX9" INTEGER,   -- tag 9
  "FIX35" TEXT,     -- tag 35
  "FIX34" INTEGER,  -- tag 34
  "FIX11" TEXT,     -- tag 11
  "FIX453" INTEGER, -- tag 453
  "FIX55" TEXT,     -- tag 55
  "FIX44" DECIMAL,  -- tag 44
  "FIX10" TEXT      -- tag 10
);
INSERT INTO both_NewOrderSingle VALUES('01a2e20d-7ba8-7e7d-be02-ae0000000001','FIX.4.4',71,'D',1,'A1',2,'ACME',101.25,'190');
CREATE TABLE IF NOT EXISTS "both_ExecutionReport" (
  "row_id" TEXT,   -- this row's key
  "FIX8" TEXT,     -- tag 8
  "FIX9" INTEGER,  -- tag 9
  "FIX35" TEXT,    -- tag 35
  "FIX34" INTEGER, -- tag 34
  "FIX37" TEXT,    -- tag 37
  "FIX11" TEXT,    -- tag 11
  "FIX55" TEXT,    -- tag 55
  "FIX10" TEXT     -- tag 10
);
INSERT INTO both_ExecutionReport VALUES('01a2e20d-7ba8-7e7d-be02-ae0000000011','FIX.4.4',30,'8',2,'O1','A1','ACME','168');
CREATE TABLE IF NOT EXISTS "both_NewOrderSingle_FIX453" (
  "row_id" TEXT,          -- this row's key
  "parent_row_id" TEXT,   -- the parent's row_id
  "row_position" INTEGER, -- the place in the parent, from 1
  "FIX448" TEXT,          -- tag 448
  "FIX452" INTEGER        -- tag 452
);
INSERT INTO both_NewOrderSingle_FIX453 VALUES('01a2e20d-7ba8-7e7d-be02-ae0000000008','01a2e20d-7ba8-7e7d-be02-ae0000000001',1,'FUND',1);
INSERT INTO both_NewOrderSingle_FIX453 VALUES('01a2e20d-7ba8-7e7d-be02-ae000000000b','01a2e20d-7ba8-7e7d-be02-ae0000000001',2,'DESK',11);
CREATE INDEX rowchute_ledger_scope ON "rowchute_ledger" (scope_id);
COMMIT;
