"""What is a header, an example, a row's name or a comment: decided rightly, or refused with the way out."""

import numpy as np
import pandas as pd
import pytest

from solvers.runtime.errors import InputError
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
        "2019,2020,2021,2022\n" + ROWS.replace("yes", "1").replace("no", "0"),
        "2020,2015,2005,outcome\n" + ROWS,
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
    ids=range(14),
)
def test_a_header_is_not_taken_for_an_example(read, text):
    assert_clean(read(text, label="last"))


@pytest.mark.parametrize("row", ["NA,NA,NA,yes", "NA,NA,NA,maybe", ",,,yes", "NaN,?,0,no"])
@pytest.mark.parametrize("header", ["a,b,c,outcome\n", ""])
def test_a_first_row_without_values_is_neither_a_header_nor_a_title(read, header, row):
    dataset = read(f"{header}{row}\n{ROWS}", label="last")
    assert dense(dataset.train.X)[:, :3].tolist() == [[0.75, 0.125, 0], *X.tolist()]


def test_a_first_row_of_words_is_not_taken_for_the_header(read):
    with pytest.raises(InputError, match="line 2, column a"):
        read(f"a,b,c,outcome\nu,v,w,yes\n{ROWS}", label="last")


def test_a_year_may_name_the_label(read):
    assert_clean(read("2019,2020,2021,2022\n" + ROWS, label="2022"))


@pytest.mark.parametrize(
    "text",
    [
        "0,1,2\n3,1,1\n0,2,2\n",
        "0,1,2,0\n3,1,1,1\n0,2,2,0\n",
        "0,1,0\n0.5,1,1\n0,0,0\n",
        "1.5,2,target\n0,1,p\n1,1,q\n",
        "400,410,species\n" + "0,1,p\n1,1,q\n" * 4,
        "400,410,420,1\n" + "0.5,0.1,0.2,1\n0.3,0.7,0.1,0\n" * 2,
        "2019,2020,2021,1\n" + "1400,2600,1900,1\n2500,1300,2400,0\n" * 2,
    ],
    ids=range(7),
)
def test_a_row_that_may_be_a_header_or_an_example_is_asked_about(read, text):
    with pytest.raises(InputError, match=r"line 1 may be a header.*dataset\.header=true"):
        read(text, label="last")
    for header in (True, False):
        assert len(read(text, label="last", header=header).train.y) == text.count("\n") - header


@pytest.mark.parametrize(
    "text",
    [ROWS, "1,2,y\n3,4,n\n5,6,n\n", "0,1,0\n1,1,1\n0,1,0\n", "1990,1995,1\n1971,2003,0\n2001,2002,0\n"],
    ids=range(4),
)
def test_plain_examples_bring_no_warning(read, text):
    dataset = read(text, label="last")
    assert (len(dataset.train.y), dataset.warnings) == (text.count("\n"), [])


def test_two_rows_that_may_be_the_header_are_asked_about(read):
    text = "a,b,c,d\nkg,m,s,ill\n" + ROWS
    with pytest.raises(InputError, match="line 1 or line 2 may be the header"):
        read(text, label="last")
    assert_clean(read(text, label="last", header=True))


RNG = np.random.default_rng(0)
RESAMPLED = ["2", "7", "2.1", "4", "7.1", "2.2"]


def with_column(name, values):
    frame = pd.DataFrame({name: values, "a": np.arange(len(values)) % 7 / 4})
    return frame.assign(label=np.arange(len(values)) % 2).to_csv(index=False)


@pytest.mark.parametrize(
    ("name", "values", "key"),
    [
        ("Case No.", range(1, 7), "1"),
        ("Zeile", range(1, 7), "Zeile"),
        ("X", RNG.permutation(12), "X"),
        ("X", RESAMPLED, "X"),
        ("X", [f"{7 * n}{'.1' * (n % 4 == 0)}" for n in range(1, 41)], "X"),
        ("", RESAMPLED, "1"),
        ("row", np.sort(RNG.permutation(900)[:25]), "row"),
        ("patient", 1000 + RNG.permutation(100)[:70], "patient"),
        ("PassengerId", [892, 17, 4051, 3], "PassengerId"),
        ("id", [5, 5, 9, 9], "id"),
        ("level_0", [0, 0, 1, 1], "level_0"),
        ("", [0.5, 1.5, 1.0, 2.0], "1"),
    ],
    ids=range(12),
)
def test_a_column_that_names_the_rows_is_left_out_unless_it_is_kept(read, name, values, key):
    text = with_column(name, values)
    dataset = read(text)
    assert dataset.digest == read(text, ignore=key).digest
    assert said(dataset).endswith(f"is left out; to use it as a feature, set dataset.keep={key}")
    kept = read(text, keep=key)
    assert (dense(kept.train.X)[:, 0].tolist(), kept.warnings) == (list(map(float, values)), [])


