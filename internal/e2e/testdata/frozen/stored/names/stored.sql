PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE IF NOT EXISTS "guessed" (
  "id_text" INTEGER -- id
);
INSERT INTO guessed VALUES(1);
INSERT INTO guessed VALUES(2);
CREATE TABLE IF NOT EXISTS "rowchute_ledger" (
  "id" TEXT NOT NULL,
  "scope_id" TEXT,
  "scope" TEXT,
  "entry" TEXT,
  "content" TEXT,
  "written_utc" TIMESTAMP,
  PRIMARY KEY ("id")
);
INSERT INTO rowchute_ledger VALUES('00000000-0000-0000-0000-000000000000','00000000-0000-0000-0000-000000000000','rowchute','format','1','2027-01-04 18:54:23.843748');
INSERT INTO rowchute_ledger VALUES('53dc5ad9-a763-3ec2-983c-df1c1b47c4f5','e5760b1d-da7c-2edf-2512-1edffe238307','"(columns) guessed"','".id_text"','"{\"path\":\"id\",\"record\":\"entry\"}"','2027-01-04 18:54:23.844071');
INSERT INTO rowchute_ledger VALUES('7bacbd40-a553-7346-efdf-522e18cb136f','92d66706-cfaa-2116-2ded-ac50236d8aee','"(columns) renamed"','".customer"','"{\"path\":\"nm\",\"record\":\"item\",\"named\":true}"','2027-01-04 18:54:23.856945');
INSERT INTO rowchute_ledger VALUES('9691f60e-1751-1a43-e0e3-78458fff8f89','92d66706-cfaa-2116-2ded-ac50236d8aee','"(columns) renamed"','".id_text"','"{\"path\":\"id\",\"record\":\"item\"}"','2027-01-04 18:54:23.856945');
INSERT INTO rowchute_ledger VALUES('0a3d29ce-9d5b-6443-57e4-8375ee68d56a','d1cd1817-0421-697f-67d7-ce2e180e56f5','"(columns) hashed"','".a_b_text"','"{\"path\":\"a/b\",\"record\":\"item\"}"','2027-01-04 18:54:23.870003');
INSERT INTO rowchute_ledger VALUES('495d2d25-8479-ecb2-bd39-319cc6c4ab64','d1cd1817-0421-697f-67d7-ce2e180e56f5','"(columns) hashed"','".a_b_text_28cb39ea"','"{\"path\":\"a_b\",\"record\":\"item\"}"','2027-01-04 18:54:23.870003');
INSERT INTO rowchute_ledger VALUES('91c08d55-21b8-1fc3-87fc-812e6e27a278','66375c93-9920-555f-04ef-2306c6918f2e','"(columns) spaces"','".x_name_text"','"{\"path\":\"{urn:x}name\",\"record\":\"item\"}"','2027-01-04 18:54:23.882875');
INSERT INTO rowchute_ledger VALUES('7d530e95-8e4a-d678-153e-fe288961eceb','66375c93-9920-555f-04ef-2306c6918f2e','"(columns) spaces"','".x_name_attr_x_lang"','"{\"path\":\"{urn:x}name/@{urn:x}lang\",\"record\":\"item\"}"','2027-01-04 18:54:23.882875');
INSERT INTO rowchute_ledger VALUES('d3462633-c100-c44b-04d9-fbbb2f7af79e','66375c93-9920-555f-04ef-2306c6918f2e','"(columns) spaces"','".id_text"','"{\"path\":\"id\",\"record\":\"item\"}"','2027-01-04 18:54:23.882875');
INSERT INTO rowchute_ledger VALUES('f55c3206-4567-98d8-4bfb-2018dca6f981','66375c93-9920-555f-04ef-2306c6918f2e','"(columns) spaces"','".dc_name_text"','"{\"path\":\"{urn:dc}name\",\"record\":\"item\"}"','2027-01-04 18:54:23.882875');
INSERT INTO rowchute_ledger VALUES('fc987d99-d861-23d2-53eb-b67870221069','ab5b26c2-921a-6532-50b0-c6df855874d0','"(columns) header"','".Order_ID"','"{\"path\":\"order id\",\"named\":true}"','2027-01-04 18:54:23.895387');
INSERT INTO rowchute_ledger VALUES('2c588085-8c8c-c57e-4f00-410eda4b9826','ab5b26c2-921a-6532-50b0-c6df855874d0','"(columns) header"','".Ship_To"','"{\"path\":\"ship-to\",\"named\":true}"','2027-01-04 18:54:23.895387');
CREATE TABLE IF NOT EXISTS "renamed" (
  "id_text" INTEGER, -- id
  "customer" TEXT    -- nm
);
INSERT INTO renamed VALUES(1,'Ann');
CREATE TABLE IF NOT EXISTS "hashed" (
  "a_b_text" TEXT,         -- a/b
  "a_b_text_28cb39ea" TEXT -- a_b
);
INSERT INTO hashed VALUES('nested 1','flat 1');
CREATE TABLE IF NOT EXISTS "spaces" (
  "id_text" INTEGER,        -- id
  "dc_name_text" TEXT,      -- {urn:dc}name
  "x_name_text" TEXT,       -- {urn:x}name
  "x_name_attr_x_lang" TEXT -- {urn:x}name/@{urn:x}lang
);
INSERT INTO spaces VALUES(1,'dc 1','x 1','en');
CREATE TABLE IF NOT EXISTS "header" (
  "Order_ID" INTEGER, -- order id
  "Ship_To" TEXT      -- ship-to
);
INSERT INTO header VALUES(1,'Oslo');
CREATE INDEX rowchute_ledger_scope ON "rowchute_ledger" (scope_id);
COMMIT;
