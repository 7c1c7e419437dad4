"""The command line from table to table, and the report."""

import csv
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from sklearn_wordspace import describe_clusters, topic_pipeline

from .common import duration, timed


def _opening_seconds(path):
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)

        def opened(page):
            page.goto(path.as_uri())
            page.wait_for_selector("body.ready")

        return np.median([timed(opened, browser.new_page())[1] for _ in range(3)])


def report(data):
    names = ["stackov.", "clinc", "banking", "agnews", "snippets", "zh", "r8"]
    mixed = [text for name in names for text in data.labelled(name)[0]][:100_000]
    rows = [["", "documents", "topics", "fit", "describing", "writing", "MB", "opening"]]
    with tempfile.TemporaryDirectory() as folder:
        for name, texts, n_topics in [
            ("", mixed[:500], 3),  # Loads the kernels.
            ("banking", data.labelled("banking")[0], "auto"),
            ("20news", data.labelled("20news")[0], "auto"),
            ("seven sets together", mixed, "auto"),
            ("the same, 300 topics", mixed, 300),
        ]:
            dates = np.datetime64("2024-01-01") + np.arange(len(texts)) % 365 * np.timedelta64(
                1, "D"
            )
            model, fit = timed(topic_pipeline(n_topics, random_state=0).fit, texts)
            description, describing = timed(
                describe_clusters, model, texts, dates=dates, groups=np.arange(len(texts)) % 7
            )
            _, writing = timed(description.write_html, path := Path(folder, "report.html"))
            times = map(duration, (fit, describing, writing))
            size, opening = f"{path.stat().st_size / 1e6:.1f}", duration(_opening_seconds(path))
            row = [name, f"{len(texts):,}", str(model[-1].n_clusters_), *times, size, opening]
            rows += [row] * bool(name)
    return {"report": rows}


def _run(folder, arguments):
    """Return the seconds and the peak memory of a command (Linux)."""
    code = (
        "from sklearn_wordspace.cli.main import main; assert not main();"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    command = [sys.executable, "-c", code, *arguments.split()]
    output, seconds = timed(subprocess.check_output, command, cwd=folder)
    return [duration(seconds), f"{int(output.split()[-1]) * 1024 / 1e9:.2f}"]


def csv_to_csv(data):
    """Each row is the start of one question and the end of another on the same subject."""
    texts, labels = data.labelled("stackov.")
    by_label = np.argsort(labels, kind="stable").reshape(len(set(labels)), -1)
    words, random = [text.split() for text in texts], np.random.default_rng(0)
    rows = [["rows", "`cluster --save`", "peak GB", "`predict`", "peak GB"]]
    with tempfile.TemporaryDirectory() as folder:
        for size in (500, 1000, 10_000, 100_000, 1_000_000):
            subjects = random.integers(len(by_label), size=size)
            pairs = by_label[subjects, random.integers(by_label.shape[1], size=(2, size))].T
            with open(Path(folder, "in.csv"), "w", newline="", encoding="utf-8") as file:
                (writer := csv.writer(file)).writerow(["id", "body"])
                writer.writerows(
                    (number, " ".join(words[first][:5] + words[second][-5:]))
                    for number, (first, second) in enumerate(pairs)
                )
            table = "in.csv --text-column body -o out.csv"
            fit = _run(folder, f"cluster {table} --save model.skops")
            row = [f"{size:,}", *fit, *_run(folder, f"predict model.skops {table}")]
            rows += [row] * (size > 500)  # The first run loads the kernels.
    return {"command": rows}
