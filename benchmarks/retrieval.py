"""Recall of search, by words and by meaning.

Usage: retrieval.py FOLDER

FOLDER holds documents/ (Markdown, at any depth) and questions.tsv, whose columns are an id, a style,
the question, and the path of the document that answers it.
"""

import csv
import json
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

MEMENTO = [sys.executable, "-m", "memento_kit"]


def main(data):
    with open(data / "questions.tsv", encoding="utf-8", newline="") as file:
        questions = list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]
    with TemporaryDirectory() as scratch:

        def timed(*arguments):
            start = time.perf_counter()
            result = subprocess.run(
                [*MEMENTO, *arguments], cwd=scratch, check=True, capture_output=True
            )
            return result.stdout, time.perf_counter() - start

        timed("init", "--rung", "1")
        facts = Path(scratch, "memento/memory-prosthesis/active-knowledge/facts")
        facts.mkdir(parents=True)
        names = {}
        for number, document in enumerate(sorted((data / "documents").rglob("*.md"))):
            (facts / f"n{number}.md").write_bytes(document.read_bytes())
            names[f"n{number}"] = document.relative_to(data / "documents").as_posix()
        print(f"{len(names)} documents, embedded in {timed('search', '--meaning', 'x')[1]:.1f} s")
        for mode in ("--words", "--meaning"):
            found, seconds = defaultdict(list), []
            for _, style, question, answer in questions:
                output, took = timed(
                    "search", mode, "--json", "--kind=fact", "--limit=5", "--", question
                )
                hit = answer in [names[record["id"]] for record in json.loads(output)]
                found[style].append(hit)
                found["all"].append(hit)
                seconds.append(took)
            recall = ", ".join(
                f"{style} {sum(hits)}/{len(hits)}" for style, hits in sorted(found.items())
            )
            print(f"{mode}: recall@5 {recall}; median {statistics.median(seconds):.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
