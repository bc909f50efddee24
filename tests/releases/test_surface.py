import pytest

from tests.releases.surface import LISTINGS, broken, facts, listed, surface


@pytest.fixture(scope="module")
def now():
    return facts(surface())


@pytest.mark.parametrize("listing", LISTINGS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_what_a_release_had_is_still_there(listing, now):
    assert broken(listed(listing), now) == set()


def test_nothing_becomes_public_by_accident(now):
    """If it is meant to, run `python -m tests.releases.surface`."""
    assert now - listed(*LISTINGS) == set()


@pytest.mark.parametrize(
    ("then", "compatible", "breaking"),
    [
        ("python f(a, b=1)", "python f(a, b=1, *, c=None)", "python f(a, b=2)"),
        ("python f(a, b=1)", "python f(a=0, b=1)", "python f(a, c=0, b=1)"),
        ("python f(a)", "python f(a, b=0)", "python f(a, *, b)"),
        ("python C: a b", "python C: a ab b", "python C: a"),
        ("command c A B -i/--in", "command c A B --x -i/--in", "command c A B --in"),
        ("command c A B", "command c A B C", "command c B A"),
        ("operation o GET o (a) R", "operation o GET o (a b) R", "operation o GET p (a) R"),
        ("record R: s=x|y", "record R: s=x|z|y t", "record R: s=x"),
        ("reply R: n=integer", "reply R: m=string n=integer", "reply R: n=string"),
        ("params o: a=string", "params o: a=string b=string", "params o: a=string *a"),
        ("declared D: a=string a:1", "declared D: a=string|null a:1", "declared D: a=string a:2"),
        ("trait t = 1", "trait t = 1", "trait t = 2"),
    ],
)
def test_a_break_is_told_from_an_addition(then, compatible, breaking):
    assert not broken(facts([then]), facts([compatible]))
    assert broken(facts([then]), facts([breaking]))
