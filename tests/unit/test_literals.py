import pytest
from hypothesis import given
from hypothesis import strategies as st
from IPython.core.inputtransformer2 import TransformerManager

from jupyter_automation.actions.notebook.literals import LANGUAGES

JSON_VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(JSON_VALUES)
def test_any_value_reaches_python_unchanged(value):
    namespace = {}
    exec(TransformerManager().transform_cell(LANGUAGES["python"].cell({"x": value}, {})), namespace)
    assert repr(namespace["x"]) == repr(value)


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        (
            "r",
            'x <- list(1L, 2.5, TRUE, NULL, "$(a)\\"\\\\\\u000a", '
            'structure(list(1L), names = as.character(c("k"))))\ns <- Sys.getenv("S")',
        ),
        (
            "julia",
            'x = Any[1, 2.5, true, nothing, "\\$(a)\\"\\\\\\u000a", Dict("k" => 1)];\n'
            's = ENV["S"];',
        ),
    ],
)
def test_other_languages(language, expected):
    inputs = {"x": [1, 2.5, True, None, '$(a)"\\\n', {"k": 1}]}
    assert LANGUAGES[language].cell(inputs, {"s": "S"}) == f"# Parameters\n{expected}"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ([1, 2.5], "[1, 2.5]"),
        ([True, False], "[true, false]"),
        ([True, 2], "Any[true, 2]"),
        ([[True], [2]], "Any[[true], [2]]"),
        ([2**53 + 1, 0.5], "Any[9007199254740993, 0.5]"),
    ],
)
def test_a_julia_list_has_one_type_only_if_that_changes_no_value(value, expected):
    assert LANGUAGES["julia"].literal(value) == expected


def test_names_that_julia_cannot_assign_or_read_are_refused():
    names = ["_", "__", "ccall", "cglobal", "_a", "type"]
    assert list(filter(LANGUAGES["julia"].is_name, names)) == ["_a", "type"]
