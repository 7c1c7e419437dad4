"""The code in the README and the manual runs, page by page."""

import re
from importlib import import_module
from pathlib import Path

import pytest

import sklearn_wordspace

ROOT = Path(__file__).parents[1]
CODE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if CODE.search(page.read_text(encoding="utf-8"))
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_on_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    namespace = {"__name__": "__main__"}
    for block in CODE.findall(page.read_text(encoding="utf-8")):
        exec(compile(block, str(page), "exec"), namespace)
    assert len(namespace) > 2


def test_the_reference_has_every_public_name():
    reference = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    for name in sklearn_wordspace.__all__:
        assert f":: {getattr(sklearn_wordspace, name).__name__}\n" in reference


@pytest.mark.parametrize(
    "module",
    [
        "embedders.glove.tuning",
        "embedders.random_indexing.tuning",
        "embedders.passages",
        "embedders.shaping",
        "embedders.topic_stage.tuning",
        "embedders.topicality",
        "topics.model.encoding",
        "embedders.subspace",
        "embedders.subwords",
        "embedders.svd",
        "vectors.graph",
        "vectors.subwords",
        "text.counting.sampling",
        "topics.finding.tuning",
        "topics.describing.forms",
        "topics.describing.function_words",
        "topics.describing.keywords",
        "topics.describing.naming",
        "topics.describing.terms",
        "topics.describing.periods",
        "topics.describing.significance",
        "topics.describing.findings",
        "topics.model.new_subjects",
        "text.cleaning.private_words",
        "text.cleaning.shared_runs",
        "text.cleaning.templates",
        "text.vectorizer",
        "topics.model.warm_start",
        "topics.describing.clarity",
        "text.passages",
    ],
)
def test_the_formulas_give_every_tuned_constant(module):
    page = (ROOT / "docs" / "formulas.md").read_text(encoding="utf-8")
    given = re.findall(r"`([A-Z_]+)` = ([\d.,e-]*\d)", page)
    module = import_module(f"sklearn_wordspace.{module}")
    names = re.findall(r"(?m)^([A-Z][A-Z_]+) = ", Path(module.__file__).read_text(encoding="utf-8"))
    assert names
    documented = {(name, float(value.replace(",", ""))) for name, value in given}
    assert {(name, getattr(module, name)) for name in names} <= documented
