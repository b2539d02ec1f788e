-- XML into a regular table and a flex table.
-- Run the samples with vsql from the repository's top folder, after install.sql.

-- A column is named after its path below the record. `rowchute ddl sql/books.xml`
-- prints a table like this one, and so does the UDx log after each COPY.
CREATE TABLE IF NOT EXISTS books (
    attr_id INT,
    title_text VARCHAR(200),
    title_attr_lang VARCHAR(2),
    author_text VARCHAR(200),
    year_text INT,
    price_text NUMERIC(8,2)
);

-- A record that does not fit the table is rejected, never cut or rounded.
COPY books FROM LOCAL 'sql/books.xml'
PARSER XmlParser(document='book', field_delimiter=';')
ABORT ON ERROR;

SELECT * FROM books;

-- A flex table takes every field, with the same names as its keys.
CREATE FLEX TABLE IF NOT EXISTS books_flex ();

COPY books_flex FROM LOCAL 'sql/books.xml'
FILTER XmlFilter(document='book', field_delimiter=';') PARSER FJSONPARSER();

SELECT MAPTOSTRING(__raw__) FROM books_flex;
