-- XML through a named pipe, so that a large export is never stored.
-- Run vsql on the node, as a user that may read server files.
--
-- A pipe ends in the same way whether its writer finished or crashed. Here the
-- parser sees the document's closing tag, so an export cut short fails the COPY.

\! rm -f /tmp/books.pipe && mkfifo /tmp/books.pipe
\! gzip -c sql/books.xml > /tmp/books.pipe &

CREATE TABLE IF NOT EXISTS piped_books (
    title_text VARCHAR(200),
    year_text INT
);

-- The sidecar recognises gzip, zstd, bzip2 and zip by itself.
COPY piped_books FROM '/tmp/books.pipe'
PARSER XmlParser(document='book')
ABORT ON ERROR;

\! rm /tmp/books.pipe
