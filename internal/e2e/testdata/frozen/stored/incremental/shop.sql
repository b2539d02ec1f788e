CREATE TABLE orders (id INTEGER PRIMARY KEY, item TEXT, updated_at TIMESTAMP);
INSERT INTO orders VALUES (1, 'old', '2026-03-01 09:00:00'), (5000, 'a', '2026-03-02 09:00:00'), (5002, 'b', '2026-03-02 09:10:00');
CREATE TABLE clicks (n INTEGER, page TEXT);
INSERT INTO clicks VALUES (1, 'old'), (5000, 'twin'), (5000, 'twin');
