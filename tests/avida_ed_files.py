"""Workspaces for tests, laid out as Avida-ED saves them."""

import zipfile

from avida_folders import DOES_NOT

from alifelab.worlds.avida.formats.folder import STOCK

PLAIN = "wzcag" + "c" * 36 + "zvfcaxgab"  # Avida-ED shows an energy rate of 47 and a cost of 189.
BARREN = DOES_NOT.replace("x", "c")
REWARD = "REACTION  NOT  not   process:value=1.0:type=pow  requisite:max_count=1"
_SPOP = f"""#filetype genotype_data
#format id src parents num_units length merit gest_time hw_type inst_set sequence cells gest_offset
1 div:ext (none) 1 50 0 0 0 heads_default {PLAIN} 9 66
7 div:int 1 3 50 94 187 0 heads_default {DOES_NOT} 0,1,9 0,100,5
8 div:int 7 1 50 0 0 0 heads_default {BARREN} 2 12
1 div:ext (none) 0 50 47 189 0 heads_default {PLAIN.replace("cc", "bb", 1)}"""


def genome(letters):
    return f"0,heads_default,{letters}"


def dish(name, more=(), width=10, height=6):
    """As in Avida-ED's own dishes, the settings lack the lines that it adds to run them."""
    return {
        "entryname.txt": name,
        "avida.cfg": f"WORLD_X {width}\nWORLD_Y {height}\nWORLD_GEOMETRY 1 \nCOPY_MUT_PROB 0.02\n"
        "DIVIDE_INS_PROB 0.0\nDIVIDE_DEL_PROB 0.0\nOFFSPRING_SIZE_RANGE 1.0\nBIRTH_METHOD 0\n"
        "RANDOM_SEED -1\n#include instset.cfg",
        "environment.cfg": REWARD,
        "events.cfg": "",
        "instset.cfg": (STOCK / "instset-heads.cfg").read_text(),
        **dict(more),
    }


def items(version=4):
    txt = ".txt" * (version == 4)
    race = {
        f"ancestors{txt}": f"@ancestor\n{genome(PLAIN)}\n#2 née <b>\n{genome(DOES_NOT)}\n",
        f"ancestors_manual{txt}": f"corner\n{genome(BARREN)}\n9,5\n",
        "pauseRunAt.txt": "12",
    }
    grown = {
        "events.cfg": "u begin LoadPopulation detail.spop\n"
        "u begin LoadStructuredSystematicsGroup  role=clade:filename=clade.ssg",
        "detail.spop": _SPOP,
        "clade.ssg": "#filetype group_data\n#format name cells\n@ancestor 9\nmy best 0,1,2 ",
        f"ancestors{txt}": f"@ancestor\n{genome(PLAIN)}\nmy best\n{genome(DOES_NOT)}",
        f"ancestors_manual{txt}": "",
        f"update{txt}": "2",
        f"tr0{txt}": "0:0.25,1:undefined,2:0.5",
        f"tr3{txt}": "0:2,1:3,2:4",
    }
    if version == 4:
        grown["timeRecorder.csv"] = (
            "# Name = w0/timeRecorder.csv\n# ancestor 00 is my best\nUpdate,FitP,NumP,Num_00,\n"
            "0,0.25,2,1,\n1,null,3,2,\n2,0.5,4,3,"
        )
    return {
        "c0": dish("@default", {"pauseRunAt.txt": "-1"}),
        "c1": dish("race", race),
        "w0": dish("grown", grown),
        "g0": {"entryname.txt": "@ancestor", "genome.seq": genome(PLAIN)},
        "g1": {"entryname.txt": "not/er\n", "genome.seq": genome(DOES_NOT) + "\n"},
    }


def zipped(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def files_of(root, folders):
    """With the litter that a Mac adds."""
    files = {f"{root}/{key}/{name}": text for key in folders for name, text in folders[key].items()}
    litter = {f"__MACOSX/{name.replace('/avida', '/._avida')}": b"\0\5\26\7" for name in files}
    return (
        litter | files | {f"{root}/.DS_Store": b"\0\0\0\1Bud1", f"{root}/c0/_notes/a.xml": "<a/>"}
    )


def workspace(home, version=4, **changed):
    root = "class.avidaWs" if version == 4 else "class.avidaedworkspace"
    return zipped(home / f"{root}.zip", files_of(root, items(version) | changed))
