"""Other packages, unchanged, on Clave's arrays."""

import os

os.environ["SCIPY_ARRAY_API"] = "1"  # SciPy reads it as it is imported

from typing import Any

import array_api_extra as xpx
import clave
import clave.numpy as xp
import dask.array
import distributed
import numpy as np
import pandas as pd
import pytest
import scipy.fft
import scipy.signal
import scipy.special
import scipy.stats
import xarray as xr
from matplotlib.figure import Figure
from numpy_twins import agrees, cases, compare
from programs import sampled

TABLE = np.random.default_rng(1).normal(3, 2, (40, 4))


@pytest.mark.parametrize(
    "code",
    sampled(
        cases("""
    special.logsumexp(a, 0); special.logsumexp(a); special.softmax(a, 1); special.log_softmax(a)
    special.erf(a); special.expit(a); special.xlogy(a, abs(a)); special.gammaln(v); stats.zscore(a)
    stats.skew(v); stats.sem(a); stats.kurtosis(a); stats.gmean(abs(v)); stats.entropy(abs(v))
    stats.moment(a, 3); stats.variation(v); tuple(stats.ttest_1samp(v, 3.0)); tuple(stats.ttest_ind(a, 2 * a))
    tuple(stats.pearsonr(v, a[:, 1])); stats.describe(a)[1:]; stats.rankdata(v); stats.tmean(v, (1, 5))
    stats.circmean(v); stats.quantile(v, 0.3); xpx.atleast_nd(v, ndim=3); xpx.cov(a.T)
    xpx.create_diagonal(v[:3]); xpx.kron(a[:2], a[:2]); xpx.sinc(v); xpx.nunique(np.round(v))
    xpx.setdiff1d(np.round(v), np.ones(1)); xpx.isclose(v, v + 1e-9); xpx.pad(a, 1); xpx.at(v)[v > 3].set(0)
    xpx.at(v, slice(2)).add(1, copy=True); xpx.one_hot(np.argmax(a, axis=1), 4)
    xpx.apply_where(v > 3, v, np.log, fill_value=0); xpx.nan_to_num(v / (v > 3))
    """),
        3,
    ),
)
def test_scipy_and_array_api_extra(code: str) -> None:
    names = {"special": scipy.special, "stats": scipy.stats, "xpx": xpx}
    agrees(eval(f"lambda np, a, v: {code}", names), TABLE, TABLE[:, 0], scale=100)


@pytest.mark.parametrize(
    "code",
    cases("fft.fft(a); fft.irfftn(fft.rfftn(a)); fft.fftshift(a); signal.fftconvolve(a, a[:3], 'same')"),
)
def test_scipys_transforms_stay_on_the_device(code: str) -> None:
    function = eval(f"lambda np, a: {code}", {"fft": scipy.fft, "signal": scipy.signal})
    agrees(function, TABLE, scale=1000)
    a = xp.asarray(TABLE)
    with clave.Profile() as profile:
        function(xp, a).compute()
    assert "download" not in [row.name for row in profile.rows()]


def test_matplotlib_draws_what_it_does_for_numpy() -> None:
    def picture(np: Any) -> Any:
        table, figure = np.asarray(TABLE), Figure(figsize=(6, 4), dpi=40)
        x, y = table[:, 0], table[:, 1]
        plots = iter(figure.subplots(3, 3).flat)
        next(plots).plot(np.sort(x), table)
        next(plots).scatter(x, y, abs(x), y, vmin=y.min())
        next(plots).imshow(table, vmax=table.max())
        next(plots).hist(x)
        next(plots).boxplot(table)
        next(plots).bar(np.arange(4), table.max(axis=0))
        next(plots).contourf(*np.meshgrid(np.arange(4), np.arange(40)), table)
        next(plots).errorbar(x, y, abs(y))
        last = next(plots)
        last.fill_between(np.arange(40), x, y)
        last.axhline(y.max())
        last.set(xlim=(0, x.max()), title=f"{x.max():.1f}")
        figure.savefig("picture.raw")
        return np.asarray(bytearray(open("picture.raw", "rb").read())).tobytes()  # noqa: SIM115

    assert picture(xp) == picture(np)


