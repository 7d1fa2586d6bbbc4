import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

import riskbench
from harness.data.formats import file as files
from harness.data.formats.table import containers
from harness.models import predict as predicting

LIBSVM = "+1 1:2 3:1\n-1 2:1\n-1 1:-1 2:2\n+1 1:3 2:-1\n"


@pytest.fixture
def model(fit, loans):
    fit(loans, "lam=0.05")
    return riskbench.load_model("model")


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(files, "BLOCK_SIZE", 32)
    monkeypatch.setattr(files, "BATCH_BLOCKS", 2)
    monkeypatch.setattr(containers, "BATCH_CELLS", 20)
    monkeypatch.setattr(predicting, "BATCH_SCORES", 2)


def good(output):
    return output.probability_good.astype(float).tolist()


def expected(model, frame):
    return pytest.approx(model.predict_proba(frame)[:, 1].tolist(), rel=1e-12)


def saved(save):
    save(buffer := io.BytesIO())
    return buffer.getvalue()


def test_columns_may_come_in_any_order_among_others_and_without_labels(model, predict, loans):
    output = predict(loans[["age", "code", "id", "income"]].assign(remark="3%"), "--probability")
    assert list(output) == ["id", "prediction", "probability_bad", "probability_good"]
    assert output.id.tolist() == loans.id.tolist()
    assert output.prediction.tolist() == model.predict(loans).tolist()
    assert good(output) == expected(model, loans) and "score" not in output.attrs["said"]
    assert list(predict(loans, "dataset.keep=[age,target]")) == ["id", "age", "target", "prediction"]


def test_rows_that_have_a_label_are_scored(model, predict, loans):
    right = (model.predict(loans) == loans.target)[2:].sum()
    loans.loc[:1, "target"] = None, "ugly"
    said = predict(loans).attrs["said"]
    assert f"89 rows that have a label: accuracy {right / 89:.5g}" in said and "as errors: 1" in said


@pytest.mark.parametrize("codes", [["01", "1"], ["01", "01"], ["", ""], ["7", "Z"]])
def test_a_column_holds_what_it_held_in_training(model, predict, codes):
    weights = dict(zip(model.feature_names, model.coef[0], strict=True))
    output = predict("code,income,age\n" + "".join(f"{code},,30\n" for code in codes), "--probability")
    base = model.intercept[0] + 30 * weights["age"] + weights["income is missing"]
    base += model.encoding.medians[0] * weights["income"]
    scores = np.array([base + weights.get(f"code={code or None}", 0) for code in codes])
    assert good(output) == pytest.approx(1 / (1 + np.exp(-scores)))


def test_a_frame_that_pandas_has_read_gives_the_same(model, loans):
    rows = loans[loans.code.isin(["1", "None"])]
    again = pd.read_csv(io.StringIO(rows.to_csv(index=False)))
    assert again.code.dtype == float
    np.testing.assert_array_equal(model.predict_proba(again), model.predict_proba(rows))
    with pytest.raises(riskbench.InputError, match="lacks the column age"):
        model.predict(rows.drop(columns="age"))
    with pytest.raises(riskbench.InputError, match="row 0 of X has 'old' for age"):
        model.predict(rows.assign(age="old"))


@pytest.mark.parametrize(
    "save",
    [
        lambda frame: frame.to_csv(index=False),
        lambda frame: frame.to_csv(index=False, sep=";", decimal=",").encode("cp1252"),
        lambda frame: saved(frame.to_parquet),
        lambda frame: saved(lambda buffer: frame.to_excel(buffer, index=False)),
    ],
    ids=["CSV", "German", "Parquet", "Excel"],
)
def test_batches_do_not_change_the_result(model, predict, loans, small_batches, save):
    loans = loans.sort_values("code", ignore_index=True)
    loans.loc[::7, "id"], loans.loc[89, "id"] = 'two\n"lines",\n\nor more', "Zoë"
    output = predict(save(loans), "--probability")
    assert output.id.tolist() == loans.id.tolist() and good(output) == expected(model, loans)
    assert f"accuracy {np.mean(model.predict(loans) == loans.target):.5g}" in output.attrs["said"]


