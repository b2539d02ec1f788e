PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE IF NOT EXISTS "joined" (
  "attr_id" INTEGER,    -- @id
  "line_sku_text" TEXT, -- line/sku
  "line_tag_text" TEXT  -- line/tag
);
INSERT INTO joined VALUES(1,'A,B','x,y,');
INSERT INTO joined VALUES(2,'C',NULL);
CREATE TABLE IF NOT EXISTS "rowchute_ledger" (
  "id" TEXT NOT NULL,
  "scope_id" TEXT,
  "scope" TEXT,
  "entry" TEXT,
  "content" TEXT,
  "written_utc" TIMESTAMP,
  PRIMARY KEY ("id")
);
INSERT INTO rowchute_ledger VALUES('00000000-0000-0000-0000-000000000000','00000000-0000-0000-0000-000000000000','rowchute','format','1','2027-01-04 18:54:23.596984');
INSERT INTO rowchute_ledger VALUES('00136968-877b-99b9-1785-a5042c28cae7','fc196f8c-0bb4-c7d0-4409-71d76cd6a17d','"(columns) joined"','".line_tag_text"','"{\"path\":\"line/tag\",\"record\":\"order\"}"','2027-01-04 18:54:23.597339');
INSERT INTO rowchute_ledger VALUES('551fa56a-9e7b-324a-fe04-4df38dd970f5','fc196f8c-0bb4-c7d0-4409-71d76cd6a17d','"(columns) joined"','".attr_id"','"{\"path\":\"@id\",\"record\":\"order\"}"','2027-01-04 18:54:23.597339');
INSERT INTO rowchute_ledger VALUES('f54a9366-3ff2-053d-a4d5-f2ebf50efca2','fc196f8c-0bb4-c7d0-4409-71d76cd6a17d','"(columns) joined"','".line_sku_text"','"{\"path\":\"line/sku\",\"record\":\"order\"}"','2027-01-04 18:54:23.597339');
INSERT INTO rowchute_ledger VALUES('5f57547c-fd3f-c78d-0c87-6b61ee67410f','5c9d0924-d7f7-47dc-8af6-8e8bf9e8b68b','"(columns) arrays"','".line_sku_text"','"{\"path\":\"line/sku\",\"record\":\"order\",\"repeats\":\"json\",\"lists\":[\"line\"]}"','2027-01-04 18:54:23.610955');
INSERT INTO rowchute_ledger VALUES('b88db166-b199-1bb8-11f6-20fc70a3ad19','5c9d0924-d7f7-47dc-8af6-8e8bf9e8b68b','"(columns) arrays"','".line_tag_text"','"{\"path\":\"line/tag\",\"record\":\"order\",\"repeats\":\"json\",\"lists\":[\"line/tag\",\"line\"]}"','2027-01-04 18:54:23.610955');
INSERT INTO rowchute_ledger VALUES('60e06dc2-03c7-96dd-096f-1647dba3f7ad','5c9d0924-d7f7-47dc-8af6-8e8bf9e8b68b','"(columns) arrays"','".attr_id"','"{\"path\":\"@id\",\"record\":\"order\"}"','2027-01-04 18:54:23.610955');
INSERT INTO rowchute_ledger VALUES('3b9717fe-a898-7ea3-95f8-bdd8f7cfe058','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','"_line.row_id"','"{\"path\":\"this row''s key\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.629049');
INSERT INTO rowchute_ledger VALUES('dfdbe4d4-77db-87fd-1a68-15227c36dad9','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','"_line_tag.row_id"','"{\"path\":\"this row''s key\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.629049');
INSERT INTO rowchute_ledger VALUES('00128d09-7cd8-bbb8-dac8-87f777a2f09a','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','"_line_tag.parent_row_id"','"{\"path\":\"the parent''s row_id\",\"repeats\":\"tables\",\"lists\":[\"line/tag\",\"line\"]}"','2027-01-04 18:54:23.629049');
INSERT INTO rowchute_ledger VALUES('ac3abc12-ed5a-6ab8-8407-255841e07d18','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','"_line_tag.line_tag_text"','"{\"path\":\"line/tag\",\"record\":\"order\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.629049');
INSERT INTO rowchute_ledger VALUES('43f362b4-3263-16d6-b96a-ba18a50e0d63','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','".attr_id"','"{\"path\":\"@id\",\"record\":\"order\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.629049');
INSERT INTO rowchute_ledger VALUES('30a2e90b-c4ce-f9ea-d8e3-6d8642f20468','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','"_line.parent_row_id"','"{\"path\":\"the parent''s row_id\",\"repeats\":\"tables\",\"lists\":[\"line\"]}"','2027-01-04 18:54:23.629049');
INSERT INTO rowchute_ledger VALUES('e5195a00-c528-9d26-d074-79075bad628a','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','"_line.row_position"','"{\"path\":\"the place in the parent, from 1\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.629049');
INSERT INTO rowchute_ledger VALUES('eb1f6e50-8647-7b97-ab79-3ae022f62461','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','"_line.line_sku_text"','"{\"path\":\"line/sku\",\"record\":\"order\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.629049');
INSERT INTO rowchute_ledger VALUES('ccc9d419-9ab4-34b0-15bb-a1f51c11aac2','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','"_line_tag.row_position"','"{\"path\":\"the place in the parent, from 1\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.629049');
INSERT INTO rowchute_ledger VALUES('ee7665e3-d9cb-7849-6407-dcbfdcbdca39','3ef79218-c264-ecee-4c7c-81f1e919f38f','"(columns) family"','".row_id"','"{\"path\":\"this row''s key\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.629049');
INSERT INTO rowchute_ledger VALUES('94fdde8e-fc63-38d8-e5ec-67f6f41dd1af','a4c26ddd-0552-fe6a-47ac-f083aa03c7c8','"(columns) named"','"_line_tag.line_tag_text"','"{\"path\":\"line/tag\",\"record\":\"order\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.744502');
INSERT INTO rowchute_ledger VALUES('5b4f0538-8da4-c8b1-643f-3e5a57e4fb85','a4c26ddd-0552-fe6a-47ac-f083aa03c7c8','"(columns) named"','".attr_id"','"{\"path\":\"@id\",\"record\":\"order\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.744502');
INSERT INTO rowchute_ledger VALUES('d5d59f85-7653-9e78-0223-7b854c03137d','a4c26ddd-0552-fe6a-47ac-f083aa03c7c8','"(columns) named"','"_line.row_id"','"{\"path\":\"this row''s key\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.744502');
INSERT INTO rowchute_ledger VALUES('86060581-563f-19fe-e0be-591e74e7ce2f','a4c26ddd-0552-fe6a-47ac-f083aa03c7c8','"(columns) named"','"_line.parent_row_id"','"{\"path\":\"the parent''s row_id\",\"repeats\":\"tables\",\"lists\":[\"line\"]}"','2027-01-04 18:54:23.744502');
INSERT INTO rowchute_ledger VALUES('66a2fca4-2faf-df0a-26a0-7de0514fd5be','a4c26ddd-0552-fe6a-47ac-f083aa03c7c8','"(columns) named"','"_line_tag.row_position"','"{\"path\":\"the place in the parent, from 1\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.744502');
INSERT INTO rowchute_ledger VALUES('6bc4677b-88f3-0e58-dd75-a4023233000e','a4c26ddd-0552-fe6a-47ac-f083aa03c7c8','"(columns) named"','".row_id"','"{\"path\":\"this row''s key\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.744502');
INSERT INTO rowchute_ledger VALUES('c754b4ff-af45-9e4c-fbeb-3fcad81ab051','a4c26ddd-0552-fe6a-47ac-f083aa03c7c8','"(columns) named"','"_line.line_sku_text"','"{\"path\":\"line/sku\",\"record\":\"order\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.744502');
INSERT INTO rowchute_ledger VALUES('38ec77a4-42db-13c1-517d-f59d053ffb70','a4c26ddd-0552-fe6a-47ac-f083aa03c7c8','"(columns) named"','"_line.row_position"','"{\"path\":\"the place in the parent, from 1\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.744502');
INSERT INTO rowchute_ledger VALUES('087fdcc0-a7b6-7e43-f039-5eafb98c9e19','a4c26ddd-0552-fe6a-47ac-f083aa03c7c8','"(columns) named"','"_line_tag.row_id"','"{\"path\":\"this row''s key\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.744502');
INSERT INTO rowchute_ledger VALUES('4b762fb2-164b-a812-ca22-19e11c958d45','a4c26ddd-0552-fe6a-47ac-f083aa03c7c8','"(columns) named"','"_line_tag.parent_row_id"','"{\"path\":\"the parent''s row_id\",\"repeats\":\"tables\",\"lists\":[\"line/tag\",\"line\"]}"','2027-01-04 18:54:23.744502');
INSERT INTO rowchute_ledger VALUES('4eac7d22-4581-f8a0-9c76-d0a5e952cbfa','93403ebe-ea9d-772c-8d7f-76a04e95fa6c','"(columns) jjoined"','".id"','"{\"path\":\"id\"}"','2027-01-04 18:54:23.765934');
INSERT INTO rowchute_ledger VALUES('e71796d2-6ee5-d632-2607-22ebb2cb1437','93403ebe-ea9d-772c-8d7f-76a04e95fa6c','"(columns) jjoined"','".tags"','"{\"path\":\"tags\"}"','2027-01-04 18:54:23.765934');
INSERT INTO rowchute_ledger VALUES('a64b3844-50bc-7c93-38a1-ead1d9b47296','93403ebe-ea9d-772c-8d7f-76a04e95fa6c','"(columns) jjoined"','".lines_sku"','"{\"path\":\"lines.sku\"}"','2027-01-04 18:54:23.765934');
INSERT INTO rowchute_ledger VALUES('c5088983-1083-172c-296e-1d0376266844','4e54e7f1-8c14-f5b2-977e-5fcdf452e6c0','"(columns) jfamily"','"_tags.row_position"','"{\"path\":\"the place in the parent, from 1\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.786668');
INSERT INTO rowchute_ledger VALUES('aa39a3ef-d8b1-04c7-cf0f-edfd4de3a5f9','4e54e7f1-8c14-f5b2-977e-5fcdf452e6c0','"(columns) jfamily"','"_lines.row_id"','"{\"path\":\"this row''s key\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.786668');
INSERT INTO rowchute_ledger VALUES('d476f501-6711-de02-ccd5-54b4b300e479','4e54e7f1-8c14-f5b2-977e-5fcdf452e6c0','"(columns) jfamily"','"_lines.lines_sku"','"{\"path\":\"lines.sku\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.786668');
INSERT INTO rowchute_ledger VALUES('04add83a-aad9-3d9c-cb11-01ebfd3709f5','4e54e7f1-8c14-f5b2-977e-5fcdf452e6c0','"(columns) jfamily"','".id"','"{\"path\":\"id\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.786668');
INSERT INTO rowchute_ledger VALUES('a9178637-31ae-1c5f-bf2d-54fa93a3a632','4e54e7f1-8c14-f5b2-977e-5fcdf452e6c0','"(columns) jfamily"','"_tags.tags"','"{\"path\":\"tags\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.786668');
INSERT INTO rowchute_ledger VALUES('23df360c-b208-f39b-44d5-2d35a590c29e','4e54e7f1-8c14-f5b2-977e-5fcdf452e6c0','"(columns) jfamily"','"_lines.parent_row_id"','"{\"path\":\"the parent''s row_id\",\"repeats\":\"tables\",\"lists\":[\"lines\"]}"','2027-01-04 18:54:23.786668');
INSERT INTO rowchute_ledger VALUES('34fffb38-a06f-ada8-4165-4b440a0ac7d7','4e54e7f1-8c14-f5b2-977e-5fcdf452e6c0','"(columns) jfamily"','"_lines.row_position"','"{\"path\":\"the place in the parent, from 1\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.786668');
INSERT INTO rowchute_ledger VALUES('919ce79c-a359-c556-6df4-00b408898f0c','4e54e7f1-8c14-f5b2-977e-5fcdf452e6c0','"(columns) jfamily"','".row_id"','"{\"path\":\"this row''s key\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.786668');
INSERT INTO rowchute_ledger VALUES('5f38e34a-905f-11a9-2698-6e759cbf07b0','4e54e7f1-8c14-f5b2-977e-5fcdf452e6c0','"(columns) jfamily"','"_tags.row_id"','"{\"path\":\"this row''s key\",\"repeats\":\"tables\"}"','2027-01-04 18:54:23.786668');
INSERT INTO rowchute_ledger VALUES('9c6e1974-d863-e925-298d-aae75fbe8c71','4e54e7f1-8c14-f5b2-977e-5fcdf452e6c0','"(columns) jfamily"','"_tags.parent_row_id"','"{\"path\":\"the parent''s row_id\",\"repeats\":\"tables\",\"lists\":[\"tags\"]}"','2027-01-04 18:54:23.786668');
INSERT INTO rowchute_ledger VALUES('35b2b5b2-86f7-3058-e744-9ffb74957f9c','69e18f6d-3d2e-c6ac-9745-065afaf3a379','"(columns) wrapped"','".data_name"','"{\"path\":\"data.name\"}"','2027-01-04 18:54:23.804216');
INSERT INTO rowchute_ledger VALUES('3872d706-e6c9-6fbe-9c5f-faa944cf4ce1','69e18f6d-3d2e-c6ac-9745-065afaf3a379','"(columns) wrapped"','".count"','"{\"path\":\"count\"}"','2027-01-04 18:54:23.804216');
INSERT INTO rowchute_ledger VALUES('21bd2688-83a1-e469-009d-00fa0001f9d1','69e18f6d-3d2e-c6ac-9745-065afaf3a379','"(columns) wrapped"','".data_id"','"{\"path\":\"data.id\"}"','2027-01-04 18:54:23.804216');
INSERT INTO rowchute_ledger VALUES('edf2e447-0757-3654-df0c-a86d71796311','f5a810db-45c0-efcf-c164-2f4d27907af8','"(columns) pointed"','".id"','"{\"path\":\"id\"}"','2027-01-04 18:54:23.819867');
INSERT INTO rowchute_ledger VALUES('8571b460-2878-d386-147b-f7fc43ab32da','f5a810db-45c0-efcf-c164-2f4d27907af8','"(columns) pointed"','".name"','"{\"path\":\"name\"}"','2027-01-04 18:54:23.819867');
CREATE TABLE IF NOT EXISTS "arrays" (
  "attr_id" INTEGER,         -- @id
  "line_sku_text" JSON TEXT, -- line/sku
  "line_tag_text" JSON TEXT  -- line/tag
);
INSERT INTO arrays VALUES(1,'["A","B"]','[["x","y"],[]]');
INSERT INTO arrays VALUES(2,'["C"]',NULL);
CREATE TABLE IF NOT EXISTS "family" (
  "row_id" TEXT,    -- this row's key
  "attr_id" INTEGER -- @id
);
INSERT INTO family VALUES('01a2e20d-798a-78ef-87b9-4d0000000001',1);
INSERT INTO family VALUES('01a2e20d-798a-78ef-87b9-4d000000000a',2);
CREATE TABLE IF NOT EXISTS "family_line" (
  "row_id" TEXT,          -- this row's key
  "parent_row_id" TEXT,   -- the parent's row_id
  "row_position" INTEGER, -- the place in the parent, from 1
  "line_sku_text" TEXT    -- line/sku
);
INSERT INTO family_line VALUES('01a2e20d-798a-78ef-87b9-4d0000000004','01a2e20d-798a-78ef-87b9-4d0000000001',1,'A');
INSERT INTO family_line VALUES('01a2e20d-798a-78ef-87b9-4d0000000008','01a2e20d-798a-78ef-87b9-4d0000000001',2,'B');
INSERT INTO family_line VALUES('01a2e20d-798a-78ef-87b9-4d000000000d','01a2e20d-798a-78ef-87b9-4d000000000a',1,'C');
CREATE TABLE IF NOT EXISTS "family_line_tag" (
  "row_id" TEXT,          -- this row's key
  "parent_row_id" TEXT,   -- the parent's row_id
  "row_position" INTEGER, -- the place in the parent, from 1
  "line_tag_text" TEXT    -- line/tag
);
INSERT INTO family_line_tag VALUES('01a2e20d-798a-78ef-87b9-4d0000000006','01a2e20d-798a-78ef-87b9-4d0000000004',1,'x');
INSERT INTO family_line_tag VALUES('01a2e20d-798a-78ef-87b9-4d0000000007','01a2e20d-798a-78ef-87b9-4d0000000004',2,'y');
CREATE TABLE IF NOT EXISTS "named" (
  "row_id" TEXT,    -- this row's key
  "attr_id" INTEGER -- @id
);
INSERT INTO named VALUES('01a2e20d-79fd-7485-a52e-bc0000000001',1);
INSERT INTO named VALUES('01a2e20d-79fd-7485-a52e-bc000000000a',2);
CREATE TABLE IF NOT EXISTS "named_line" (
  "row_id" TEXT,          -- this row's key
  "parent_row_id" TEXT,   -- the parent's row_id
  "row_position" INTEGER, -- the place in the parent, from 1
  "line_sku_text" TEXT    -- line/sku
);
INSERT INTO named_line VALUES('01a2e20d-79fd-7485-a52e-bc0000000004','01a2e20d-79fd-7485-a52e-bc0000000001',1,'A');
INSERT INTO named_line VALUES('01a2e20d-79fd-7485-a52e-bc0000000008','01a2e20d-79fd-7485-a52e-bc0000000001',2,'B');
INSERT INTO named_line VALUES('01a2e20d-79fd-7485-a52e-bc000000000d','01a2e20d-79fd-7485-a52e-bc000000000a',1,'C');
CREATE TABLE IF NOT EXISTS "named_line_tag" (
  "row_id" TEXT,          -- this row's key
  "parent_row_id" TEXT,   -- the parent's row_id
  "row_position" INTEGER, -- the place in the parent, from 1
  "line_tag_text" TEXT    -- line/tag
);
INSERT INTO named_line_tag VALUES('01a2e20d-79fd-7485-a52e-bc0000000006','01a2e20d-79fd-7485-a52e-bc0000000004',1,'x');
INSERT INTO named_line_tag VALUES('01a2e20d-79fd-7485-a52e-bc0000000007','01a2e20d-79fd-7485-a52e-bc0000000004',2,'y');
CREATE TABLE IF NOT EXISTS "jjoined" (
  "id" INTEGER,    -- id
  "tags" TEXT,     -- tags
  "lines_sku" TEXT -- lines.sku
);
INSERT INTO jjoined VALUES(1,'a,b','A,B');
CREATE TABLE IF NOT EXISTS "jfamily" (
  "row_id" TEXT, -- this row's key
  "id" INTEGER   -- id
);
INSERT INTO jfamily VALUES('01a2e20d-7a27-789e-ad13-980000000001',1);
CREATE TABLE IF NOT EXISTS "jfamily_tags" (
  "row_id" TEXT,          -- this row's key
  "parent_row_id" TEXT,   -- the parent's row_id
  "row_position" INTEGER, -- the place in the parent, from 1
  "tags" TEXT             -- tags
);
INSERT INTO jfamily_tags VALUES('01a2e20d-7a27-789e-ad13-980000000003','01a2e20d-7a27-789e-ad13-980000000001',1,'a');
INSERT INTO jfamily_tags VALUES('01a2e20d-7a27-789e-ad13-980000000004','01a2e20d-7a27-789e-ad13-980000000001',2,'b');
CREATE TABLE IF NOT EXISTS "jfamily_lines" (
  "row_id" TEXT,          -- this row's key
  "parent_row_id" TEXT,   -- the parent's row_id
  "row_position" INTEGER, -- the place in the parent, from 1
  "lines_sku" TEXT        -- lines.sku
);
INSERT INTO jfamily_lines VALUES('01a2e20d-7a27-789e-ad13-980000000005','01a2e20d-7a27-789e-ad13-980000000001',1,'A');
INSERT INTO jfamily_lines VALUES('01a2e20d-7a27-789e-ad13-980000000007','01a2e20d-7a27-789e-ad13-980000000001',2,'B');
CREATE TABLE IF NOT EXISTS "wrapped" (
  "count" INTEGER, -- count
  "data_id" TEXT,  -- data.id
  "data_name" TEXT -- data.name
);
INSERT INTO wrapped VALUES(2,'1,2','a,b');
CREATE TABLE IF NOT EXISTS "pointed" (
  "id" INTEGER, -- id
  "name" TEXT   -- name
);
INSERT INTO pointed VALUES(1,'a');
INSERT INTO pointed VALUES(2,'b');
CREATE INDEX rowchute_ledger_scope ON "rowchute_ledger" (scope_id);
COMMIT;
