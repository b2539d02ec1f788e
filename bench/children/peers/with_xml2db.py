"""Loads the orders in an XML file into PostgreSQL with xml2db: with_xml2db.py FILE URL."""
import pathlib
import sys

from xml2db import DataModel

path, url = sys.argv[1:]
model = DataModel(
    xsd_file=str(pathlib.Path(__file__).with_name("orders.xsd")),
    connection_string=url.replace("postgres://", "postgresql+psycopg2://"),
    db_schema="peer",
    # By default, it looks for equal elements so as to store them once. The others do no such work.
    model_config={"tables": {"order": {"reuse": False}, "line": {"reuse": False}}},
)
model.parse_xml(xml_file=path, skip_validation=True).insert_into_target_tables()
