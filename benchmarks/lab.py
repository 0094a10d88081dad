"""The lab in Chromium, with the speed unlimited: `python benchmarks/lab.py [WORLD]...`

With `--memory MINUTES`, it follows the memory of the server and the page instead.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from timing import machine

import alifelab
from alifelab.core.settings_file import settings_text

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from lab_driver import Server, Tab, chromium

SECONDS = 10
WORLDS = {
    "avida": ("avida/default", {}),
    "boppers": ("boppers/start", {}),
    "life": ("ca/life", {"width": 1024, "height": 1024}),
}
WATCH = """async seconds => {
    const painted = () => new Promise(done => addEventListener("painted", done, {once: true}));
    const reading = () => [performance.now() / 1000, frames_seen, step_seen];
    await painted();
    const first = reading();
    await new Promise(done => setTimeout(done, 1000 * seconds));
    await painted();
    return [first, reading()];
}"""
# From a click until the frame after the server's answer has changed the page.
ANSWER = """async ([control, changing]) => {
    await new Promise(done => setTimeout(done, 150 + 100 * Math.random()));
    const named = button => (button.ariaLabel ?? button.innerText) === control;
    const text = () => document.querySelector(changing).textContent.match(/[a-z]{3}/)?.[0];
    const [before, began] = [text(), performance.now()];
    [...document.querySelectorAll("button")].findLast(named).click();
    do await new Promise(requestAnimationFrame);
    while (text() === before && performance.now() < began + 5000);
    return performance.now() - began;
}"""
CONTROLS = [("Pause", ".run"), ("Run", ".run"), ("Inspect", ".panel"), ("Guide", ".panel")]


def settings_file(folder, name):
    world = alifelab.load(*WORLDS[name], seed=1)
    path = folder / f"{name}.toml"
    path.write_text(settings_text(world.kind, world.settings, 1, name), "utf-8")
    return path


def measure_speed(tab, path):
    tab.page.wait_for_timeout(2000)
    (began, frames, first), (ended, more_frames, last) = tab.page.evaluate(WATCH, SECONDS)
    delays = [tab.page.evaluate(ANSWER, control) for control in CONTROLS * 8]
    tab.pause()
    world = alifelab.load(path).step(first)
    started = time.perf_counter()
    world.step(last - first)
    headless = time.perf_counter() - started
    print(
        f"{path.stem:8} {(more_frames - frames) / (ended - began):.1f} frames/s  "
        f"{(last - first) / (ended - began):,.0f} steps/s, {headless / (ended - began):.0%} of "
        f"headless  controls: median {statistics.median(delays):.0f} ms, worst {max(delays):.0f} ms"
    )


def follow_memory(tab, path, minutes):
    devtools = tab.page.context.new_cdp_session(tab.page)
    for minute in range(1, minutes + 1):
        tab.page.wait_for_timeout(60_000)
        status = Path(f"/proc/{tab.server.process.pid}/status").read_text().split()
        devtools.send("HeapProfiler.collectGarbage")
        heap = devtools.send("Runtime.getHeapUsage")["usedSize"]
        print(
            f"{path.stem:8} minute {minute:2}  step {tab.step:13,}  "
            f"server {int(status[status.index('VmRSS:') + 1]) / 1024:.0f} MB  "
            f"page {heap / 2**20:.1f} MB",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("worlds", nargs="*", metavar="|".join(WORLDS), default=WORLDS)
    parser.add_argument("--memory", type=int, metavar="MINUTES")
    arguments = parser.parse_args()
    print(machine())
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        for world in arguments.worlds:
            path = settings_file(Path(name), world)
            with Server(Path(name), path.name) as server:
                tab = Tab(browser, server).visit("/world").wait_for_step(1).unlimited()
                if arguments.memory:
                    follow_memory(tab, path, arguments.memory)
                else:
                    measure_speed(tab, path)
                tab.page.close()


if __name__ == "__main__":
    main()