def test_a_late_fault_is_named_by_its_line_and_spoils_no_file(model, predict, loans, small_batches):
    Path("out").write_text("earlier")
    text = loans.to_csv(index=False)
    predict(text + "9,3%,A,30,bad\n", fails="line 92, column income: '3%'")
    predict(text + "9,3,A\n", fails="line 92: there are 3 cells")
    assert Path("out").read_text() == "earlier" and len(list(Path().iterdir())) == 4


def test_a_row_of_missing_values_keeps_its_place_but_a_footer_is_no_row(model, predict):
    rows = "id,income,code,age\na,40,A,20\n,,,\nb,60,A,30\n"
    assert predict(rows + "Total,100,,50\n,,,\n").id.tolist() == ["a", "", "b"]
    assert predict(rows + "All,7,,7\n").id.tolist() == ["a", "", "b", "All"]


@pytest.mark.parametrize(
    ("text", "words", "cause"),
    [
        ("code,target\nA,bad\n", "", "lacks the columns income, age"),
        ("a,b", "", "lacks the columns"),
        ("income,code,age\n", "", "there are no rows"),
        ("income,code,age,age\n1,A,2,3\n", "", "'age' is repeated"),
        ("1 1:2 2:1 3:1\n", "", "must be a table too"),
        ("income,code,age\n1,A,2\n", "--output new", "would overwrite the file of --data"),
        ("income,code,age\n1,A,2\n", "--output link", "would overwrite the file of --model"),
        ("income,code,age\n1,A,2\n", "lam=1", "unknown key 'lam'"),
    ],
)
def test_what_does_not_fit_is_refused(model, predict, text, words, cause):
    Path("link").symlink_to("model")
    predict(text, *words.split(), fails=cause)
    assert Path("new").read_text() == text and riskbench.load_model("model") and not Path("out").exists()


@pytest.mark.parametrize(
    ("labels", "written"),
    [(["=1+1", "@A1"], ["'=1+1", "'@A1"]), (["01", "02"],) * 2, (["01", "1"],) * 2, (["-1", "1"],) * 2],
)
def test_labels_and_identifiers_stay_text(fit, predict, labels, written):
    fit("a,y\n" + f"-1.5,{labels[0]}\n1,{labels[1]}\n" * 2, "lam=0.1")
    output = predict(f"=id,a,y\n+A1,-2,{labels[0]}\n-7,2,{labels[1]}\n")
    assert output.to_dict("list") == {"'=id": ["'+A1", "-7"], "prediction": written}
    assert "accuracy 1" in output.attrs["said"]


def test_a_table_of_one_column_and_one_without_a_header(fit, predict):
    fit("x;y\n1,5;3,5\n2;4,5\n4;8,5\n", "lam=1e-9")
    assert predict("x\n2,5\n").prediction.astype(float).tolist() == pytest.approx([5.5])
    fit("p,red,1.5\nq,blue,1\np,red,2\nq,blue,2\n", "lam=0.1", "--label", "first")
    assert predict("blue,\nred,1\n").prediction.tolist() == ["q", "p"]
    assert "accuracy 0.5" in predict("p,blue,1\np,red,1\n").attrs["said"]


def test_columns_of_one_name_are_found_in_their_order(fit, predict):
    fit("a,a,y\n1,0,1.5\n0,1,2.5\n0,0,0.5\n", "lam=1e-9")
    assert predict("a,a\n0,2\n").prediction.astype(float).tolist() == pytest.approx([4.5])


def test_another_column_can_be_scored_against(model, predict, loans):
    assert "accuracy 1," in predict(loans.assign(own=model.predict(loans)), "--label", "own").attrs["said"]


def test_a_private_output_stays_private(model, predict, loans):
    Path("out").touch(0o600)
    predict(loans)
    assert Path("out").stat().st_mode & 0o777 == 0o600


