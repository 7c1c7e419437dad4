"""Writing a description as one web page."""

from functools import cache
from importlib.resources import files

import jinja2

from ..._core.files import FilePath, writing
from ..._core.readable import flowing, percent
from ..describing.summary import Summary
from .contents import Contents

_SCRIPTS = ("page", "search", "map", "trends")


def write_report(description: Summary, path: FilePath, title: str) -> None:
    """Write the page. Users' text reaches it only escaped, or as JSON that is never markup."""
    own = files(__package__)
    page = _template().render(
        title=title,
        report=Contents(description),
        style=own.joinpath("page.css").read_text("utf-8"),
        script="\n".join(own.joinpath(f"{name}.js").read_text("utf-8") for name in _SCRIPTS),
    )
    with writing(path) as file:
        file.write(page.encode())


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters.update(text=_text, number="{:,}".format, percent=percent)
    return environment.get_template("page.html")


def _text(value: object, length: int = 200) -> str:
    return flowing(str(value), length)
