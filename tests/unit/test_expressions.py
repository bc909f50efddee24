import pytest

from jupyter_automation.model.expressions import ExpressionError, evaluate, parse

NAMES = {"outputs": {"rows": 3, "items": [1, 2], "by": {"a-b": 0.5}, "name": "x"}, "item": "a-b"}


@pytest.mark.parametrize(
    "text",
    [
        "outputs.rows > 2 and not outputs.rows % 2 == 0",
        "1 < outputs.rows <= 3",
        "sum(outputs.items) == 3 == max(outputs.items) + min(1, 2) * abs(-1)",
        "len(outputs.items[:1]) == outputs.items[0] == outputs.items[-1] // 2",
        "outputs.by[item] == outputs.by['a-b'] == 2 ** -1",
        "outputs.name in ['x', 'y'] and 'nothing' not in outputs",
        "outputs.name != null and true\n  or false",
        "outputs.rows > 0 or outputs.absent",
    ],
)
def test_what_is_true(text):
    assert evaluate(text, NAMES).is_true
    assert not evaluate(f"not ({text})", NAMES).is_true


def test_it_says_what_it_read():
    outcome = evaluate("outputs.rows > 5 or outputs.name == 'y'", NAMES)
    assert outcome.with_values() == 'outputs.rows is 3, outputs.name is "x"'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not allowed"),
        ("a = 1", "no expression"),
        ("${a} > 1", "with no ${ }"),
        ("open('f')", "no function 'open'"),
        ("a.upper()", "no function"),
        ("[x for x in a]", "not allowed"),
        ("lambda: 1", "not allowed"),
        ("f'{a}'", "not allowed"),
        ("1 << 9", "not allowed"),
        ("max(a, key=len)", "not allowed"),
        ("(" * 400 + "1" + ")" * 400, "no expression"),
        ("1+" * 600, "over 1000"),
    ],
)
def test_what_is_refused(text, cause):
    with pytest.raises(ExpressionError) as refusal:
        parse(text)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("outputs.gone > 1", "outputs.gone has no value"),
        ("outputs.name.__class__", "has no value"),
        ("outputs.name > 1", 'outputs.name is "x"'),
        ("1 / (outputs.rows - 3)", "ZeroDivisionError"),
        ("9 ** 9 ** 9", "OverflowError"),
        ("[0] * 10000000000", "only numbers"),
        ("'%999999999d' % 1", "only numbers"),
    ],
)
def test_what_cannot_be_judged(text, cause):
    with pytest.raises(ExpressionError) as failure:
        evaluate(text, NAMES)
    assert cause in str(failure.value)
