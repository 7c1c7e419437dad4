import re

import pytest

from sklearn_wordspace.cli.main import main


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
