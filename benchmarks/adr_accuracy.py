"""How well `import` reads sets of decision records.

Usage: adr_accuracy.py SET...

Each SET is a folder of records with an expected.tsv, whose columns include file, title, status, date
and superseded_by. Every disagreement is printed.
"""

import csv
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

STATUSES = {"accepted": "active", "deprecated": "superseded", "none": "unknown"}


def imported(folder):
    with TemporaryDirectory() as scratch:
        for arguments in (
            ["init", "--rung=1"],
            ["import", folder],
            ["list", "--all", "--kind=decision", "--json"],
        ):
            command = [sys.executable, "-m", "memento_kit", *arguments]
            output = subprocess.run(command, cwd=scratch, check=True, capture_output=True).stdout
        records = json.loads(output)
        files = {
            r["id"]: Path(scratch, r["imported_from"]).resolve().relative_to(folder).as_posix()
            for r in records
        }
    return {
        files[r["id"]]: r | {"superseded_by": files.get(r.get("superseded_by"))} for r in records
    }


right, total = Counter(), 0
for folder in (Path(name).resolve() for name in sys.argv[1:] or sys.exit(__doc__)):
    records = imported(folder)
    with open(folder / "expected.tsv", encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            total += 1
            record = records.pop(row["file"], {})
            row["status"] = STATUSES.get(row["status"], row["status"])
            for key in ("status", "title", "date", "superseded_by"):
                if (record.get(key) or "") == row[key]:
                    right[key] += 1
                else:
                    print(f"{row['file']}: {key} {record.get(key)!r}, expected {row[key]!r}")
    for name in records:
        print(f"{name}: imported, and not expected")
print(", ".join(f"{key} {number}/{total}" for key, number in right.items()))
