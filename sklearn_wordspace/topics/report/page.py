"""Writing a description as one web page."""

from functools import cache
from importlib.resources import files

import jinja2
from plotly.offline import get_plotlyjs

from ..._core.files import FilePath, writing
from ..._core.readable import flowing
from ..describing.summary import Summary
from .contents import Contents


def write_report(description: Summary, path: FilePath, title: str) -> None:
    """Write the page. Users' text reaches it only escaped, or as JSON that is never markup."""
    own = files(__package__)
    page = _template().render(
        title=title,
        report=Contents(description),
        style=own.joinpath("page.css").read_text("utf-8"),
        scripts=[get_plotlyjs(), own.joinpath("page.js").read_text("utf-8")],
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
    environment.filters.update(text=_text, number="{:,}".format, percent=_percent)
    return environment.get_template("page.html")


def _text(value: object, length: int = 200) -> str:
    return flowing(str(value), length)


def _percent(share: float) -> str:
    if 0 < share < 0.001:
        return "<0.1%"
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.995 <= share < 1 else f"{share:.0%}"
