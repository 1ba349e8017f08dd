"""`demo-trainer prepare-data`."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from ..errors import DataError, DemoTrainerError, check_choice
from ..experiments.sources.preparation import GITHUB, ONTONOTES_TERMS, data_sets, prepare, prepare_ontonotes


def main(argv: Sequence[str] | None = None, prog: str | None = None) -> None:
    sets = data_sets()
    parser = argparse.ArgumentParser(
        prog,
        description="Build the folder of corpora that `reproduce` and --data_dir read.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("folder", type=Path, help="Files that are there already are kept.")
    add(
        "names",
        nargs="*",
        metavar="NAME",
        help=f"By default all: {', '.join(sets)}; or ontonotes5 alone.",
    )
    add("--ontonotes", type=Path, metavar="DIR", help="Also convert your licensed copy of OntoNotes 5.")
    add("--accept_terms", action="store_true", help="Do not ask after showing the terms.")
    add("--mirror", default=GITHUB, metavar="URL", help="A host that serves OWNER/REPOSITORY/COMMIT/PATH.")
    args = parser.parse_intermixed_args(argv)
    for name in args.names:
        check_choice("The set", name, [*sets, "ontonotes5"])
    if "ontonotes5" in args.names and not args.ontonotes:
        raise DemoTrainerError(
            "OntoNotes may not be redistributed. Get it from the LDC, and add --ontonotes DIR."
        )
    chosen = [sets[name] for name in dict.fromkeys(args.names or sets) if name in sets]
    for one in chosen:
        print(f"{one.name}: {one.credit}. From {' and '.join(one.repositories)}.\n  Terms: {one.terms}")
    if args.ontonotes:
        print(f"ontonotes5: {ONTONOTES_TERMS}")
    if not (
        args.accept_terms
        or (sys.stdin.isatty() and input("Do you accept these terms? [y/N] ").lower() in ("y", "yes"))
    ):
        raise DemoTrainerError("Nothing was downloaded. Accept the terms, or add --accept_terms.")

    failures = []
    for one in chosen:
        try:
            prepare(one, args.folder, args.mirror)
            count = len(one.files)
            done = "1 file, with the right hash" if count == 1 else f"{count} files, with the right hashes"
            print(f"{one.name}: {done}", flush=True)
        except DataError as error:
            failures.append(f"{one.name}: {error}")
    if args.ontonotes:
        prepare_ontonotes(args.ontonotes, args.folder)
        print("ontonotes5: converted")
    if failures:
        raise DataError("\n".join([f"{len(failures)} of {len(chosen)} sets are not whole.", *failures]))
