-- The PostgreSQL table that the samples in sql/ read.
CREATE TABLE orders (
    id     bigint PRIMARY KEY,
    status varchar(10) NOT NULL,
    total  numeric(12, 2) NOT NULL,
    placed timestamptz NOT NULL
);

INSERT INTO orders
SELECT n, (ARRAY['new', 'paid', 'shipped'])[n % 3 + 1], n * 7 % 50000 / 100.0, timestamptz '2024-01-01 00:00Z' + n * interval '1 minute'
FROM generate_series(1, 100000) AS n;
