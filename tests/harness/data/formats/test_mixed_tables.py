"""Tables with text and missing values, in every format."""

import io

import arff
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder

from solvers.runtime.errors import InputError
from tests.harness.data.cases import dense

RNG = np.random.default_rng(0)
N = 60
FRAME = pd.DataFrame(
    {
        "home": RNG.choice(["own", "rent, shared", "None", "Château # 4"], N),
        "income": np.where(RNG.random(N) < 0.2, np.nan, RNG.normal(50, 9, N).round(2)),
        "doors": RNG.choice(["2", "3", "5more"], N),
        "age": RNG.integers(18, 90, N),
        "job": RNG.choice(["fixed", "part", None], N),
        "target": RNG.choice(["good", "bad"], N),
    }
)
CSV = FRAME.to_csv(index=False)


def saved(save, **options):
    save(buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def workbook(**sheets):
    with pd.ExcelWriter(buffer := io.BytesIO()) as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False, startrow=2, startcol=1)
    return buffer.getvalue()


def as_arff(frame):
    kinds = {"income": "REAL", "age": "INTEGER", "target": ["good", "bad"]}
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    attributes = [(name, kinds.get(name, "STRING")) for name in frame]
    return arff.dumps({"relation": "loans", "attributes": attributes, "data": rows})


def table(**columns):
    frame = pd.DataFrame(columns)
    return frame.assign(a=np.arange(len(frame)) % 7 / 4, label=np.arange(len(frame)) % 2).to_csv(index=False)


def test_the_features_are_scikit_learns_and_come_from_the_training_rows_alone(read):
    frame = FRAME.copy()
    held = np.random.default_rng(0).permutation(N) < N // 2
    frame.loc[held, "income"] += 1000
    frame.loc[held.argmax(), ["home", "age"]] = "boat", np.nan
    dataset = read(frame.to_csv(index=False), test_fraction=0.5)
    transformer = make_column_transformer(
        (SimpleImputer(strategy="median", add_indicator=True), ["income", "age"]),
        (OneHotEncoder(handle_unknown="ignore"), ["home", "doors", "job"]),
    ).fit(frame[~held])
    np.testing.assert_array_equal(dense(dataset.train.X), dense(transformer.transform(frame[~held])))
    np.testing.assert_array_equal(dense(dataset.test.X), dense(transformer.transform(frame[held])))
    for said in ("coded as 10 features: home, doors, job", "median: income", "never saw: 1, in home"):
        assert said in dataset.summary


