"""Drives a server with vertica-python, and prints what it gets back.

usage: python3 client.py HOST:PORT USER PASSWORD CA_FILE
"""
import sys

import vertica_python
from vertica_python import errors

address, user, password, ca_file = sys.argv[1:]
host, port = address.split(":")
settings = dict(host=host, port=int(port), user=user, database="test", tlsmode="verify-full", tls_cafile=ca_file)


def failure(action):
    try:
        action()
    except errors.QueryError as e:
        return f"{type(e).__name__} {e.severity}"
    except errors.ConnectionError:
        return "ConnectionError"
    return "no error"


print(failure(lambda: vertica_python.connect(password="wrong", **settings)))
with vertica_python.connect(password=password, **settings) as connection:
    cursor = connection.cursor()
    cursor.execute(
        "CREATE TABLE t (id INT, note VARCHAR(9), price NUMERIC(5,2), ok BOOLEAN, ratio FLOAT, data VARBINARY(4), "
        "at TIMESTAMPTZ, took INTERVAL DAY TO SECOND(4), age INTERVAL YEAR TO MONTH)"
    )
    cursor.copy(
        "COPY t (id, ratio, data FORMAT 'hex', at, took, age) FROM STDIN ABORT ON ERROR NO COMMIT",
        "1|0.1234567890123456789|0x005c|2024-01-31 12:00:00.5+02|1 02:03:04.0005|1-2\n",
    )
    # The client sends these as a COPY, in its own encoding.
    cursor.executemany("INSERT INTO t (id, note, price, ok) VALUES (%s, %s, %s, %s)", [(2, "a|'\\\n", 1.005, True), (3, "", None, False)])
    connection.commit()
    cursor.execute("SELECT * FROM t ORDER BY id")
    print([(c.type_name, c.precision, c.scale) for c in cursor.description])
    for row in cursor.fetchall():
        print([v if v is None else str(v) for v in row])
    for statement in ["SELECT * FROM absent", "SELECT * FROM absent.t", "CREATE TABLE t (n INT)", "SELEKT 1"]:
        print(failure(lambda: cursor.execute(statement)))