def test_row_names_may_be_text_or_lack_a_header(read):
    assert read(with_column("sample_id", ["A1", "A2", "B1", "B2"])).train.X.shape == (4, 1)
    assert read(with_column("", RESAMPLED)[1:]).train.X.shape == (6, 1)
    assert_clean(read(JOINED.to_csv(header=False), label="last"))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("paid", RNG.integers(18, 90, 60)),
        ("paid", RNG.integers(0, 10**6, 60)),
        ("price", np.sort(RNG.permutation(10**6)[:60])),
        ("a0", [1, 2, 3]),
        ("year", range(1960, 2020)),
        ("Jahr", range(1960, 2020)),
        ("Age (years)", range(60)),
        ("unix_time", 1_700_000_000 + RNG.permutation(60)),
        ("x", range(1, 30)),
        ("X", [n // 10 if n % 10 == 0 else n / 10 for n in range(10, 70)]),
        ("nm", range(400, 4000, 5)),
        ("store_id", RNG.integers(1, 5, 60)),
        ("index", RNG.normal(100, 5, 60).round(1)),
    ],
    ids=range(13),
)
def test_a_variable_stays(read, name, values):
    dataset = read(with_column(name, values))
    assert (dense(dataset.train.X)[:, 0].tolist(), dataset.warnings) == (list(values), [])


@pytest.mark.parametrize(
    ("name", "values"), [("Grad", range(20, 60)), ("code", RNG.permutation(10**6)[:40])], ids=range(2)
)
def test_a_column_that_may_be_either_is_asked_about(read, name, values):
    with pytest.raises(InputError, match=f"dataset.ignore={name}.*dataset.keep={name}"):
        read(with_column(name, values))
    assert read(with_column(name, values), keep=name).train.X.shape == (40, 2)


@pytest.mark.parametrize("header", [True, False])
def test_the_training_file_decides_what_counts_the_rows(read, header):
    def table(first):
        text = with_column("Zeile", first)
        return text if header else text.partition("\n")[2]

    counter, variable = table(range(1, 7)), table([9, 4, 4, 7, 9, 9])
    for train, test, width in ((counter, variable, 1), (variable, counter, 2)):
        dataset = read(train, test, label="last")
        assert dataset.test.X.shape == dataset.train.X.shape == (6, width)
        np.testing.assert_array_equal(dense(dataset.test.X)[:, -1], np.arange(6) / 4)


def test_row_numbers_are_not_taken_for_labels(read):
    with pytest.raises(InputError, match=r"counts the rows.*--label.*keep=first"):
        read(JOINED.to_csv(), label="first")
    assert len(read(JOINED.to_csv(), label="first", keep="first").train.classes) == 4


@pytest.mark.parametrize(
    "text",
    [
        CSV + "Total,4.5,1200.75,2\n",
        CSV + "\n,4.5,1200.75,2\n,,,\n",
        CSV + "0,4.5,1200.75,2\n",
        CSV + "Sum:,4.5,1200.75,\nMean,1.13,300.19,0.5\n",
        "a,b,c,y\n" + ROWS + "TOTAL,1200.75,2,\n",
        "a,b,c,y\n" + ROWS + "4.5,1200.75,2,Summe\n",
        pd.concat([JOINED, JOINED.sum().to_frame("All").T]).set_axis([*"abcy"], axis=1).to_csv(),
    ],
    ids=range(7),
)
def test_rows_of_totals_are_left_out_of_both_files(read, text):
    dataset = read(text, text)
    assert_clean(dataset)
    assert len(dataset.test.y) == 4
    assert "sums up the rows above it, and is left out" in said(dataset)


def test_totals_are_found_under_a_long_table(read):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 4)), columns=[*"abcy"])
    assert len(read(pd.concat([frame, frame.sum().to_frame().T]).to_csv(index=False)).train.y) == 500


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CSV + "Total,9,9,9\n", "line 6: the row is called 'Total'"),
        (
            "a,b,c,y\n" + (ROWS + "4.5,1200.75,2,Total\n") * 2,
            "line 11: the rows called 'Total' are subtotals",
        ),
        (CSV.replace("1.5", "red") + "Total,4.5,1200.75,2\n", "line 2, column a"),
    ],
    ids=range(3),
)
def test_totals_that_do_not_add_up_are_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    "text",
    ["a,y\n1,average\n5,poor\n3,average\n", "a,b,y\n-1,-1,1\n-1,1,0\n1,-1,0\n1,1,1\n0,0,1\n"],
    ids=["a class called average", "the centre of a design"],
)
def test_a_last_example_is_no_total(read, text):
    assert len(read(text).train.y) == text.count("\n") - 1


def test_what_may_be_a_comment_or_part_of_a_label_is_refused(read):
    numbered = "".join(f"{row} # case {n}\n" for n, row in enumerate(ROWS.split()))
    with pytest.raises(InputError, match="line 1: '# case 0' may be a comment or part of the cell"):
        read(numbered, label="last")


def test_row_names_are_left_out_of_a_short_test_file_too(read):
    assert dense(read(CSV, "a b c label\n7 1 2 3 1\n").test.X).tolist() == [[1, 2, 3]]
