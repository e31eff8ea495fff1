"""Opening a bundle and altering it as a forger would, with the manifest mended."""

import csv
import hashlib
import io
import json
import zipfile
from contextlib import contextmanager
from pathlib import Path

from blindpanel.digests import entry_hash

KEPT = Path(__file__).with_name("simulated_bundle_v1.zip")


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


class Forgery:
    def __init__(self, data):
        self.files = unzipped(data)

    def read(self, name):
        text = self.files[name].decode("utf-8-sig")
        if name.endswith(".csv"):
            return list(csv.DictReader(io.StringIO(text, newline="")))
        return [json.loads(line) for line in text.splitlines()] if name.endswith(".jsonl") else json.loads(text)

    @contextmanager
    def edit(self, name):
        value = self.read(name)
        yield value
        text = io.StringIO()
        if name.endswith(".csv"):
            csv.writer(text).writerows([value[0], *(row.values() for row in value)])
        else:
            text.write("\n".join(map(json.dumps, value if name.endswith(".jsonl") else [value])))
        self.files[name] = text.getvalue().encode()

    def entry(self, chain, action):
        return next(entry for entry in chain if entry["action"] == action)

    def rewrite_chain(self):
        """Renumber and rehash it all, and mend the ratings' entries and the bundle's own receipts."""
        study, previous, moved = self.read("manifest.json")["study"], "0" * 64, {}
        with self.edit("audit.jsonl") as chain:
            for number, entry in enumerate(chain, 1):
                moved[str(entry["number"])] = number
                entry.update(number=number, previous=previous)
                entry["hash"] = previous = entry_hash(study, entry)
        with self.edit("ratings.csv") as ratings:
            for rating in ratings:
                rating["entry"] = moved[rating["entry"]]
            ratings.sort(key=lambda rating: rating["entry"])
        with self.edit("receipts.json") as receipts:
            for when, action in (("freeze", "round.frozen"), ("close", "round.closed")):
                receipts[when]["chain"] = {key: self.entry(chain, action)[key] for key in ("number", "hash")}

    def mended(self):
        with self.edit("manifest.json") as manifest:
            manifest["files"] = {name: hashlib.sha256(self.files[name]).hexdigest() for name in manifest["files"]}
        return zipped(self.files)
