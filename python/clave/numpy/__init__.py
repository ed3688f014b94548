"""NumPy on any OpenCL device: its names, defaults and results, and the Array API standard.

>>> import clave.numpy as np
>>> x = np.linspace(0, 1, 1_000_000)
>>> print(np.mean(np.sin(x) ** 2))  # one fused kernel
"""

import numpy as _numpy

from .._array import Array as _Array
from .._dlpack import from_dlpack as from_dlpack
from .._methods import API_VERSIONS as _API_VERSIONS
from . import fft as fft
from . import linalg as linalg
from . import random as random
from ._calculus import *
from ._creation import *
from ._dtypes import *
from ._einsum import *
from ._elementwise import *
from ._errstate import *
from ._fallback import borrowed as _borrowed
from ._fallback import defer_to_numpy as _defer_to_numpy
from ._histograms import *
from ._host import *
from ._indexing import *
from ._joining import *
from ._matrices import *
from ._nan_reductions import *
from ._numerics import *
from ._products import *
from ._quantiles import *
from ._ranges import *
from ._reductions import *
from ._searching import *
from ._sets import *
from ._shapes import *
from ._statistics import *
from ._ufunc import *

ndarray = _Array

__array_api_version__ = _API_VERSIONS[-1]

_defer_to_numpy(globals(), _numpy)
__getattr__ = _borrowed
