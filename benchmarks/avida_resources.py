"""Time alifelab and Avida with nine resources, global and spatial: whole process, one core."""

import argparse
import statistics
import tempfile
from pathlib import Path

from timing import ALIFELAB, machine, run, use_one_core

TASKS = {"not": 1, "nand": 1, "and": 2, "orn": 2, "or": 3, "andn": 3, "nor": 4, "xor": 4, "equ": 5}
WHOLE_WORLD = ":".join(
    f"{flow}{axis}1=0:{flow}{axis}2=59" for flow in ("inflow", "outflow") for axis in "xy"
)
# Each task can be rewarded any number of times, so every performance is an event.
ENVIRONMENTS = {
    "limited": ("inflow=100:outflow=0.01", "frac=0.0025:max=25"),
    "spatial": (
        f"geometry=torus:inflow=100:outflow=0.01:{WHOLE_WORLD}:xgravity=0.1",
        "frac=0.5:max=25",
    ),
}


def seconds(command: list[str], environment: str, updates: int, seed: int) -> float:
    supply, use = ENVIRONMENTS[environment]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        run([*ALIFELAB, "avida", "--generate-config"], folder)
        (folder / "environment.cfg").write_text(
            "".join(
                f"RESOURCE {task}_food:{supply}\n"
                f"REACTION {task} {task} process:resource={task}_food:value={value}:{use}\n"
                for task, value in TASKS.items()
            )
        )
        events = folder / "events.cfg"
        events.write_text(events.read_text().replace("u 100000 Exit", f"u {updates} Exit"))
        return run([*command, "-v0", "-s", str(seed)], folder).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("avida", type=Path, help="path of an Avida 2.14 binary")
    parser.add_argument("--updates", type=int, default=5000)
    options = parser.parse_args()
    use_one_core()
    print(machine())
    ours = [*ALIFELAB, "avida"]
    seconds(ours, "limited", 0, 1)
    for environment in ENVIRONMENTS:
        times = [seconds(ours, environment, options.updates, seed) for seed in (1, 2, 3)]
        print(f"{environment}: alifelab {', '.join(f'{t:.2f}' for t in times)} s", flush=True)
        peer = seconds([str(options.avida.resolve())], environment, options.updates, 1)
        print(
            f"{environment}: Avida {peer:.0f} s, ratio {peer / statistics.median(times):.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