def test_a_regression_is_scored_across_batches(fit, predict, loans, small_batches):
    loans["target"] = 1e9 + loans.age + np.arange(90) % 5 / 2
    fit(loans, "lam=0.1")
    output = predict(loans)
    assert f"R² {r2_score(loans.target, output.prediction.astype(float)):.5g}" in output.attrs["said"]
    predict(loans, "--probability", fails="no probabilities")


def test_libsvm_text_needs_no_labels_and_may_have_other_features(fit, predict, small_batches):
    fit(LIBSVM, "lam=0.1")
    output = predict("1:2\n2:1 9:100\n" * 20, "--probability")
    theirs = riskbench.load_model("model").predict_proba([[2, 0, 0], [0, 1, 0]] * 20)
    assert output.probability_1.astype(float).tolist() == pytest.approx(theirs[:, 1].tolist())
    assert "the 2 rows that have a label: accuracy 0.5" in predict("1 1:2\n1:2\n1 2:1\n").attrs["said"]
    predict("1 1:1\n" * 40 + "1 2:x\n", fails="line 41")
    predict("1 0:2\n", fails="dataset.first_index")
    assert predict("0:2\n1:1\n", "dataset.first_index=0").prediction.tolist() == ["1", "-1"]


def test_the_model_remembers_that_indices_start_at_0(fit, predict):
    fit("1 0:1\n2 1:1\n3 2:1\n", "lam=0.01")
    assert predict("1:1\n2:1\n").prediction.tolist() == ["2", "3"]


@pytest.mark.slow
def test_a_further_feature_counts_in_a_gaussian_kernel(fit, predict):
    fit(LIBSVM, "problem=kernel_hinge", "C=10")
    assert predict("1:3 2:-1\n2:1\n").prediction.tolist() == ["1", "-1"]
    assert predict("1:3 2:-1 4:99\n2:1 4:99\n").prediction.nunique() == 1


@pytest.mark.slow
def test_several_labels_share_a_cell(fit, predict):
    text = "1,2 1:1\n2,3 2:1\n3 3:1\n"
    fit(text, "lam=1e-3")
    output = predict(text)
    assert output.prediction.tolist() == ["1,2", "2,3", "3"] and "by label 1" in output.attrs["said"]


def test_an_estimators_file_serves_the_command(predict, loans):
    frame = loans.dropna()
    for X in (frame[["income", "age"]], frame[["income", "age"]].to_numpy()):
        estimator = riskbench.LinearClassifier(problem="logistic").fit(X, frame.target)
        riskbench.save_model(estimator, "model")
        output = predict(frame[["target", "income", "age"]])
        assert (
            output.prediction.tolist() == estimator.predict(X).tolist() and "accuracy" in output.attrs["said"]
        )
        assert len(predict(saved(lambda buffer, X=X: np.save(buffer, X)))) == len(frame)
        predict(loans[["income", "age"]], fails="has a missing value")


def test_predicting_on_a_table_imports_no_slow_library(model):
    code = (
        "import sys, harness.cli.main as m; m.main('predict --model model --data train --output -'.split());"
        "print({'sklearn', 'numba', 'pandas', 'hydra'} & set(sys.modules))"
    )
    root = Path(riskbench.__file__).parent.parent
    printed = subprocess.check_output(
        [sys.executable, "-c", f"__import__('sys').path[:0] = [{str(root)!r}];{code}"]
    )
    assert printed.decode().split()[::91] == ["id,prediction", "set()"]


@pytest.mark.parametrize("days", [["2020-01-31", "2020-02-29"], ["2020-01-31 00:00", "2020-01-31 09:30"]])
def test_dates_are_the_same_categories_in_every_format(fit, predict, days):
    frame = pd.DataFrame({"day": pd.to_datetime(days * 3), "target": [1.5, 4.5] * 3})
    forms = [frame, saved(frame.to_parquet), frame.assign(day=days * 3)]
    for train in forms:
        fit(train, "lam=1e-9", "problem=least_squares")
        for new in forms:
            assert predict(new).prediction.astype(float).tolist() == pytest.approx(frame.target.tolist())
        assert riskbench.load_model("model").predict(frame) == pytest.approx(frame.target.tolist())


