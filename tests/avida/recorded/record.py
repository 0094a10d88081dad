"""Record the cases from Avida: `python -m avida.recorded.record PATH/TO/avida`, run in tests/."""

import json
import lzma
import sys
from pathlib import Path

from avida.recorded.cases import EXACT, STATISTICAL
from avida.recorded.harness import RESULTS, run, sample


def record(avida):
    results = {
        "exact": {name: run(case, 1, avida) for name, case in EXACT.items()},
        "statistical": {name: sample(case, 1, avida) for name, case in STATISTICAL.items()},
    }
    RESULTS.write_bytes(lzma.compress(json.dumps({"version": 1, **results}).encode()))


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve())
