import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from harness.data.formats.options import ReadOptions
from harness.data.formats.table import cells, reader
from solvers.runtime.errors import InputError
from tests.harness.data.cases import CSV, LIBSVM, X, Y, assert_clean, dense, file_of

FRAME = pd.DataFrame(X, columns=["a", "b", "c"]).assign(Class=np.where(Y > 0, "yes", "no"))
GERMAN = FRAME.to_csv(sep=";", decimal=",", index=False)
R_TABLE = '"a" "b" "c" "label"\n"1" 1.5 0 -2 TRUE\n"2" 0 0.25 0 FALSE\n"3" 0 0 0 FALSE\n"4" 3 1200.5 4 TRUE\n'
HEADERLESS = CSV.partition("\n")[2]


def saved(save, *arrays, **named):
    buffer = io.BytesIO()
    save(buffer, *arrays, **named)
    return buffer.getvalue()


SPELLINGS = {
    "clean": CSV,
    "tabs": CSV.replace(",", "\t"),
    "bars": CSV.replace(",", " | "),
    "aligned": FRAME.to_string(index=False),
    "spaces after commas": CSV.replace(",", ", "),
    "trailing commas": CSV.replace("\n", ",\n"),
    "quoted": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "windows": "\ufeffsep=,\r\n" + CSV.replace("\n", "\r\n") + ",,,\r\n",
    "spreadsheet": f"Trial 7: results, 2024;;;\n\n{GERMAN.replace('a;', 'größe 1:2;', 1)};;;".encode(
        "cp1252"
    ),
    "a title that names the target": "Target,churn\nRows,4\n" + CSV,
    "grouped, comma": GERMAN.replace("1200,5", "1.200,5"),
    "grouped, point": CSV.replace("1200.5", '"1,200.5"'),
    "quoted decimal commas": FRAME.to_csv(decimal=",", index=False),
    "comments": "# by hand, twice\n" + CSV.replace("0.25,0\n", "0.25,0 # odd, this\n#gone\n# 1,2,3,4\n"),
    "a sign in a name": CSV.replace(",a,", ",# of rooms,"),
    "a line break in a name": CSV.replace(",a,", ',"a\nin kg",'),
    "pandas with its index": FRAME.to_csv(),
    "pandas after concat": FRAME.set_axis([0, 1, 0, 1]).to_csv(),
    "pandas with dates": FRAME.set_axis(pd.to_datetime(["2024-01-01 10:30"] * 4)).to_csv(),
    "pandas with two indices": FRAME.set_axis(pd.MultiIndex.from_product([["u", "v"], [1, 2]])).to_csv(),
    "pandas, read and saved again": pd.read_csv(io.StringIO(FRAME.to_csv())).to_csv(),
    "pandas, printed": FRAME.to_string(),
    "pandas without a name for its index": FRAME.to_csv(index_label=False),
    "R's write.csv2": R_TABLE.replace('"a"', '"" "a"').replace(" ", ";").replace(".", ","),
    "R's write.table": R_TABLE,
    "R's write.table with named rows": R_TABLE.replace('"3"', '"Fiat 128"'),
    "R's write.table with tabs": R_TABLE.replace('"', "").replace(" ", "\t"),
    "a sheet with blank columns": "".join(f",{line.replace(',', ',,', 1)}\n" for line in CSV.split()),
    "a sign in the last cell": FRAME.replace({"yes": "ward # 2", "no": "ward # 1"}).to_csv(index=False),
    "a sign in the first cell": CSV.replace("\n1,", "\nward # 2,").replace("\n-1,", "\nward # 1,"),
    "a sign in one class": FRAME.replace({"yes": "ward # 2"}).to_csv(index=False),
    "a sign in the row names": FRAME.set_axis([f"run # {n}" for n in range(4)]).to_csv(),
    "a comment after the header": FRAME.to_csv(index=False).replace("Class", "Class # ill"),
    "single quotes": CSV.replace("\n1,", "\n'1',").replace("\n-1,", "\n'-1',").replace("label", "'label'"),
    "one label as 1, +1 and 1.0": CSV.replace("\n1,3", "\n+1.0,3"),
    "coordinates beside the label": CSV.replace("a,b,c", "x,y,z"),
    "spaces before quotes": FRAME.replace({"no": "n o"})
    .to_csv(index=False)
    .replace("n o", ' "no"', 1)
    .replace("n o", "no"),
    "numbers for names": pd.DataFrame(X).assign(target=Y > 0).to_csv(index=False),
    "savetxt": saved(np.savetxt, np.column_stack([X, Y]), delimiter=",", header="a,b,c,y"),
    "joined": CSV.replace("-1,0,0,0", "label,a,b,c\n-1,0,0,0"),
    "joined, with years for names": CSV.replace("-1,0,0,0", "label,a,b,c\n-1,0,0,0").replace(
        "a,b,c", "2019,2020,2021"
    ),
    "unicode text": CSV.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(CSV.encode(), mtime=0),
    "npz": saved(np.savez, X=X, y=Y),
    "npz without names": saved(np.savez_compressed, X.astype("f4"), Y.astype(str)),
    "npz in gzip": gzip.compress(saved(np.savez, data=X, target=Y[:, None]), mtime=0),
    "sparse npz": saved(np.savez, y=Y, **np.load(io.BytesIO(saved(sparse.save_npz, sparse.coo_array(X))))),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_same_data_as_libsvm_text(read, name):
    dataset = read(SPELLINGS[name])
    assert_clean(dataset)
    assert dataset.digest == read(LIBSVM).digest


@pytest.mark.parametrize("name", ["clean", "tabs", "quoted", "comments", "R's write.csv2", "R's write.table"])
def test_arrow_alone_parses_a_regular_table_in_batches(read, monkeypatch, name):
    monkeypatch.setattr(cells, "BATCH_BYTES", 50)
    monkeypatch.delattr(cells, "_by_rows")
    assert_clean(read(SPELLINGS[name]))


@pytest.mark.parametrize(
    ("content", "label"),
    [
        (CSV.replace("label", "churn"), "Churn"),
        (CSV.replace("label", "churn"), "1"),
        (CSV.replace(",a,", ",y,"), "label"),
        (HEADERLESS, "first"),
        ("My data\n" + HEADERLESS, "1"),
        (FRAME.replace({"yes": "y", "no": "n"}).to_csv(index=False, header=False), "last"),
        (pd.DataFrame(np.column_stack([X, Y])).to_csv(index=False), "last"),
        (saved(np.savez, X=X, outcome=Y), "outcome"),
        (saved(np.save, np.column_stack([X, Y])), "4"),
        (saved(sparse.save_npz, sparse.csc_array(np.column_stack([Y, X]))), "first"),
    ],
    ids=range(10),
)
def test_the_label_column_can_be_named_or_numbered(read, content, label):
    assert_clean(read(content, label=label))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CSV.replace("0.25", "inf"), "line 3, column b: 'inf' is not a finite number"),
        (CSV.replace("1.5", "1e200"), "line 2, column a: '1e200' is larger than"),
        (CSV.replace("1.5", "2020_01"), "line 2, column a: '2020_01' is not a finite number"),
        (CSV.replace("1.5", "red"), "line 2, column a: .*\n.*dataset.ignore=a"),
        (CSV.replace("1.5,0,-2", "u,v,w"), "line 2, column a"),
        (CSV.replace("0.25,0", "0.25"), "line 3: there are 3 cells"),
        (CSV.replace("0.25", "0,25"), "line 3: there are 5 cells"),
        (CSV.replace("-1,0,0,0", ",0,0,0"), "line 4, column label: the label is missing"),
        (CSV.replace("-1,0,0,0", "#N/A,0,0,0"), "line 4, column label: the label is missing"),
        (CSV.replace("-1,0,0,0", "#DIV/0!,0,0,0"), "line 4, column label: the label is missing"),
        ('y,a,b\n1,2,3\n0,3,"4\n1,4,5\n', "line 3: a quote is never closed"),
        (CSV.replace(",c", ""), "line 2: there are 4 cells, but the header has 3"),
        (CSV + "oops,4,1,2\n", "line 6, column label: .*'oops'"),
        (CSV.replace("label,a,b,c", "churn,x,y,z"), "y may be the label or, beside x, a coordinate.*--label"),
        (CSV.replace("label,a", "outcome,class"), "could be class .* or outcome .*--label"),
        (GERMAN.replace("no", "No", 1), "line 4, column Class: .*only in case"),
        (GERMAN.replace("0,25", "0.25"), "line 3, column b: .*decimal comma"),
        ("y;a\n1;1.234\n0;7\n", "line 2: '1.234' may be 1.234 or 1234"),
        ('y,a\n1,"1,234"\n0,7\n', "line 2: '1,234' may be"),
        (CSV.replace("label", "churn"), "columns are churn, a, b, c.*--label"),
        (CSV.replace(",a,", ",y,"), "could be label .* or y .*--label"),
        (HEADERLESS, "no header.*--label"),
        ("1,2,y\n3,4,n\n5,6,y\n", "no header.*--label"),
        ("label,a,b\n", "no rows"),
        (saved(np.savez, X=X, y=Y[:3]), "4 rows, but y has 3"),
        (saved(np.savez, X=X, y=Y.astype(object)), "Python objects"),
        (saved(np.savez, X=X, y=Y)[:-30], "cut short"),
        (saved(sparse.save_npz, sparse.csr_array(X)), "--label"),
        (saved(np.savez, data=[1.0], indices=[7], indptr=[0, 1, 1], shape=[2, 2], y=[0, 1]), "damaged"),
    ],
    ids=range(29),
)
def test_what_is_wrong_or_ambiguous_is_refused(read, content, cause):
    with pytest.raises(InputError, match=f"train.*{cause}"):
        read(content)


