"""What is a header, an example, a row's name or a comment: decided rightly, and a guess is never silent."""

import numpy as np
import pandas as pd
import pytest

from solvers.errors import InputError
from tests.harness.data.cases import CSV, X, Y, assert_clean, dense

ROWS = "1.5,0,-2,yes\n0,0.25,0,no\n0,0,0,no\n3,1200.5,4,yes\n"
JOINED = pd.concat([pd.DataFrame(X), pd.Series(Y)], axis=1)


def said(dataset):
    return "\n".join(dataset.warnings)


@pytest.mark.parametrize(
    "text",
    [
        JOINED.to_csv(index=False),
        JOINED.to_csv(),
        JOINED.set_axis([1, 2, 3, 4], axis=1).to_csv(),
        "0,1,2,0\n" + ROWS.replace("yes", "1").replace("no", "0"),
        "0,1,2,0\n" + ROWS,
        "0,1,2,species\n" + ROWS,
        "400,410,420,class\n" + ROWS,
        '"2019","2020","2021","2022"\n' + ROWS.replace("yes", "1").replace("no", "0"),
        "a,b,c,yes\n" + ROWS,
        "NA,EU,AS,outcome\n" + ROWS,
        ",,,outcome\n" + ROWS,
        "0,1,2,class\n" + ROWS.replace("no\n", "no\n0,1,2,class\n", 1),
        "#\ta\tb\tc\n" + ROWS.replace(",", "\t"),
    ],
    ids=range(13),
)
def test_a_header_is_not_taken_for_an_example(read, text):
    assert_clean(read(text, label="last"))


@pytest.mark.parametrize("row", ["NA,NA,NA,yes", "NA,NA,NA,maybe", ",,,yes", "u,v,w,yes", "NaN,?,0,no"])
def test_a_first_row_without_values_is_not_taken_for_a_header(read, row):
    with pytest.raises(InputError, match="line 2, column a"):
        read(f"a,b,c,outcome\n{row}\n{ROWS}", label="last")


@pytest.mark.parametrize("row", ["NA,NA,NA,yes", ",,,yes"])
def test_nor_for_a_title(read, row):
    with pytest.raises(InputError, match="line 1, column 1: the value is missing"):
        read(f"{row}\n{ROWS}", label="last")


@pytest.mark.parametrize(
    ("text", "rows", "header"),
    [
        ("0,1,2\n3,1,1\n0,2,2\n", 2, True),
        ("0,1,2,0\n3,1,1,1\n0,2,2,0\n", 3, False),
        ("0,1,0\n0.5,1,1\n0,0,0\n", 3, False),
        ("1.5,2,target\n0,1,p\n1,1,q\n", 2, True),
        ("400,410,species\n" + "0,1,p\n1,1,q\n" * 4, 9, False),
    ],
    ids=range(5),
)
def test_a_guess_is_reported_and_can_be_overruled(read, text, rows, header):
    guessed = read(text, label="last")
    assert len(guessed.train.y) == rows
    assert f"dataset.header={str(not header).lower()}" in said(guessed)
    assert "dataset.header" not in said(read(text, label="last", header=header))
    assert len(read(text, label="last", header=not header).train.y) == rows + (1 if header else -1)


@pytest.mark.parametrize("text", [ROWS, "1,2,y\n3,4,n\n5,6,n\n", "0,1,0\n1,1,1\n0,1,0\n"], ids=range(3))
def test_plain_examples_bring_no_warning(read, text):
    dataset = read(text, label="last")
    assert (len(dataset.train.y), dataset.warnings) == (text.count("\n"), [])


def test_a_skipped_row_of_full_width_is_reported(read):
    assert "line 1 is skipped" in said(read("a,b,c,d\nkg,m,s,ill\n" + ROWS, label="last"))


RNG = np.random.default_rng(0)


def with_column(name, values):
    frame = pd.DataFrame({name: values, "a": RNG.normal(size=len(values))})
    return frame.assign(label=np.arange(len(values)) % 2).to_csv(index=False)


@pytest.mark.parametrize(
    ("name", "values", "override"),
    [
        ("Case No.", range(1, 7), "1"),
        ("X", RNG.permutation(12), "X"),
        ("row", np.sort(RNG.permutation(900)[:25]), "row"),
        ("row", RNG.permutation(100)[:70], "row"),
        ("PassengerId", [892, 17, 4051, 3], "PassengerId"),
        ("level_0", [0, 0, 1, 1], "level_0"),
        ("", [0.5, 1.5, 1.0, 2.0], "1"),
    ],
    ids=range(7),
)
def test_a_column_that_names_the_rows_is_reported_with_the_way_out(read, name, values, override):
    text = with_column(name, values)
    (warning,) = read(text).warnings
    assert f"column {name or 1} " in warning
    assert warning.endswith(f"dataset.ignore={override}")
    without = read(text, ignore=override)
    assert (without.train.X.shape[1], without.warnings) == (1, [])


@pytest.mark.parametrize(
    "values", [RNG.integers(18, 90, 60), RNG.integers(0, 10**6, 60), [1, 2, 3]], ids=range(3)
)
def test_whole_numbers_alone_are_no_counter(read, values):
    assert not read(with_column("paid", values)).warnings


def test_an_index_is_reported_without_a_header_and_as_the_labels(read):
    assert "column 1 seems to number" in said(read(JOINED.to_csv(header=False), label="last"))
    assert "check --label" in said(read(JOINED.to_csv(), label="first"))


def test_a_row_of_totals_is_reported(read):
    assert "line 4 begins with 'Total'" in said(read(",a,y\nAnn,1,0.5\nBo,2,1.5\nTotal,3,2\n"))


def test_a_comment_after_a_label_is_reported(read):
    numbered = "".join(f"{row} # case {n}\n" for n, row in enumerate(ROWS.split()))
    dataset = read(numbered, label="last")
    assert_clean(dataset)
    assert "line 1: '# case 0' is taken for a comment" in said(dataset)


def test_row_names_are_left_out_of_a_short_test_file_too(read):
    assert dense(read(CSV, "a b c label\n7 1 2 3 1\n").test.X).tolist() == [[1, 2, 3]]
