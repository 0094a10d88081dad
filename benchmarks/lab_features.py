"""Time the lab's features at the usual size and at ten times that: milliseconds from a click.

python benchmarks/lab_features.py [FAMILY ...]
Run it twice on a new install: the first time includes compiling.
"""

import sys
import tempfile
import time
from pathlib import Path

from features import WORLDS
from timing import machine

import alifelab
from alifelab.core.settings_file import settings_text

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from lab_driver import Server, Tab, chromium

FEATURES = "First picture", "Freeze", "PNG", "CSV", "Film", "Go halfway back", "Open"


def jobs(tab, steps):
    def export(item):
        return tab.press("Export").page.get_by_text(item).click()

    def film():
        export("Film (GIF")
        tab.download(lambda: tab.press("Make the film"))

    def freeze():
        tab.press("Freezer").field("Name").fill("kept")
        tab.press("The whole world").item("kept").wait_for()

    def thaw():
        tab.item("kept").get_by_role("button", name="Open").click()
        tab.sees("kept", ".title").wait_for_step(steps)

    return (
        freeze,
        lambda: tab.download(lambda: export("Picture (PNG)")),
        lambda: tab.download(lambda: tab.press("Export CSV")),
        film,
        lambda: tab.go_to(steps // 2),
        thaw,
    )


def milliseconds(job):
    started = time.perf_counter()
    job()
    return 1000 * (time.perf_counter() - started)


def lab_times(browser, folder, family, large):
    preset, steps, changes, large_steps = WORLDS[family]
    changes, steps = (changes, large_steps) if large else ({}, steps)
    world = alifelab.load(preset, changes, seed=1)
    (folder / "world.toml").write_text(settings_text(world.kind, world.settings, 1, family))
    with Server(folder, "world.toml") as server:
        tab = Tab(browser, server)
        first = milliseconds(lambda: tab.visit("/world"))
        tab.unlimited().wait_for_step(steps).go_to(steps)
        times = [first, *map(milliseconds, jobs(tab, steps))]
        tab.page.close()
    return times


def main():
    print(machine(), "\n\n| Family |", " | ".join(FEATURES), "|\n|---" + "|---" * 7 + "|")
    with chromium() as browser:
        for family in sys.argv[1:] or WORLDS:
            columns = []
            for large in (False, True):
                with tempfile.TemporaryDirectory() as scratch:
                    columns.append(lab_times(browser, Path(scratch), family, large))
            pairs = (f"{usual:,.0f} / {ten:,.0f}" for usual, ten in zip(*columns, strict=True))
            print(f"| {family} | {' | '.join(pairs)} |", flush=True)


if __name__ == "__main__":
    main()
