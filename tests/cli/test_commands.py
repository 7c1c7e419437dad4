import io
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from sklearn_wordspace import CooccurrenceVectorizer, WordVectors
from sklearn_wordspace.cli.main import main
from sklearn_wordspace.datasets import load_docstrings

TOPICS = [["cat", "dog", "fur", "paw", "pet"], ["bank", "loan", "cash", "debt", "rate"]]
_random = np.random.default_rng(0)
TEXTS = [" ".join(["the", *_random.choice(TOPICS[row % 2], 5)]) for row in range(40)]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("corpus.txt").write_text("\n".join(["", *TEXTS, "?!", ""]))
    words = ["man", "woman", "king", "queen", "=1+1\t\x1b", "猫"]
    matrix = [[4, 0, 0], [0, 4, 0], [4, 0, 3], [0, 4, 3], [0, 0, -1], [-1, 0, 0]]
    WordVectors(words, matrix).save("royal.npz")


@pytest.mark.parametrize("embedder", ["glove", "random-indexing", "svd"])
def test_labels_line_up_with_the_lines(run, embedder):
    labels = run(f"cluster corpus.txt -k 2 --embedder {embedder}").split()
    assert labels in (["-1", *"01" * 20, "-1"], ["-1", *"10" * 20, "-1"])


def test_blank_lines_change_no_other_label(run):
    Path("dense.txt").write_text("\n".join(TEXTS))
    assert run("cluster corpus.txt -k 6").split()[1:-1] == run("cluster dense.txt -k 6").split()


def test_with_an_output_file_the_clusters_are_described(run):
    report = run("cluster corpus.txt -k 2 -o labels.txt")
    assert Path("labels.txt").read_text() == run("cluster corpus.txt -k 2")
    words = [set(re.split(",? ", line)) for line in re.findall("words: (.*)", report)]
    assert sorted(words, key=min) == sorted(map(set, TOPICS), key=min)
    examples = re.findall(r"\[line (\d+)\] (the.*)", report)
    assert [TEXTS[int(line) - 2] == text for line, text in examples] == [True] * 6
    assert "No known word in 2 documents: [line 1] [line 42]" in report


def test_a_folders_labels_come_with_harmless_file_names(run, fail):
    Path("texts").mkdir()
    for name, text in zip(["=A1", "b.txt"], TEXTS, strict=False):
        Path("texts", name).write_text(text)
    assert run("cluster texts -k 1") == "0\t'=A1\n0\tb.txt\n"
    assert "would change the input" in fail("cluster texts -k 1 -o texts/labels.txt")


def test_training_repeats_and_follows_its_options(run):
    for name, seed in ("a", 0), ("b", 0), ("c", 1):
        run(f"train corpus.txt -o {name}.txt --components 4 --window 2 --seed {seed}")
    assert Path("a.txt").read_text().startswith("11 4\nthe ")
    assert Path("a.txt").read_text() == Path("b.txt").read_text() != Path("c.txt").read_text()
    run("train corpus.txt -o a.txt --format glove --min-count 20")
    counts = {word: " ".join(TEXTS).split().count(word) for word in ["the", *np.ravel(TOPICS)]}
    assert set(WordVectors.load("a.txt", "glove")) == {w for w in counts if counts[w] >= 20}


def test_progress_is_shown_on_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main(["train", "corpus.txt", "-o", "vectors.npz"]) == 0
    assert "loss" in capsys.readouterr().err


def test_similar_prints_words_that_stay_text(run):
    assert run("similar royal.npz king woman --minus man -n 1").startswith("queen\t0.9")
    assert "\n'=1+1\\t\\x1b\t0.0000\n" in run("similar royal.npz man")


def test_evaluate_reports_score_and_coverage(run, fail):
    Path("analogies.txt").write_text("man woman king queen\nman woman boy girl\n")
    Path("pairs.txt").write_text("man king 9\nman woman 2\né è 3\n", encoding="cp1252")
    command = "evaluate royal.npz --analogies analogies.txt --pairs pairs.txt"
    assert "with --encoding" in fail(command)
    assert run(f"{command} --encoding cp1252").splitlines()[1:] == [
        "analogies.txt\taccuracy\t1.0000\t0.5000\t1\t2",
        "pairs.txt\tspearman\t1.0000\t0.6667\t2\t3",
    ]