def test_a_broken_first_row_is_not_taken_for_a_title(read):
    with pytest.raises(InputError, match="line 1: there are 2 cells"):
        read("1,2\n" + HEADERLESS, label="1")


def test_options_settle_what_a_file_leaves_open(read):
    text = "name;y;a\nAnn;1;1.234\nBo;0;7\n"
    assert dense(read(text, ignore="name", decimal="comma").train.X).tolist() == [[1234], [7]]
    assert dense(read(text, ignore="name", decimal="point").train.X).tolist() == [[1.234], [7]]


def test_a_table_that_is_mostly_text_keeps_every_row(read):
    text = "name,town,ill,a,class\nAnn,Ur,y,1,p\nBo,Ys,n,2,q\nCy,Ur,y,3,p\n"
    assert dense(read(text, ignore="name,town,ill").train.X).tolist() == [[1], [2], [3]]


def test_test_columns_are_matched_by_name(read):
    assert dense(read(CSV, "c,label,a,b\n3,1,1,2\n").test.X).tolist() == [[1, 2, 3]]
    assert dense(read(CSV, "label,z,a,b,c\n1,red,1,2,3\n").test.X).tolist() == [[1, 2, 3]]
    moved = read(CSV, "c,label,a,b\n3,-1,1,2\n", label="first").test
    assert (dense(moved.X).tolist(), moved.y.tolist()) == ([[1, 2, 3]], [-1])


