"""`predicted` and `reason`: against statsmodels, on new rows, and by every way."""

import io
import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import redtopk


def customers(seed, n=6000):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({name: rng.choice(list("abc"), n) for name in ("plan", "region", "device")})
    frame["age"], frame["years"] = rng.integers(18, 80, n), rng.uniform(0.1, 0.9, n).round(2)
    score = -1.5 + 1.4 * (frame.plan == "a") + ((frame.region == "b") & (frame.age > 50)) - 1.2 * (frame.device == "c")
    rate = 1 / (1 + np.exp(-score))
    frame["left"], frame["spend"] = np.where(rng.random(n) < rate, "yes", "no"), rng.normal(50 + 10 * score, 8)
    frame["claims"], frame["visits"] = rng.poisson(3 * rate * frame.years), rng.integers(1, 9, n)
    frame["orders"] = rng.binomial(frame.visits, rate)
    return frame.assign(state=np.where(frame.left == "yes", "gone", rng.choice(["paused", "active"], n)))


def mined(target, seed=0, **options):
    frame = customers(seed)[["plan", "region", "device", "age", *target.split("/")]]
    return frame, redtopk.mine(frame, 5, target=target, **options)


@pytest.mark.parametrize("target", ["left", "spend", "claims/years", "orders/visits", "spend/years"])
def test_it_is_a_regression_on_the_flags(target):
    frame, picks = mined(target, adjust="device" if target == "left" else ())
    scored = picks.transform(frame, predict=True)
    flags = scored[[pick.pattern for pick in picks]]
    assert list(scored) == [*flags, "predicted", "reason"]
    above, _, below = target.partition("/")
    sizes = frame[below] if below else np.ones(len(frame))
    families = {"left": sm.families.Binomial, "orders": sm.families.Binomial, "claims": sm.families.Poisson}
    y = (frame.left == "yes") * 1.0 if target == "left" else frame[above] / sizes
    fit = sm.GLM(y, sm.add_constant(flags * 1.0), families.get(above, sm.families.Gaussian)(), var_weights=sizes).fit()
    assert scored.predicted.tolist() == pytest.approx(fit.predict().tolist(), rel=0.05)  # but for the ridge
    raised = flags * fit.params.drop("const")
    is_clear = (raised.max(axis=1) > 0.5) | ~flags.any(axis=1)
    reasons = raised.idxmax(axis=1).where(raised.max(axis=1) > 0, "")
    assert scored.reason.fillna("")[is_clear].tolist() == reasons[is_clear].tolist()


def test_on_new_rows_it_ranks_as_a_logistic_regression_does_and_is_calibrated():
    (frame, picks), later = mined("left"), customers(1, 30_000)
    theirs = LogisticRegression().fit(picks.transform(frame), frame.left == "yes")
    ours, y = picks.transform(later, predict=True).predicted, later.left == "yes"
    assert roc_auc_score(y, ours) == pytest.approx(
        roc_auc_score(y, theirs.decision_function(picks.transform(later))), abs=1e-3
    )
    tenths = pd.DataFrame({"y": y, "ours": ours}).groupby(pd.qcut(ours.rank(method="first"), 10), observed=True).mean()
    assert tenths.y.tolist() == pytest.approx(tenths.ours.tolist(), abs=0.04)


@pytest.mark.parametrize("target", ["left", "spend", "state"])
def test_the_command_and_saved_picks_agree_with_python(target, run, tmp_path):
    _, picks = mined(target)
    later = customers(1, 200).drop(columns=target)
    picks.save(saved := tmp_path / "picks.json")
    later.to_csv(path := tmp_path / "later.csv", index=False)
    expected = picks.transform(later, predict=True)
    assert len(expected.columns) >= len(picks) + 2
    pd.testing.assert_frame_equal(redtopk.load(saved).transform(later, predict=True), expected)
    written = pd.read_csv(io.StringIO(run("apply", "-i", saved, "-t", path).out))
    assert list(written) == [*later, *expected]
    pd.testing.assert_frame_equal(written[list(expected)].fillna(""), expected.fillna(""), check_dtype=False)


def test_a_column_of_the_same_name_is_kept(run, tmp_path):
    _, picks = mined("left")
    picks.save(saved := tmp_path / "picks.json")
    customers(1, 20).assign(Reason="moved").to_csv(path := tmp_path / "later.csv", index=False)
    written = pd.read_csv(io.StringIO(run("apply", "-i", saved, "-t", path).out))
    assert (set(written.Reason), list(written)[-2:]) == ({"moved"}, ["predicted", "reason_2"])


@pytest.mark.parametrize("edit", [lambda saved: saved.pop("models"), lambda saved: saved["picks"].pop()])
def test_with_no_whole_model_there_are_only_flags(edit):
    frame, picks = mined("left")
    document = json.loads(picks.render("json"))
    edit(document)
    with pytest.warns(UserWarning, match="no model"):
        scored = redtopk.load(io.StringIO(json.dumps(document))).transform(frame, predict=True)
    assert list(scored) == [pick["pattern"] for pick in document["picks"]]
