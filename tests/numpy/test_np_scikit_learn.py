"""Every scikit-learn estimator that declares support for the Array API, unchanged, on Clave's arrays."""

import os

os.environ["SCIPY_ARRAY_API"] = "1"  # SciPy reads it as it is imported

import contextlib
import warnings
from typing import Any

import numpy as np
import pytest
import sklearn
from numpy_twins import HAS_DOUBLES, agrees
from programs import THOROUGH, sampled
from sklearn.utils import all_estimators, get_tags

ESTIMATORS = dict(all_estimators())
TABLE = np.random.default_rng(1).normal(0, 1, (60, 10)) * np.linspace(1, 3, 10)
LABELS = (TABLE[:, 0] + TABLE[:, 9] / 9 > 0) + 1 * (TABLE[:, 1] > 0.5)
METHODS = "transform predict predict_proba predict_log_proba decision_function score_samples".split()  # noqa: SIM905
DECLARED = """
    StandardScaler() MinMaxScaler() Normalizer() Binarizer() KernelCenterer() LabelEncoder()
    PolynomialFeatures() PCA(3,svd_solver='full') PCA(3,svd_solver='covariance_eigh') Ridge(solver='svd')
    RidgeCV() RidgeClassifierCV() LinearDiscriminantAnalysis() GaussianNB() LogisticRegression(tol=1e-10)
    PoissonRegressor(tol=1e-10) GaussianMixture(2,init_params='random',random_state=0,max_iter=3)
    Nystroem(gamma=0.1,n_components=9,random_state=0)
"""
MORE = """
    MaxAbsScaler() RidgeClassifier(solver='svd') RidgeCV(gcv_mode='eigen') PCA('mle') PCA(0.9,whiten=True)
    PCA(3,svd_solver='randomized',power_iteration_normalizer='QR',random_state=0)
    GaussianMixture(2,covariance_type='tied',init_params='random',random_state=0)
    GridSearchCV(Ridge(solver='svd'),{'alpha':[0.1,9]},cv=2)
    FeatureUnion([('a',StandardScaler()),('b',PCA(2))])
    RandomizedSearchCV(GaussianNB(),{'var_smoothing':[0.1,9]},cv=2,n_iter=2,random_state=0)
    CalibratedClassifierCV(LinearDiscriminantAnalysis(),method='temperature',cv=2)
    Pipeline([('a',PCA(4)),('b',GaussianNB())])
"""


@pytest.mark.parametrize("code", [*sampled(DECLARED.split(), 2), *(MORE * THOROUGH).split()])
def test_it_gives_numpys_answers_on_the_device(code: str, monkeypatch: pytest.MonkeyPatch) -> None:
    def work(np: Any, table: Any, labels: Any) -> Any:
        model = eval(code, dict(ESTIMATORS))
        if code.startswith("LabelEncoder"):
            return model.inverse_transform(model.fit_transform(labels * 3))
        x = table @ table.T if code.startswith("KernelCenterer") else table
        model.fit(x, labels)
        results = [getattr(model, name)(x) for name in METHODS if hasattr(model, name)]
        if code.startswith("LinearDiscriminant"):  # the sign of each of its axes is open
            results[0] = abs(results[0])
        score = [np.asarray(model.score(x, labels), table.dtype)] if hasattr(model, "score") else []
        return results + score

    monkeypatch.setenv("CLAVE_HOST_FALLBACK", "error")
    # These stop within a tolerance.
    is_iterated = code.startswith(("Logistic", "Poisson", "Calibrated"))
    with sklearn.config_context(array_api_dispatch=True):
        agrees(work, TABLE, LABELS, scale=(1e6 if is_iterated else 1e3) if HAS_DOUBLES else 200)


def test_none_is_missing() -> None:
    declared = set()
    for name, estimator in ESTIMATORS.items():
        with (
            contextlib.suppress(TypeError, AttributeError),
            warnings.catch_warnings(),
        ):  # some need another estimator
            warnings.simplefilter("ignore")
            declared |= {name} if get_tags(estimator()).array_api_support else set()
    assert declared - {code.split("(")[0] for code in DECLARED.split()} == set()
    assert len(declared) >= 15
