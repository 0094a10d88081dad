"""What a world would put in a checkpoint."""

import numpy as np


def stored_arrays(world):
    return {name: np.array(part) for name, part in world._parts().items()}
