"""Loads the orders in an XML file into PostgreSQL with dlt: with_dlt.py FILE URL."""
import os
import sys
import tempfile

os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"

import dlt
import xmltodict

path, url = sys.argv[1:]
with open(path, "rb") as file:
    # dlt reads no XML itself, and one line must be a list too.
    orders = xmltodict.parse(file, attr_prefix="attr_", force_list=["order", "line"])["export"]["order"]

with tempfile.TemporaryDirectory() as folder:
    database = dlt.destinations.postgres(url.replace("postgres://", "postgresql://"))
    pipeline = dlt.pipeline("orders", pipelines_dir=folder, destination=database, dataset_name="peer")
    # CSV goes through COPY, where the default is INSERT.
    pipeline.run(orders, table_name="orders", loader_file_format="csv")
