"""Prints what is wrong with each OCSF event on standard input, and then their number."""

import json
import sys

from jsonschema import Draft202012Validator
from ocsf_json_schema import OcsfJsonSchemaEmbedded, get_ocsf_schema

events = [json.loads(line) for line in sys.stdin]
schema = OcsfJsonSchemaEmbedded(get_ocsf_schema(version=events[0]["metadata"]["version"]))
for event in events:
    name = schema.lookup_class_name_from_uid(event["class_uid"])
    profiles = event["metadata"].get("profiles", [])
    for error in Draft202012Validator(schema.get_class_schema(name, profiles)).iter_errors(event):
        print(event["metadata"]["uid"], error.json_path, error.message[:200])
print(len(events), "events")