@pytest.mark.parametrize(
    ("train", "test", "cause"),
    [
        (CSV, "label,b,c\n1,2,3\n", "lacks the column a "),
        (CSV, "label,a,B,c\n1,1,2,3\n", "lacks the column b "),
        (CSV, "a,b,c\n1,2,3\n", "lacks the column label "),
        (CSV, "label,a,b,c,a\n1,1,2,3,4\n", "'a' is repeated"),
        (CSV, "1,2,3\n", "3 columns and the training file 4"),
        (HEADERLESS, "1,7,2,3,4\n", "5 columns and the training file 4"),
        (CSV, "1 1:1 4:2\n", "4 features and the training data 3"),
        (LIBSVM, "1,2,3\n", "2 features and the training data 3"),
    ],
    ids=range(8),
)
def test_a_test_file_that_does_not_match_is_refused(read, train, test, cause):
    with pytest.raises(InputError, match=f"test.*{cause}"):
        read(train, test, label="first")


@pytest.mark.parametrize(("one", "other"), [("1.1", "1.10"), ("001", "01")])
def test_codes_that_are_the_same_number_stay_apart(read, one, other):
    text = "a,y\n" + f"1,{one}\n5,{other}\n3,2\n" * 2
    dataset = read(text, f"a,y\n1,{other}\n")
    assert (dataset.train.classes.tolist(), dataset.test.y.tolist()) == ([one, other, "2"], [1])
    assert read(text, positive=other).train.y.tolist() == [-1, 1, -1] * 2
    assert read(text, task="regression").train.y.tolist() == [float(one), float(one), 2] * 2
    with pytest.raises(InputError, match="put the label in quotes"):
        read(text, positive=float(other))


def test_several_label_columns_and_sequences(read):
    text = "qid,a,sea,sun\ns,1,1,0\ns,2,1,1\nt,3,0,0\n"
    assert read(text, label="sun,sea").train.y.tolist() == [[1, 0], [1, 1], [0, 0]]
    assert read(text, label="sea").train.offsets.tolist() == [0, 2, 3]


@given(
    st.lists(st.lists(st.floats(-1e9, 1e9), min_size=3, max_size=3), min_size=2, max_size=5),
    st.sampled_from([",.", ";,", "\t.", "\t,", ";.", "|."]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_pandas_writes_is_read_exactly(rows, marks, quoting):
    frame = pd.DataFrame([[0.5] * 3, *rows], columns=["a, b", 'c "d"', "e;f"]).assign(y="x, y")
    text = frame.to_csv(sep=marks[0], decimal=marks[1], quoting=quoting, index=False, lineterminator="\n")
    assert reader.read(file_of(text), ReadOptions()).X[1:].tolist() == rows


@pytest.mark.slow
@settings(max_examples=300)
@given(
    st.lists(
        st.tuples(st.integers(0, 70), st.integers(0, 9), st.text('01 \t\n",;.#ay', max_size=3)), max_size=5
    ),
    st.sampled_from([None, "1", "last", "a,b"]),
)
def test_damaged_text_is_read_or_refused_and_never_crashes(edits, label):
    text = CSV
    for at, length, new in edits:
        text = text[:at] + new + text[at + length :]
    try:
        examples = reader.read(file_of(text), ReadOptions(label))
    except InputError:
        return
    assert not np.isinf(examples.X).any()
    assert len(examples.X) == len(examples.y) > 0
