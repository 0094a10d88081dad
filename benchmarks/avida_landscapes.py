"""Time alifelab and Avida on landscapes and knockouts: whole process, one core, warm cache."""

import argparse
import shutil
import tempfile
from pathlib import Path

from timing import ALIFELAB, machine, run, use_one_core

OURS = [*ALIFELAB, "avida"]
COLUMNS = "length frac_dead frac_neg frac_neut frac_pos complexity land_fitness"
SCRIPTS = ("landscapes", "knockouts", "pairs")  # Each writes a table of its own name.


def prepare(folder: Path, genomes: int) -> None:
    """Take the commonest genotypes after 5,000 updates of the default experiment."""
    run([*OURS, "--generate-config"], folder)
    (folder / "events.cfg").write_text(
        "u begin Inject default-heads.org\nu 5000 SavePopulation save_historic=0\nu 5000 Exit\n"
    )
    run([*OURS, "-v0", "-s", "1"], folder)
    lines = (folder / "data/detail-5000.spop").read_text().splitlines()
    rows = [line.split() for line in lines if line[:1].isdigit()]
    rows.sort(key=lambda fields: -int(fields[4]))
    assert len(rows) >= genomes, f"only {len(rows)} genotypes are alive"
    loads = [f"LOAD_SEQUENCE {fields[16]}\n" for fields in rows[:genomes]]
    texts = (
        [*loads, f"RECALC\nDETAIL landscapes.dat {COLUMNS}\n"],
        ["LOAD data/detail-5000.spop\nANALYZE_KNOCKOUTS knockouts.dat\n"],
        [*loads[: genomes // 4], "ANALYZE_KNOCKOUTS pairs.dat 2\n"],
    )
    for script, parts in zip(SCRIPTS, texts, strict=True):
        (folder / f"{script}.cfg").write_text("".join(parts))


def analyse(name: str, command: list[str], folder: Path, script: str) -> tuple[float, float]:
    """Return the seconds on the clock, and those of processor time."""
    settings = ["-set", "MAX_CONCURRENCY", "1", "-set", "DATA_DIR", name]
    settings += ["-set", "ANALYZE_FILE", f"{script}.cfg"]
    seconds, _, busy = run([*command, "-a", "-v0", *settings], folder)
    print(f"{script}, {name}: {seconds:.2f} s ({busy:.2f} s of processor time)", flush=True)
    return seconds, busy


def rows_in(file: Path) -> list[str]:
    return [line for line in file.read_text().splitlines() if not line.startswith("#")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("avida", help="path of an Avida 2.14 binary")
    parser.add_argument("--genomes", type=int, default=1000)
    parser.add_argument("--keep", type=Path, help="an empty folder to work in")
    options = parser.parse_args()
    avida = shutil.which(options.avida) or parser.error(f"cannot run {options.avida}")
    use_one_core()
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        prepare(folder, options.genomes)
        for script in SCRIPTS:
            peer = analyse("Avida", [str(Path(avida).resolve())], folder, script)
            analyse("warm-up", OURS, folder, script)
            ours = analyse("alifelab", OURS, folder, script)
            tables = [rows_in(folder / name / f"{script}.dat") for name in ("Avida", "alifelab")]
            assert tables[0] == tables[1], "the two programs' results differ"
            print(f"ratio: {peer[0] / ours[0]:.1f} ({peer[1] / ours[1]:.1f} by processor time)")


if __name__ == "__main__":
    main()
