"""Body icons, as overlapping ellipses. Each faces right, within a square from -1 to 1."""

import functools
import math

import numpy as np

from alifelab.core.kernels import Array
from alifelab.worlds.boppers.state import TYPES

SIDE = 48
CLEAR, OUTLINE, COAT, LIGHT = range(4)

# The middle, the two radii, a slant in degrees, and a tone. Each is mirrored left to right.
_PARTS: dict[str, list[tuple[float, ...]]] = {
    "turmite": [  # An ant.
        *((x, 0.3, 0.42, 0.06, slant, COAT) for x, slant in ((0.2, 55), (0, 90), (-0.2, 125))),
        (-0.52, 0, 0.38, 0.27, 0, COAT),
        (0.05, 0, 0.26, 0.17, 0, COAT),
        (0.52, 0, 0.24, 0.22, 0, LIGHT),
    ],
    "boid": [  # A swift.
        (-0.12, 0.42, 0.58, 0.17, 125, COAT),
        (-0.55, 0.1, 0.34, 0.08, 160, COAT),
        (0.15, 0, 0.62, 0.19, 0, LIGHT),
    ],
    "wolf": [  # A long muzzle and pricked ears.
        (-0.45, 0.42, 0.46, 0.17, 150, COAT),
        (-0.1, 0, 0.45, 0.48, 0, COAT),
        (0.42, 0, 0.48, 0.2, 0, COAT),
        (0.08, 0.23, 0.17, 0.1, 150, LIGHT),
    ],
    "beaver": [  # A round back and a paddle.
        (-0.55, 0, 0.36, 0.25, 0, LIGHT),
        (0.15, 0, 0.5, 0.45, 0, COAT),
        (0.66, 0, 0.24, 0.25, 0, COAT),
    ],
    "dog": [  # A paw.
        (-0.3, 0, 0.42, 0.48, 0, COAT),
        (0.55, 0.23, 0.26, 0.18, 10, LIGHT),
        (0.2, 0.66, 0.24, 0.17, 35, LIGHT),
    ],
    "owl": [  # Broad wings and two great eyes.
        (-0.2, 0.45, 0.45, 0.34, 110, COAT),
        (0.05, 0, 0.68, 0.46, 0, COAT),
        (0.36, 0.27, 0.27, 0.25, 0, LIGHT),
        (0.38, 0.27, 0.1, 0.1, 0, OUTLINE),
    ],
}


@functools.cache
def icons() -> Array:
    """Return the tones, as uint8[type, y, x]."""
    y, x = (np.indices((SIDE, SIDE)) + 0.5) * 2 / SIDE - 1
    tones = np.zeros((len(TYPES), SIDE, SIDE), np.uint8)
    for icon, name in zip(tones, TYPES, strict=True):
        for margin in (0.1, 0):
            for at_x, at_y, long, short, slant, tone in _PARTS[name]:
                turned = (x - at_x + 1j * (abs(y) - at_y)) * np.exp(-1j * math.radians(slant))
                inside = np.hypot(turned.real / (long + margin), turned.imag / (short + margin)) < 1
                icon[inside] = OUTLINE if margin else tone
    return tones
