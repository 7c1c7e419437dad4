"""Print pip constraints that hold each package that users install at its declared lower bound."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = project["optional-dependencies"]
users = [extras[name] for name in ("plot", "pandas", "dask", "tables")]
for requirement in sum(users, project["dependencies"]):
    print(re.sub(r"(\[.*\])?>=", "==", requirement))
