"""A session: it opens the order book once, and then takes one row to a line."""

import json
import os
import sys
from pathlib import Path
from typing import Any, TextIO

PRODUCTS = {"paper", "toner", "pens", "folders"}


def enter(job: dict[str, Any], book: TextIO) -> tuple[int, str]:
    row = job["params"]
    if row["product"] not in PRODUCTS:
        return 65, "There is no such product."
    print(job["id"], row["order"], sep="\t", file=book, flush=True)
    return 0, "Entered."


def main() -> None:
    books = Path(os.environ["MAILRUN_CONFIG"]).parent / "books"
    books.mkdir(exist_ok=True)
    with open(books / "orders.txt", "a", encoding="utf-8") as book:  # a real one would sign in here
        print(json.dumps({"ready": True}), flush=True)
        for line in sys.stdin:
            job = json.loads(line)
            code, text = enter(job, book)
            print(json.dumps({"id": job["id"], "exit": code, "text": text}), flush=True)


main()
