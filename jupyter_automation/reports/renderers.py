"""The scripts and the font that charts and formulas need. They come with the page."""

from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

STATIC = Path(__file__).with_name("static")


class Renderer(NamedTuple):
    script: str = ""
    style: str = ""


def renderer(name: str, bokeh_folder: str | None) -> Renderer:
    if name == "math":
        return Renderer(style=static("math.css"))
    files = bokeh_files(bokeh_folder) if name == "bokeh" else [STATIC / f"{name}.js"]
    script = "\n".join(file.read_text("utf-8") for file in files)
    # Text in it must not end the element that holds it.
    return Renderer(script.replace("</script", r"\x3c/script").replace("<!--", r"\x3c!--"))


def static(name: str) -> str:
    return (STATIC / name).read_text("utf-8")


def bokeh_files(kernels_folder: str | None) -> list[Path]:
    """Its script must be of the version that made the chart, so it comes from the kernel's."""
    ours = find_spec("bokeh")
    for folder in filter(
        None, [kernels_folder, *((ours and ours.submodule_search_locations) or ())]
    ):
        names = ("bokeh", "bokeh-gl", "bokeh-widgets", "bokeh-tables")
        files = [Path(folder, "server/static/js", f"{name}.min.js") for name in names]
        if all(file.is_file() for file in files):
            return files
    return []
