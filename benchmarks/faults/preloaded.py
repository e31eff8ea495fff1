"""What a `ForkedServer` finds imported. Nothing here may open the database or start a thread."""

from importlib import import_module

import chardet
import django

django.setup()
for module in (
    "blindpanel.urls",
    "restapi.routes",
    "panel.startup",
    "blindpanel.tables.blocks",
    "deidentify.material.loading",
    "django.db.migrations.executor",
    "benchmarks.faults.servers",
):
    import_module(module)
chardet.detect("Café".encode("cp1252"))
