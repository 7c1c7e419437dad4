"""Print pip constraints that hold each package that users install at its declared lower bound."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = project["optional-dependencies"]
for requirement in project["dependencies"] + extras["plot"] + extras["pandas"] + extras["dask"]:
    print(re.sub(r"(\[.*\])?>=", "==", requirement))
# Newer releases refuse the lowest NumPy, but do not declare that.
print("pyarrow<18")