def test_pandas() -> None:
    a = xp.asarray(TABLE)
    frame = pd.DataFrame(a, columns=list("abcd"))
    pd.testing.assert_frame_equal(frame, pd.DataFrame(TABLE, columns=list("abcd")))
    pd.testing.assert_series_equal(pd.Series(a[:, 0]), pd.Series(TABLE[:, 0]))
    pd.testing.assert_frame_equal(pd.DataFrame({"x": a[:, 1]}), pd.DataFrame({"x": TABLE[:, 1]}))
    pd.testing.assert_series_equal(frame["a"] + a[:, 1], frame["a"] + TABLE[:, 1])
    frame["e"] = a[:, 2]
    assert frame["e"].tolist() == TABLE[:, 2].tolist()
    compare(xp.asarray(frame[["a", "b"]]), TABLE[:, :2])


@pytest.mark.parametrize(
    "code",
    cases("""
    np.mean(f.x); np.argmax(f.x); np.std(f, axis=0); np.round(f, 1); f.assign(z=np.log(f.y.sort_index()))
    f[~np.isnan(f.x)]; np.add(f.y, np.arange(3)); np.maximum.accumulate(f.y); f.y.apply(np.sqrt)
    np.mean(f.x.to_xarray()).item(); np.sum(numpy.ma.masked_invalid(f.x.to_numpy()))
    """),
)
def test_labelled_objects_keep_their_meaning(code: str) -> None:
    frame = pd.DataFrame({"x": [1, np.nan, 3], "y": [4.0, 9, 2]}, index=[2, 0, 1])
    got, wanted = (eval(code, {"np": each, "numpy": np, "f": frame}) for each in (xp, np))
    assert (type(got), repr(got)) == (type(wanted), repr(wanted))


@pytest.mark.parametrize(
    "code",
    cases("""
    t * 2 + t.isel(row=0); t.mean("row"); t.sum(); t.std("column"); t.max("row"); t.where(t > 3).mean("row")
    t.T; t.sel(column=["b", "d"]); numpy.sin(t); t.cumsum("row"); t.shift(row=1); t.diff("row")
    xr.concat([t, t], "row"); t.coarsen(row=4).mean(); t.argmax("column"); t.clip(2, 4); t.roll(row=3)
    t.dot(t, dim="row"); t.median("row")
    """),
)
def test_xarray_keeps_its_data_on_the_device(code: str, monkeypatch: pytest.MonkeyPatch) -> None:
    def labelled(np: Any, table: Any) -> Any:
        t = xr.DataArray(table, dims=("row", "column"), coords={"column": list("abcd")})
        return eval(code, {"t": t, "xr": xr, "numpy": numpy}).data

    numpy = np
    monkeypatch.setenv("CLAVE_HOST_FALLBACK", "error")
    agrees(labelled, TABLE)


def test_dask_on_a_cluster_of_processes() -> None:
    def work(np: Any) -> Any:
        a = dask.array.from_array(np.asarray(TABLE), chunks=(16, 4), asarray=False)
        centred = a - a.mean(axis=0)
        return dask.array.compute(
            numpy.sin(centred) * 2, centred.T @ centred, a.std(), a.rechunk(20)[5:].max(0)
        )

    numpy = np
    options = {"host": "127.0.0.1", "dashboard_address": None, "n_workers": 2, "threads_per_worker": 1}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        compare(work(xp), work(np), scale=100)
        chunks = dask.array.ones(8, chunks=4).map_blocks(xp.asarray)
        assert client.gather(client.map(type, distributed.futures_of(chunks.persist()))) == [clave.Array] * 2