@pytest.mark.parametrize(
    ("command", "code", "message"),
    [
        ("", 2, "wordspace --help"),
        ("cluster corpus.txt -k 0", 2, "--clusters: must be a whole number"),
        ("cluster corpus.txt --encoding hex", 2, "not a text encoding"),
        ("cluster missing.txt", 1, "missing.txt: No such file"),
        ("cluster corpus.txt -k 41", 1, "Only 40 document(s)"),
        ("cluster royal.npz", 1, "Cannot read royal.npz"),
        ("similar royal.npz King", 1, "Did you mean 'king'?"),
        ("evaluate royal.npz", 1, "--analogies"),
    ],
)
def test_mistakes_get_one_line(fail, command, code, message):
    assert message in fail(command, code)


@pytest.mark.parametrize("command", ["cluster", "train"])
def test_a_bad_output_is_refused_before_reading(fail, monkeypatch, command):
    monkeypatch.delattr(CooccurrenceVectorizer, "_read")
    os.link("corpus.txt", "twin.txt")
    assert "no folder" in fail(f"{command} corpus.txt -o missing/out.txt")
    assert "not a regular file" in fail(f"{command} corpus.txt -o .")
    assert "would change the input" in fail(f"{command} corpus.txt -o twin.txt")
    with open("corpus.txt") as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        assert "would change the input" in fail(f"{command} - -o corpus.txt")


@pytest.mark.parametrize(
    ("error", "code", "message"),
    [
        (KeyboardInterrupt, 130, "Interrupted"),
        (MemoryError, 1, "memory"),
        (OverflowError, 1, "Over"),
    ],
)
def test_any_failure_gets_one_line(fail, monkeypatch, error, code, message):
    def interrupt(*_):
        raise error

    monkeypatch.setattr(CooccurrenceVectorizer, "fit_transform", interrupt)
    assert message in fail("train corpus.txt -o vectors.npz", code)
    assert not Path("vectors.npz").exists()


def test_a_terminal_that_lacks_a_character_gets_its_code(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert main(["similar", "royal.npz", "man"]) == 0
    assert rb"\u732b" in sys.stdout.buffer.getvalue()


@pytest.mark.skipif(os.name == "nt", reason="Windows reports a closed pipe as an invalid argument")
def test_a_closed_pipe_gets_no_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "sklearn_wordspace", "similar", "royal.npz", "man"]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (result.returncode, result.stderr.count("\n")) == (141, 1)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_a_save_leaves_nothing(number):
    # Python prints and ignores what is raised in __del__, as in the compiler's callbacks.
    code = f"""if True:
        import os, signal
        from sklearn_wordspace.cli.main import main
        class Stop:
            def __del__(self):
                os.kill(os.getpid(), {int(number)})
                sum(range(9))
        signal.signal({int(number)}, signal.SIG_DFL)
        os.fsync = lambda file: Stop() and None
        main("train corpus.txt -o vectors.npz --embedder svd".split())"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (128 + number, "wordspace: error: Interrupted.\n")
    assert sorted(os.listdir()) == ["corpus.txt", "royal.npz"]


def test_vectors_with_subwords_answer_for_a_typo(run):
    run("train corpus.txt -o vectors.npz --subwords")
    assert run("similar vectors.npz laon -n 1").startswith("loan\t")


def test_segmented_text_keeps_its_words(run):
    Path("cut.txt").write_text("图书馆 学习\n" * 3, encoding="utf-8")
    run("train cut.txt -o cut.npz --segmented")
    assert set(WordVectors.load("cut.npz")) == {"图书馆", "学习"}


def test_the_number_of_topics_is_chosen(run):
    assert run("cluster corpus.txt") == run("cluster corpus.txt -k 2")


def test_the_demos_text_is_the_same_in_every_process():
    code = "from sklearn_wordspace import datasets; print(ascii(datasets.load_docstrings().data))"
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": n}
        )
        for n in "12"
    )
    assert first == second


def test_the_docstrings_do_not_spell_out_their_labels():
    docstrings = load_docstrings()
    assert len(set(docstrings.data)) == len(docstrings.target) > 500
    assert np.bincount(docstrings.target).min() >= 10
    assert not any(
        re.search(r"(?i)\bscipy\.\w|\blinalg[._]\w|>>>", text) for text in docstrings.data
    )


def test_the_demo_finds_the_subpackages(run):
    with threadpool_limits(1):  # KMeans's threads crawl on a busy machine.
        report = run("demo --embedder random-indexing --report demo.html")
    assert "Topics in SciPy" in Path("demo.html").read_text(encoding="utf-8")
    sizes = list(map(int, re.findall(r"^ *(\d+)  \w+ +\d+%", report, re.MULTILINE)))
    assert (len(sizes), sum(sizes)) == (10, len(load_docstrings().data))
    scores = dict(re.findall(r"(wordspace|TF-IDF) +mean (\S+)", report))
    assert float(scores["wordspace"]) > 0.4 and float(scores["TF-IDF"]) > 0.4