FORMS = {
    "semicolons": lambda: FRAME.to_csv(index=False, sep=";", decimal=",").encode("cp1252"),
    "R": lambda: FRAME.to_csv(na_rep="NA", quoting=2),
    "Parquet": lambda: saved(FRAME.to_parquet),
    "Parquet with types": lambda: saved(
        FRAME.astype({"income": "float32", "home": "category", "age": "UInt8"})
        .set_axis(np.arange(N) ** 2)
        .to_parquet
    ),
    "Excel": lambda: workbook(blank=pd.DataFrame(), loans=FRAME.rename(columns={"age": "age\nin years"})),
    "ARFF": lambda: "% Loans\n" + as_arff(FRAME),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_gives_the_same_data_however_it_was_saved(read, form):
    assert read(FORMS[form]()).digest == read(CSV).digest


def test_a_sheet_can_be_chosen(read):
    content = workbook(old=FRAME[:20], new=FRAME)
    assert "the sheet 'old'" in read(content).summary
    assert read(content, sheet="new").digest == read(CSV).digest
    with pytest.raises(InputError, match="the sheets are old, new"):
        read(content, sheet="newer")


@pytest.mark.parametrize("form", ["Parquet", "Excel", "ARFF"])
def test_a_file_that_is_cut_short_is_refused(read, form):
    with pytest.raises(InputError, match="cannot be read"):
        read(FORMS[form]()[:-9])


def test_a_cell_of_a_sheet_is_named_by_its_row(read):
    frame = FRAME.astype({"age": object})
    frame.loc[0, "home"], frame.loc[5, "age"] = "two\nlines", "ca. 40"
    with pytest.raises(InputError, match=r"line 9, column age: 'ca\. 40'"):
        read(workbook(loans=frame))


@pytest.mark.parametrize("header", [True, False])
def test_a_table_may_have_no_number_at_all(read, header):
    dataset = read(FRAME[["home", "job", "target"]].to_csv(index=False, header=header), label="last")
    assert dataset.train.X.shape == (N, 7)


def test_a_sign_in_a_table_of_words_is_no_comment(read):
    assert read("y,room\n" + "p,ward # 1\nq,ward # 2\n" * 2).train.X.shape == (4, 2)


def test_without_a_header_the_last_column_may_be_mostly_empty(read):
    assert read("p,red,\nq,blue,\np,red,2.5\nq,red,\n", label="first").train.X.shape == (4, 4)


def test_numbers_inside_text_do_not_make_spaces_the_delimiter(read):
    assert read("room,y\n" + "flat 3 b,yes\nflat 4 a,no\n" * 3).train.X.shape == (6, 2)


def test_every_column_with_stray_cells_is_named_at_once(read):
    text = table(
        rate=[*np.arange(39) / 8, "3%"],
        share=[f"{n / 4}%" for n in range(40)],
        price=[f"${n},000" for n in range(1, 41)],
        age=[*range(18, 48), *["unknown"] * 10],
        flag=[*[0, 1] * 19, 1, "yes"],
    )
    with pytest.raises(InputError) as error:
        read(text)
    for said in (
        "line 41, column rate: '3%'",
        "line 2, column share: '0.0%' is not a finite number (39 more",
        "line 2, column price: '$1,000'",
        "line 32, column age: 'unknown'",
        "line 41, column flag: 'yes'",
        "dataset.ignore=[rate,share,price,age,flag]",
    ):
        assert said in str(error.value)
    assert read(text, ignore=["rate", "share", "price", "age"], categorical="flag").train.X.shape == (40, 4)


def test_a_row_of_units_is_refused(read):
    with pytest.raises(InputError, match=r"line 2, column income: 'EUR'.*\n.*line 2, column age: 'years'"):
        read(CSV.replace("\n", "\n,EUR,,years,,\n", 1))


def test_free_text_dates_and_empty_columns_are_named_and_left_out(read):
    days = pd.date_range("2024-01-01", periods=30).repeat(3)
    text = table(remark=[f"called {n} times" for n in range(90)], day=days, spare=[None] * 90)
    dataset = read(text)
    assert dataset.train.X.shape == (90, 1)
    for said in ("remark holds free text", "day holds dates", "spare has no values"):
        assert said in "\n".join(dataset.warnings)
    assert read(text, keep="day").train.X.shape == (90, 31)


def test_a_test_file_is_read_as_its_training_file_was(read):
    train = table(code=["01", "1", "A", "07", "NA", "A"], size=[1, 2, 3, 4, 5, 9.5])
    test = table(code=["1", "01", "7", "", "8"], size=[None] * 5)
    X = dense(read(train, test).test.X)
    assert X[:, 0].tolist() == [3.5] * 5
    # The categories are 01, 07, 1, A and NA.
    assert [np.flatnonzero(row).tolist() for row in X[:, 2:]] == [[2], [0], [1], [4], []]
    with pytest.raises(InputError, match="test, line 2, column size: 'big'"):
        read(train, table(code=["A", "A"], size=["big", "big"]))


def test_the_case_of_a_word_matters_only_where_training_tells_two_apart(read):
    dataset = read(table(home=["own", "rent", "Rent", "own"]), table(home=["OWN", "Rent", "RENT"]))
    assert dense(dataset.test.X)[:, 1:].tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]
    assert "both 'Rent' and 'rent'" in dataset.warnings[0]


def test_a_last_example_may_have_a_category_called_average(read):
    assert len(read("state,kind,a,y\ngood,u,1,0\npoor,v,5,1\nAverage,u,4,0\n").train.y) == 3


def test_totals_are_found_under_missing_values(read):
    assert len(read("town,a,b,y\nUr,1,,0\nYs,,2,1\nUr,4,7,1\nTotal,5,9,2\n").train.y) == 3
