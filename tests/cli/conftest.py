import re

import pytest

from sklearn_wordspace import topic_pipeline
from sklearn_wordspace.cli.main import main
from tests.samples import topical_documents

TEXTS = [text.replace(" ", ", é\n", 1) for text in topical_documents(60, length=20)[0]]
TEXTS[7] = ""
HEADER = ["id", "opened", "body"]
ROWS = [[f"{n:05}", f"2024-03-{n % 28 + 1:02}", text] for n, text in enumerate(TEXTS)]


@pytest.fixture
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def topics():
    return topic_pipeline(3, random_state=0).fit_predict(TEXTS).tolist()


@pytest.fixture
def run(capsys):
    def succeed(command, note=""):
        code = main(command.split())
        out, err = capsys.readouterr()
        assert code == 0, err
        assert note in err if note else not err
        return out

    return succeed


@pytest.fixture
def fail(capsys):
    def one_line(command, code=1):
        assert main(command.split()) == code
        out, err = capsys.readouterr()
        assert out == ""
        assert re.fullmatch("(wordspace: note: .+\n)*wordspace: error: .+\n", err)
        return err

    return one_line
