"""Names for arrays that say what they hold."""

from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
Ints = Array
Floats = Array
Keys = Array  # 64-bit hashes
