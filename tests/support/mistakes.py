"""Hypothesis strategies that spoil a sound text or file."""

from hypothesis import strategies as st

from jupyter_automation.model.yaml_text import read_yaml

PIECES = [
    *"{}[]():,#&*!|>'\"%@`\\\t\r\n\0\ufeff\xa0é-=",
    "${",
    "<<",
    "? ",
    "---\n",
    "9" * 5000,
    "1e999",
]

words = st.sampled_from(["1e3", "09", "0o7", "NO", "~", "<<", "=", ".inf", "type", "event", "$ref"])
leaves = st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | st.text() | words
values = st.recursive(
    leaves,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(words | st.text(), inner, max_size=3)
    ),
    max_leaves=6,
)


@st.composite
def mistyped(draw, texts):
    text = draw(st.sampled_from(texts))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(text)))
        piece = draw(st.sampled_from(PIECES) | st.text(max_size=2))
        text = text[:start] + piece + text[start + draw(st.integers(0, 6)) :]
    return text


@st.composite
def misfilled(draw, texts):
    """A sound file, with any value in the place of one of its own."""
    whole = place = read_yaml(draw(st.sampled_from(texts))).value
    while True:
        step = draw(st.sampled_from(list(place if isinstance(place, dict) else range(len(place)))))
        if not (place[step] and isinstance(place[step], dict | list) and draw(st.integers(0, 5))):
            place[step] = draw(values)
            return whole
        place = place[step]
