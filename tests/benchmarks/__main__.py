"""Run the benchmarks beside their peers, print the tables, and write them into the docs."""

import argparse
from pathlib import Path

from . import (
    clustering,
    command,
    dirt,
    findings,
    names,
    report,
    scale,
    sizes,
    speed,
    steering,
    teacher,
    topics,
    transformer,
    tree,
    tuning,
    typos,
    words,
)
from .common import Data

PARTS = {
    "clustering": clustering.eight_sets,
    "topics": topics.fourteen_sets,
    "unseen": topics.unseen_corpora,
    "tree": tree.levels,
    "tree-cost": tree.cost,
    "rare": tree.rare_and_uneven,
    "names": names.names_and_keywords,
    "own-topics": steering.own_topics,
    "real-categories": steering.real_categories,
    "several": steering.several_topics,
    "confidence": steering.confidence,
    "findings": findings.planted,
    "new-subjects": findings.new_subjects,
    "service": topics.in_service,
    "million": topics.million_rows,
    "embedders": teacher.embedders,
    "teacher": teacher.short_sets,
    "teacher-others": teacher.other_sets,
    "teacher-languages": teacher.two_languages,
    "teacher-cost": teacher.cost,
    "transformer": transformer.against_minilm,
    "report": command.report,
    "command": command.csv_to_csv,
    "dirt": dirt.dirty_variants,
    "forms": dirt.form_letters,
    "cleaning": dirt.cleaning_cost,
    "other-corpora": clustering.other_corpora,
    "departures": clustering.departures,
    "tuning": tuning.without_labels,
    "words": words.against_peers,
    "other-words": words.on_other_text,
    "typos": typos.nearest_question,
    "sizes": sizes.against_lsa,
    "search": sizes.search,
    "threads": words.two_threads,
    "stanford": words.against_stanford,
    "speed": speed.headline,
    "tokenizing": speed.tokenizing,
    "width": speed.width,
    "vectors": speed.vectors,
    "growth": scale.growth,
    "kernel": scale.kernel,
    "dask": scale.on_dask,
}
QUICK_PARTS = ["clustering", "words", "stanford", "speed"]

parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
parser.add_argument("data", type=Path, help="the folder that holds the data")
parser.add_argument("--stanford", type=Path, help="the folder that holds Stanford's four programs")
parser.add_argument("--quick", action="store_true", help="use samples, and leave the docs alone")
parser.add_argument("--only", nargs="+", choices=PARTS, metavar="PART", help=", ".join(PARTS))
args = parser.parse_args()
for part in args.only or (QUICK_PARTS if args.quick else PARTS):
    for name, table in PARTS[part](Data(args.data, args.quick, args.stanford)).items():
        print(f"{name}\n\n{report.markdown(table)}", flush=True)
        if not args.quick:
            report.publish(name, table)
