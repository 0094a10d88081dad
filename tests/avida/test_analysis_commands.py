"""What analyze mode's commands do beyond their files' agreement with Avida's."""

import io
import itertools
from html.parser import HTMLParser

import numpy as np
import pytest
from avida.recorded import harness
from avida.recorded.cases import ANCESTOR, NAMES, WORKER, instruction_set
from avida.recorded.corners import analyze
from avida.recorded.corners.analyze import SHORT, script
from hypothesis import given
from hypothesis import strategies as st

import alifelab
from alifelab import AlifelabError, avida
from alifelab.worlds.avida.analysis.alignment import aligned
from alifelab.worlds.avida.analysis.crossing_commands import spans


def run(text, settings="", files=None, seed=1):
    return harness.run(script(text, settings, files), seed)


def numbers(text):
    return np.loadtxt(io.StringIO(text), ndmin=2)


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        ("TEST", "analyses nothing"),
        ("SetReactionValue NOPE 1", "no reaction NOPE"),
        ("SetReactionValu NOT 1", "did you mean SetReactionValue"),
        ("ENVIRONMENT REACTION X nott", "nott"),
        ("CONFIG_SET COPY_MUT_PROB 2", "COPY_MUT_PROB 2 is not supported"),
        ("CONFIG_GET WORLD_Q a", "no setting WORLD_Q"),
        ("INCLUDE analyze.cfg", "include itself"),
        ("INCLUDE lost.cfg", "lost.cfg"),
        ("LOAD_RESOURCES default-heads.org", "default-heads.org, line .*the update"),
        ("DETAIL a.dat fitness:binary", ":binary is not supported"),
        ("DETAIL a.dat inst.26", "the set has 26"),
        ("DETAIL a.dat env_input.-1", "counts from 0"),
        ("DETAIL_TIMELINE a.dat 1 2000000000 id", "10,000,000 rows"),
        ("DETAIL_INDEX a.dat 3 2 id", "no batches from 3 to 2"),
        ("DETAIL_AVERAGE a.dat", "Avida crashes"),
        ("SAMPLE_OFFSPRING 99999999", "0 to 1,000,000"),
        ("FIND_ORGANISM 3", "takes `random`"),
        ("FIND_ORGANISM random", "has there been a RECALC"),
        ("ANALYZE_MATE_SELECTION 10 a.dat 0.5", "under 0.5"),
        ("RECOMBINE_SAMPLE 0 1 2 5", "empty batch"),
        ("RECOMBINE 0 0 1 999999", "at most 1,000,000"),
        ("PRINT_GAMMA 100", "a tree that branches"),
        ("ANALYZE_INST_POP a.dat other", "not other"),
    ],
)
def test_a_fault_names_its_line(lines, complaint):
    with pytest.raises(AlifelabError, match=f"^analyze.cfg, line [12]: .*{complaint}"):
        run(f"LOAD_SEQUENCE {SHORT}\n{lines}")


def test_users_text_stays_text_in_every_page():
    text, columns = '<u>"x"&amp;', "name tag link html"
    files = run(
        f"""LOAD_SEQUENCE {SHORT} {text}
        LOAD_SEQUENCE {SHORT} {text}2
        NAME_BATCH {text}
        TAG_BATCH {text}
        RECALC
        DETAIL a.html {columns}
        DETAIL_TIMELINE b.html 1 2 {columns}
        DETAIL_BATCHES tag c.html
        DETAIL_INDEX d.html 0 0 {columns}
        HISTOGRAM e.html {columns}
        ANALYZE_INSTRUCTIONS f.html
        MAP_TASKS g html link_maps link_insts {columns}""",
        'COLOR_SAME "><u>',
    )
    assert len(files) == 8
    for page in files.values():
        parser, tags, words = HTMLParser(), [], []
        parser.handle_starttag = lambda tag, attributes, tags=tags: tags.append(tag)
        parser.handle_data = words.append
        parser.feed(page)
        assert "u" not in tags and text in "".join(words)


def test_crossings_fail_as_often_as_in_avida():
    name = "crossings that fail"
    recorded = harness.recorded(harness.results_of(analyze.__file__))
    theirs = numbers(recorded["exact"][name]["mates.dat"])[:, :2]
    ours = numbers(harness.run(analyze.EXACT[name], 1)["mates.dat"])[:, :2]
    assert (abs(ours - theirs) < 4 * np.sqrt(2 * theirs / analyze.CROSSINGS)).all()


@pytest.mark.parametrize("least", [0, 0.3])
def test_a_crossing_lies_between_two_even_draws(least):
    rng = np.random.default_rng(1)
    plain = np.sort(rng.random((100_000, 2)))
    plain = plain[abs(plain[:, 1] - plain[:, 0] - 0.5) <= 0.5 - least]
    drawn, shares = list(itertools.islice(spans(rng, least), 40_000)), [0.1, 0.5, 0.9]
    assert np.quantile(drawn, shares, 0) == pytest.approx(np.quantile(plain, shares, 0), abs=0.01)


