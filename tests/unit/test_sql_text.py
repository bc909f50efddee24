from jupyter_automation.store.sql_text import statements, substitute


def test_a_semicolon_in_quotes_or_a_comment_ends_no_statement():
    first = "SELECT 'a;b', 'it''s;', \"c;d\" -- e; it's f\n /* g;\n h */ FROM t"
    assert statements(f"{first};SELECT 2;\n") == [first, "SELECT 2"]


def test_a_cast_or_a_quoted_colon_is_no_parameter():
    sql = "SELECT :a::text, '12:30:b' -- :c\nWHERE d = :d"
    assert substitute(sql, r":\w+", str.upper) == "SELECT :A::text, '12:30:b' -- :c\nWHERE d = :D"
