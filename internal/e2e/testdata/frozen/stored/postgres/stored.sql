CREATE TABLE public.orders (
    row_id uuid,
    attr_id bigint,
    total_text numeric,
    a_name_that_is_far_too_long_for_postgresql_to_keep_who_4d1f7b2f text
);
CREATE TABLE public.orders_line (
    row_id uuid,
    parent_row_id uuid,
    row_position bigint,
    line_sku_text text
);
CREATE TABLE public.rowchute_ledger (
    id uuid NOT NULL,
    scope_id uuid,
    scope text,
    entry text,
    content text,
    written_utc timestamp without time zone
);
INSERT INTO public.orders VALUES ('01a2e20d-7fa6-74a3-aa14-cc0000000001', 1, 10.50, 'long 1');
INSERT INTO public.orders_line VALUES ('01a2e20d-7fa6-74a3-aa14-cc0000000007', '01a2e20d-7fa6-74a3-aa14-cc0000000001', 1, 'A');
INSERT INTO public.orders_line VALUES ('01a2e20d-7fa6-74a3-aa14-cc0000000009', '01a2e20d-7fa6-74a3-aa14-cc0000000001', 2, 'B');
INSERT INTO public.rowchute_ledger VALUES ('00000000-0000-0000-0000-000000000000', '00000000-0000-0000-0000-000000000000', 'rowchute', 'format', '1', '2027-01-04 18:54:25.210507');
INSERT INTO public.rowchute_ledger VALUES ('e83fab15-dafa-704b-4551-0ba902ecb779', '4f20d2ca-a303-8d29-fdd5-479b16caaab3', '"(columns) orders"', '".row_id"', '"{\"path\":\"this row''s key\",\"repeats\":\"tables\"}"', '2027-01-04 18:54:25.213294');
INSERT INTO public.rowchute_ledger VALUES ('a6cf79f8-5749-52c1-b32d-c427f1235ca8', '4f20d2ca-a303-8d29-fdd5-479b16caaab3', '"(columns) orders"', '".attr_id"', '"{\"path\":\"@id\",\"record\":\"order\",\"repeats\":\"tables\"}"', '2027-01-04 18:54:25.213294');
INSERT INTO public.rowchute_ledger VALUES ('e97c8174-e40e-0a2b-996e-eb99cac794f8', '4f20d2ca-a303-8d29-fdd5-479b16caaab3', '"(columns) orders"', '".total_text"', '"{\"path\":\"total\",\"record\":\"order\",\"repeats\":\"tables\"}"', '2027-01-04 18:54:25.213294');
INSERT INTO public.rowchute_ledger VALUES ('d28419a8-37c7-4fa7-f0de-a71dacd22790', '4f20d2ca-a303-8d29-fdd5-479b16caaab3', '"(columns) orders"', '".a_name_that_is_far_too_long_for_postgresql_to_keep_who_4d1f7b2f"', '"{\"path\":\"a_name_that_is_far_too_long_for_postgresql/to_keep_whole_in_one_column\",\"record\":\"order\",\"repeats\":\"tables\"}"', '2027-01-04 18:54:25.213294');
INSERT INTO public.rowchute_ledger VALUES ('1b219d41-1198-c4f5-af41-ea519cbcbb5c', '4f20d2ca-a303-8d29-fdd5-479b16caaab3', '"(columns) orders"', '"_line.row_id"', '"{\"path\":\"this row''s key\",\"repeats\":\"tables\"}"', '2027-01-04 18:54:25.213294');
INSERT INTO public.rowchute_ledger VALUES ('23b6b88f-e067-8c0d-b8b8-db08321aab74', '4f20d2ca-a303-8d29-fdd5-479b16caaab3', '"(columns) orders"', '"_line.parent_row_id"', '"{\"path\":\"the parent''s row_id\",\"repeats\":\"tables\",\"lists\":[\"line\"]}"', '2027-01-04 18:54:25.213294');
INSERT INTO public.rowchute_ledger VALUES ('b348519b-d4a0-74c8-b56c-87f0529bece1', '4f20d2ca-a303-8d29-fdd5-479b16caaab3', '"(columns) orders"', '"_line.row_position"', '"{\"path\":\"the place in the parent, from 1\",\"repeats\":\"tables\"}"', '2027-01-04 18:54:25.213294');
INSERT INTO public.rowchute_ledger VALUES ('eed07366-3fa1-7055-fad3-7eb413e38a2b', '4f20d2ca-a303-8d29-fdd5-479b16caaab3', '"(columns) orders"', '"_line.line_sku_text"', '"{\"path\":\"line/sku\",\"record\":\"order\",\"repeats\":\"tables\"}"', '2027-01-04 18:54:25.213294');
INSERT INTO public.rowchute_ledger VALUES ('304fe4ba-af3b-cffe-9e38-ab75fb67fdee', '34612f6c-7e29-988d-0162-b265ba305292', '"orders (tables)"', '"orders\tfile"', '""', '2027-01-04 18:54:25.21407');
INSERT INTO public.rowchute_ledger VALUES ('43484986-047a-32cc-452a-c6b8ec999f24', '34612f6c-7e29-988d-0162-b265ba305292', '"orders (tables)"', '"orders_line\tfile"', '""', '2027-01-04 18:54:25.21407');
INSERT INTO public.rowchute_ledger VALUES ('3091c550-e0e9-9d31-b370-28f08b396199', '8a63be12-aad2-b37d-9136-47d5e4e2582d', '"orders file"', '"#254@1772442000000000000 312c71eee10b2126"', '"{\"format\":1,\"file\":\"/tmp/frozen/in/1.xml\",\"version\":\"254@1772442000000000000\",\"digest\":\"312c71eee10b2126\"}"', '2027-01-04 18:54:25.214328');
INSERT INTO public.rowchute_ledger VALUES ('1e33506f-276c-e256-5577-b45de4c7ab06', '8a63be12-aad2-b37d-9136-47d5e4e2582d', '"orders file"', '"/tmp/frozen/in/1.xml"', '"{\"format\":1,\"file\":\"/tmp/frozen/in/1.xml\",\"version\":\"254@1772442000000000000\",\"digest\":\"312c71eee10b2126\"}"', '2027-01-04 18:54:25.214328');
ALTER TABLE ONLY public.rowchute_ledger
    ADD CONSTRAINT rowchute_ledger_pkey PRIMARY KEY (id);
CREATE INDEX rowchute_ledger_scope ON public.rowchute_ledger USING btree (scope_id);
