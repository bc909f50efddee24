"""Which of a notebook's imports may be done ahead of it."""

import pytest

from jupyter_automation.actions.notebook.first_imports import first_libraries
from jupyter_automation.actions.notebook.source import Source


def found_in(*texts, tags=()):
    cells = [{"cell_type": "code", "metadata": {"tags": tags}, "source": each} for each in texts]
    return first_libraries(Source("", cells, {}))


@pytest.mark.parametrize(
    ("cells", "libraries"),
    [
        (["import pandas as pd, numpy"], ["pandas", "numpy"]),
        (["from matplotlib import pyplot"], ["matplotlib", "matplotlib.pyplot"]),
        (["day: str = 'x'\nn = [1, 2]", "%matplotlib inline\nimport os, numpy"], ["numpy"]),
        (["from jupyter_automation import current\nfrom pandas import Series"], ["pandas"]),
        (["import matplotlib\nmatplotlib.use('agg')\nimport matplotlib.pyplot"], ["matplotlib"]),
        (["import os\nos.environ['OMP_NUM_THREADS'] = '1'\nimport numpy"], []),
        (["from os import environ\nenviron['OMP_NUM_THREADS'] = '1'\nimport numpy"], []),
        (["from sys import path\npath += ['lib']\nimport numpy"], []),
        (["%env OMP_NUM_THREADS=1", "import numpy"], []),
        (["!pip install -U numpy", "import numpy"], []),
        (["import settings\nimport numpy"], []),
        (["from . import numpy"], []),
        (["if False:\n    import numpy"], []),
    ],
)
def test_only_what_comes_before_anything_else_counts(cells, libraries):
    assert found_in(*cells) == libraries


def test_a_cell_that_is_left_out_imports_nothing():
    assert found_in("import numpy", tags=["skip-execution"]) == []
