import random

import pytest

from evalkit.formats.mathematics import lines_of, printed_text

SAME = [
    (r"E=mc^{2}", r"E = m\,c^2 ."),
    (r"x_i^2", r"{x}^{2}_{i}"),
    (r"\frac a b + \dfrac{1}{12}", r"a/b+1/12"),
    (r"\left( a \le b \right)", r"\bigl(a\leq b\bigr)"),
    (r"\sum\limits_{i=1}^n \operatorname{sin} x", r"\displaystyle\sum_{i=1}^{n}\sin x"),
    (r"f'(x) \to 5^\circ", r"f^{\prime}(x)\rightarrow 5°"),
    (r"f''", r"f^{\prime\prime}"),
    (r"\mathbf{x}\,\mathrm{d}t \mid \bar y", r"\boldsymbol x dt | \overline{y}"),
    (r"1, \ldots, n \tag{3}", r"1,...,n \label{sum}"),
    (r"\begin{aligned} a &= b \\ c &= d \end{aligned}", r"\begin{array}{l}a=b\\c=d\end{array}"),
    (r"\alpha - \mathbb R", "α − ℝ"),
    (r"\text{if } x", r"\mathrm{if}\ x"),
    (r"\left\{ x \right\} \|", r"\bigl\{ x \Bigr\} \big\|"),
    (r"\langle x \rangle \neq y", r"\left< x \right> \not= y"),
    (r"a=b \\ c=d", r"a=b \\[2pt] c=d"),
    (r"x^{\frac{1}{12}}", "x^{1/12}"),
    ("x^2 + y_1", "x² + y₁"),
    (r"5\% + x", "5% + x"),
]
OTHER = [
    (r"1\frac{1}{2}", r"\frac{11}{2}"),
    (r"\frac{1}{2}3", r"\frac{1}{23}"),
    (r"\begin{matrix}1&23\end{matrix}", r"\begin{matrix}12&3\end{matrix}"),
    (r"\overline{a+b}", r"a+\overline{b}"),
    ("x^2", "x_2"),
    ("x^2", "x2"),
    ("x^{ab}", "x^ab"),
    (r"\mathbf x", "x"),
    (r"\mathcal L", "L"),
    (r"\frac{a+b}{c}", "a+b/c"),
    (r"\frac ab", r"\frac ba"),
    (r"\binom nk", r"(\frac nk)"),
    (r"\sqrt{a}b", r"\sqrt{ab}"),
    (r"\sqrt[3]{a}", r"\sqrt{a}"),
    (r"\hat a", r"\bar a"),
    ("1.5", "15"),
]


@pytest.mark.parametrize(("one", "other"), SAME)
def test_spelling_makes_no_difference(one, other):
    assert lines_of(one) == lines_of(other) != ()


@pytest.mark.parametrize(("one", "other"), OTHER)
def test_whatever_changes_the_meaning_does(one, other):
    assert lines_of(one) != lines_of(other)


def test_its_text_is_what_one_would_type():
    assert printed_text(r"^{12}") == "12"
    assert printed_text(r"\hat{\alpha}_{i} \times 5\% \tag{2}") == "αi×5% (2)"


def test_any_formula_has_symbols():
    rng, pieces = random.Random(0), [piece for pair in SAME + OTHER for piece in pair]
    for _ in range(500):
        first, second = rng.choices(pieces, k=2)
        broken = f"x {first[: rng.randrange(len(first))]}{second[rng.randrange(len(second)) :]}"
        assert "x" in printed_text(broken)
    assert printed_text("{" * 5000 + "x") == "x"