def test_typed_commands_share_the_scripts_variables_and_survive_mistakes(
    monkeypatch, capsys, caplog
):
    typed = (
        "ECHO $a\nRECALK\nSET\n\nFOREACH b 1 2\nSET a $a$b\nEND\nRECALC\nSTATUS\nquit\nECHO no\n"
    )
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    files = run(f"SET a x\nLOAD_SEQUENCE {SHORT}\nFIND_LINEAGE\nINTERACTIVE\nDETAIL $a.dat viable")
    assert numbers(files["x12.dat"]) == 1
    assert capsys.readouterr().out.replace(">> ", "") == (
        "::: x\nStatus Report:\n  Batch 0 -- 1 genotypes.  <current>  <lineage>\n"
    )
    assert "did you mean RECALC" in caplog.text and "SET takes" in caplog.text


def test_watched_columns_describe_the_trial_that_gave_the_results():
    text = f"LOAD_SEQUENCE {WORKER}\n" * 40 + "RECALC\nDETAIL a.dat task.0 task_quality.0"
    chancy = instruction_set(f"{name}:prob_fail=0.2" if name == "nand" else name for name in NAMES)
    found = numbers(run(text, files={"instset-heads.cfg": chancy})["a.dat"])
    assert (found[:, 0] == found[:, 1]).all() and len(set(found[:, 0])) > 1


@given(st.lists(st.text("abc", min_size=1, max_size=12), max_size=6))
def test_an_alignment_only_adds_gaps(sequences):
    rows = aligned(sequences)
    assert [row.replace("_", "") for row in rows] == sequences
    assert len(set(map(len, rows))) <= 1


def test_the_tables_of_families_agree_with_the_scripts_files(tmp_path):
    world = alifelab.load("avida/default", seed=3, WORLD_X=12, WORLD_Y=12).step(400)
    table = avida.genotypes(world)
    founder = int(avida.lineage(world)["id"][2])
    saved = table.select(
        "id", table["parent_id"].fill_null(-1), "num_cpus", "update_born", "sequence"
    )
    rows = "".join(f"{' '.join(map(str, row))}\n" for row in saved.rows())
    files = run(
        f"""LOAD all.spop
        PRINT_TREE_STATS
        PRINT_GAMMA {world.update}
        DUPLICATE 0 1
        DUPLICATE 0 2
        DUPLICATE 0 3
        FIND_CLADE {founder}
        DETAIL clade.dat id
        SET_BATCH 1
        FIND_LAST_COMMON_ANCESTOR
        DETAIL ancestor.dat id
        SET_BATCH 2
        FIND_LINEAGE
        ALIGN
        DETAIL line.dat alignment
        SET_BATCH 3
        FILTER num_cpus > 0
        RECALC
        PRINT_PHENOTYPES""",
        files={"all.spop": f"#filetype genotype_data\n#format {' '.join(saved.columns)}\n{rows}"},
    )
    shape = avida.tree_shape(world)["common_ancestor", "stemminess", "gamma"].row(0)
    written = [numbers(files[f"{name}.dat"]).item() for name in ("ancestor", "tree_stats", "gamma")]
    assert shape == pytest.approx(written, rel=1e-5) and all(shape)
    assert avida.clade(world, founder)["id"].to_list() == sorted(numbers(files["clade.dat"])[:, 0])
    line = avida.alignment(avida.lineage(world)["sequence"])["alignment"]
    assert [[text] for text in line] == harness.rows_of(files["line.dat"])
    groups = avida.phenotypes(world)["organisms", "genotypes", "length", "gest_time"].to_numpy()
    assert groups == pytest.approx(numbers(files["phenotype.dat"])[:, :4], rel=1e-5)


def test_offspring_mutate_at_the_worlds_rates():
    born = avida.offspring(ANCESTOR, count=20_000, seed=2)
    unchanged = (1 - 0.0075 * 25 / 26) ** 100 * 0.95**2
    assert born.row(0)[0] == ANCESTOR and born["count"].sum() > 19_000
    assert born["count"][0] / 20_000 == pytest.approx(unchanged, abs=0.015)
    assert born.equals(avida.offspring(ANCESTOR, count=20_000, seed=2))
    assert avida.offspring("ccccccccccc").is_empty()


def test_recombinants_take_each_site_from_a_parent():
    one, other = ANCESTOR[:40], WORKER[:40]
    made = avida.recombinants(one, other, count=50)
    assert made["count"].sum() == 100 and len(made) > 50
    for sequence in made["sequence"]:
        assert all(site in pair for site, *pair in zip(sequence, one, other, strict=True))


def test_an_action_that_reads_the_population_can_be_in_a_script():
    environment = "REACTION O optimize:function=1,maxFx=9,minFx=3 process:value=1\n"
    text = "SetOptimizeMinMax\nPrintDynamicMaxMinData"
    files = run(text, files={"environment.cfg": environment})
    assert numbers(files["maxmin.dat"]).tolist() == [[-1, 0, 0]]  # Those of an empty world.


@pytest.mark.parametrize(
    "analyse",
    [
        lambda seed: avida.offspring(SHORT, count=1, seed=seed),
        lambda seed: avida.recombinants(SHORT, SHORT, count=1, seed=seed),
        lambda seed: avida.plasticity(SHORT, trials=2, seed=seed),
        lambda seed: avida.epistasis(SHORT, pairs=1, seed=seed),
    ],
)
def test_an_analysis_takes_the_seeds_that_a_world_does(analyse):
    assert len(analyse(2**63 - 1))
    with pytest.raises(AlifelabError, match="the seed must be a whole number"):
        analyse(-1)
