"""jupytext's pairs: an .ipynb and a text file that JupyterLab opens as one notebook."""

import posixpath
import time
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..workspace import Workspace

SAVING_SECONDS = 1  # JupyterLab saves the .ipynb first, and the text a moment later.


class Pair(NamedTuple):
    text: str
    text_format: dict[str, Any]
    ipynb: str
    is_text_older: bool


def jupytext_config(workspace: Workspace, path: str) -> Any:
    """As jupytext's contents manager finds it. None if the server has not got that manager."""
    contents = workspace.contents_manager
    if contents is not None and not hasattr(contents, "notebook_extensions"):
        return None
    from jupytext import config

    allows_hidden = getattr(contents, "allow_hidden", False)
    names = [n for n in config.JUPYTEXT_CONFIG_FILES if allows_hidden or not n.startswith(".")]
    candidates = (
        workspace.root / folder / name
        for folder in Path(path).parents
        for name in (*names, "pyproject.toml")
    )
    file = next(filter(_configures_jupytext, candidates), None)
    if file := file or config.find_global_jupytext_configuration_file():
        try:
            return config.load_jupytext_configuration_file(str(file))
        except Exception as error:  # Each of its formats has its own ways to fail.
            raise ValueError(f"jupytext cannot read its configuration {file}: {error}") from None
    return contents or config.JupytextConfiguration()


def fingerprint(config: Any) -> str:
    from jupytext.config import JupytextConfiguration

    return repr([getattr(config, name) for name in JupytextConfiguration.class_own_traits()])


def _configures_jupytext(file: Path) -> bool:
    with suppress(OSError, ValueError):
        return file.is_file() and (
            file.name != "pyproject.toml"
            or "jupytext" in tomllib.loads(file.read_text("utf-8")).get("tool", {})
        )
    return False


def find_pair(
    workspace: Workspace, path: str, metadata: dict[str, Any], config: Any, may_wait: bool = True
) -> Pair | None:
    from jupytext.formats import long_form_multiple_formats
    from jupytext.paired_paths import InconsistentPath, find_base_path_and_format
    from jupytext.pairs import latest_inputs_and_outputs

    def saved_at(member: str) -> float | None:
        file = workspace.locate(member)
        return file.stat().st_mtime if file.is_file() else None

    formats = (metadata.get("jupytext") or {}).get("formats") or config.default_formats(path)
    formats = long_form_multiple_formats(formats, metadata, auto_ext_requires_language_info=False)
    try:
        own_format = find_base_path_and_format(path, formats)[1]
        text, ipynb = latest_inputs_and_outputs(
            path, own_format, formats, saved_at, contents_manager_mode=True
        )
    except InconsistentPath:  # No pairing, or one from before the notebook was moved.
        return None
    if ipynb.path in (None, text.path):
        return None
    is_text_older = ipynb.timestamp > text.timestamp + config.outdated_text_notebook_margin
    age = time.time() - ipynb.timestamp
    if is_text_older and 0 <= age < SAVING_SECONDS and may_wait:
        time.sleep(SAVING_SECONDS - age)
        return find_pair(workspace, path, metadata, config, may_wait=False)
    return Pair(text.path, text.fmt, ipynb.path, is_text_older)


def read_text(text: str, path: str, config: Any) -> Any:
    import jupytext
    from jupytext.config import preferred_format

    suffix = posixpath.splitext(path)[1].lower()
    extension = ".Rmd" if suffix == ".rmd" else suffix
    text_format = preferred_format(extension, config and config.preferred_jupytext_formats_read)
    notebook = jupytext.reads(text.replace("\r\n", "\n"), fmt=text_format, config=config)
    if language := notebook.metadata.get("jupytext", {}).get("main_language"):
        notebook.metadata.setdefault("language_info", {"name": language})
    return notebook


def combine(text: Any, ipynb: Any, pair: Pair) -> Any | None:
    """The text's cells, with what only the .ipynb keeps. None if the text says nothing new."""
    import jupytext
    from jupytext.combine import combine_inputs_with_outputs
    from nbformat import from_dict

    def meaning(notebook: Any) -> tuple[Any, str]:
        kernel = notebook["metadata"].get("kernelspec", {}).get("name")
        under_one_header = from_dict({**notebook, "metadata": text["metadata"]})
        return kernel, jupytext.writes(under_one_header, pair.text_format)

    combined = combine_inputs_with_outputs(from_dict(text), from_dict(ipynb), pair.text_format)
    return None if meaning(combined) == meaning(ipynb) else combined