def test_a_frame_with_a_new_category_gets_a_warning(model, loans):
    with pytest.warns(UserWarning, match="never saw: 90, in code"):
        model.predict(loans.assign(code="new"))


def test_a_blank_line_is_a_row_of_a_table_with_one_column(fit, predict):
    fit("a,target\n1.5,1.5\n2.5,2.5\n7.5,7.5\n", "lam=1e-9")
    assert predict("a\n1\n\n3\n\n").prediction.astype(float).tolist() == pytest.approx([1, 2.5, 3])


def test_the_training_table_tells_what_an_ambiguous_number_may_mean(fit, predict):
    fit("a\tb\ttarget\n1.500\t0\t1500\n2,5\t0\t2,5\n7,5\t0\t7,5\n", "lam=1e-12")
    predict("a\tb\n1.234\t0\n", fails="'1.234' may be 1.234 or 1234")
    assert float(predict("a\tb\n1,234\t0\n").prediction[0]) == pytest.approx(1.234)
    assert float(predict("a,b\n1.234,0\n").prediction[0]) == pytest.approx(1.234)
    frame = pd.DataFrame({"a": ["1,234"], "b": [0]})
    assert riskbench.load_model("model").predict(frame) == pytest.approx([1.234])


def test_a_number_that_rows_share_as_an_identifier_is_copied_and_is_no_feature(fit, predict, loans):
    loans = loans.sort_values("target").assign(order_id=np.arange(90) // 3, prediction="old")
    assert "order_id names or counts the rows" in fit(loans, "lam=0.1")
    output = predict(loans, "dataset.keep=prediction")
    assert list(output) == ["id", "order_id", "input_prediction", "prediction"]


def test_a_model_that_never_saw_libsvm_text_does_not_guess_where_indices_start(predict):
    riskbench.save_model(riskbench.solve(np.eye(3), ["a", "b", "c"], problem="softmax"), "model")
    predict("1:1\n2:1\n", fails="may start at 0 or at 1")
    assert predict("1:1\n2:1\n", "dataset.first_index=0").prediction.tolist() == ["b", "c"]
    assert (
        predict("0:1\n2:1\n").prediction.tolist() == predict("1:1\n3:1\n").prediction.tolist() == ["a", "c"]
    )


def test_both_commands_read_a_folder_of_parts(command, fit, predict, loans):
    settings = "lam=0.01", "regularizer=elastic_net", "regularizer.l1_ratio=0.9"
    fit(loans, *settings)
    whole = predict(loans, "--probability")
    Path("parts").mkdir()
    for k in range(2):
        loans[45 * k : 45 * k + 45].to_csv(f"parts/{k}.csv", index=False)
    command("fit", "--data", "parts", "--model", "model", *settings)
    command("predict", "--model", "model", "--data", "parts", "--output", "out", "--probability")
    pd.testing.assert_frame_equal(pd.read_csv("out", dtype=str), whole, check_dtype=False)


def test_labels_that_pandas_reads_as_booleans_are_predicted_as_such(fit, predict, loans):
    loans = loans.assign(target=loans.target == "good")
    fit(loans, "lam=0.01")
    output, predicted = predict(loans), riskbench.load_model("model").predict(loans)
    assert predicted.dtype == bool and output.prediction.tolist() == predicted.astype(str).tolist()
    assert f"accuracy {np.mean(predicted == loans.target):.5g}" in output.attrs["said"]


def test_labels_with_more_digits_than_a_float_are_scored(fit, predict):
    fit(table := "x,target\n" + "".join(f"{k},{2**53 + 1 + 2 * (k > 4)}\n" for k in range(10)), "lam=0.01")
    assert "accuracy 1," in predict(table).attrs["said"]
