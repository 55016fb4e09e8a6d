#!/usr/bin/env python3
"""Prints the licences of the crates in the binary, and of the fonts, character maps and profiles that they embed."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
NOTICE = re.compile(r"licen[cs]e|copying|copyright|notice", re.IGNORECASE)
SOURCE_CODE = {".rs", ".py", ".c", ".h", ".toml", ".json", ".yml"}


def linked_crates() -> list[dict[str, Any]]:
    """Those of every system, without what only builds or tests need."""
    command = ["cargo", "metadata", "--locked", "--format-version", "1"]
    metadata = json.loads(subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout)
    dependencies = {node["id"]: node["deps"] for node in metadata["resolve"]["nodes"]}
    linked: set[str] = set()
    waiting = [metadata["resolve"]["root"]]
    while waiting:
        needed = {dep["pkg"] for dep in dependencies[waiting.pop()] if any(not use["kind"] for use in dep["dep_kinds"])}
        waiting += needed - linked
        linked |= needed
    return [crate for crate in metadata["packages"] if crate["id"] in linked]


def notices() -> bytes:
    listing = []
    holders: defaultdict[str, list[str]] = defaultdict(list)
    for crate in linked_crates():
        name, folder = f"{crate['name']} {crate['version']}", Path(crate["manifest_path"]).parent
        listing.append(f"{name}: {crate['license']}")
        for path in sorted(folder.rglob("*")):
            if NOTICE.search(path.name) and path.suffix not in SOURCE_CODE and path.is_file():
                text = path.read_text(encoding="utf-8", errors="replace").strip()
                holders[text].append(f"{name}, {path.relative_to(folder).as_posix()}")
    opening = "mailwarden is built from these crates, unmodified. The source of each is published on crates.io.\n"
    sections = ["\n".join([opening, *listing]), *("\n".join([*names, "", text]) for text, names in holders.items())]
    return (f"\n\n{'=' * 80}\n".join(sections) + "\n").encode()


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(notices())
    except (OSError, subprocess.CalledProcessError) as fault:
        sys.exit(f"notices.py: cargo could not list the dependencies: {fault}")
