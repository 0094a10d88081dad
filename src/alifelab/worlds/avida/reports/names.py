"""The names of the reports' actions and files."""

from collections.abc import Iterable
from typing import NamedTuple

from alifelab.core.errors import AlifelabError
from alifelab.core.output import check_inside
from alifelab.core.run import OWN_FILES
from alifelab.worlds.avida.events import Print, ReportName
from alifelab.worlds.avida.setup import Setup


class Names(NamedTuple):
    action: str
    file: str  # Unless the event names another. {} stands for the update, or a genotype's name.

    @property
    def grows(self) -> bool:
        return "{}" not in self.file


NAMES: dict[ReportName, Names] = {
    "average": Names("PrintAverageData", "average.dat"),
    "variance": Names("PrintVarianceData", "variance.dat"),
    "error": Names("PrintErrorData", "error.dat"),
    "count": Names("PrintCountData", "count.dat"),
    "totals": Names("PrintTotalsData", "totals.dat"),
    "time": Names("PrintTimeData", "time.dat"),
    "resource": Names("PrintResourceData", "resource.dat"),
    "spatial_resources": Names("PrintSpatialResources", "resources.dat"),
    "dominant": Names("PrintDominantData", "dominant.dat"),
    "dominant_genotype": Names("PrintDominantGenotype", "archive/{}.org"),
    "stats": Names("PrintStatsData", "stats.dat"),
    "tasks": Names("PrintTasksData", "tasks.dat"),
    "tasks_exe": Names("PrintTasksExeData", "tasks_exe.dat"),
    "tasks_quality": Names("PrintTasksQualData", "tasks_quality.dat"),
    "new_tasks": Names("PrintNewTasksData", "newtasks.dat"),
    "reaction": Names("PrintReactionData", "reactions.dat"),
    "instruction": Names("PrintInstructionData", "instruction.dat"),
    "phenotype": Names("PrintPhenotypeData", "phenotype_count.dat"),
    "task_grid": Names("DumpTaskGrid", "grid_task.{}.dat"),
    "fitness_grid": Names("DumpFitnessGrid", "grid_fitness-{}.dat"),
    "genome_grid": Names("DumpGenotypeGrid", "grid_genome.{}.dat"),
    "genotype_id_grid": Names("DumpGenotypeIDGrid", "grid_genotype_id-{}.dat"),
    "class_id_grid": Names("DumpClassificationIDGrid", "grid_class_id-{}.dat"),
    "max_resource_grid": Names("DumpMaxResGrid", "grid_dumps/max_res_grid.{}.dat"),
    "parasites": Names("PrintParasiteData", "parasite.dat"),
    "threads": Names("PrintThreadsData", "threads.dat"),
    "parasite_depths": Names("PrintParasiteDepthHistogram", "depth_parasite_histogram.dat"),
    "host_tasks": Names("PrintHostTasksData", "host_tasks.dat"),
    "parasite_tasks": Names("PrintParasiteTasksData", "parasite_tasks.dat"),
    "host_phenotype": Names("PrintHostPhenotypeData", "host_phenotype_count.dat"),
    "parasite_phenotype": Names("PrintParasitePhenotypeData", "parasite_phenotype_count.dat"),
    "host_task_grid": Names("DumpHostTaskGrid", "grid_task_hosts.{}.dat"),
    "parasite_task_grid": Names("DumpParasiteTaskGrid", "grid_task_parasite.{}.dat"),
    "host_count_grid": Names("DumpHostTaskGridComma", "grid_task_hosts_comma.{}.dat"),
    "parasite_count_grid": Names("DumpParasiteTaskGridComma", "grid_task_parasites_comma.{}.dat"),
    "virulence_grid": Names("DumpParasiteVirulenceGrid", "grid_virulence.{}.dat"),
    "parasite_genome_grid": Names("DumpParasiteGenotypeGrid", "grid_genome_parasite.{}.dat"),
    "host_list": Names("DumpHostGenotypeList", "host_genome_list.{}.dat"),
    "parasite_list": Names("DumpParasiteGenotypeList", "parasite_genome_list.{}.dat"),
    "deme_average": Names("PrintDemeAverageData", "deme_average.dat"),
    "deme_replication": Names("PrintDemeReplicationData", "deme_repl.dat"),
    "germline": Names("PrintGermlineData", "germline.dat"),
    "deme_founders": Names("PrintDemeFoundersData", "deme_founders.dat"),
    "deme_all": Names("PrintDemeAllStats", "deme_merit.dat"),  # And others.
    "deme_fitness": Names("PrintDemeFitnessData", "deme_fitness.dat"),
    "deme_tasks": Names("PrintDemeTasksData", "deme_task.dat"),
    "deme_sizes": Names("PrintNumOrgsInDeme", "deme_org_count.dat"),
    "deme_generations": Names("PrintPerDemeGenPerFounderData", "deme_gen_between_founders.dat"),
    "deme_org_tasks": Names("PrintDemeOrgTasksData", "deme_org_tasks.dat"),
    "deme_org_tasks_exe": Names("PrintDemeOrgTasksExeData", "deme_org_tasks_exe.dat"),
    "deme_org_reactions": Names("PrintDemeOrgReactionData", "deme_org_reactions.dat"),
    "per_deme_tasks": Names("PrintPerDemeTasksData", "per_deme_tasks.dat"),
    "per_deme_tasks_exe": Names("PrintPerDemeTasksExeData", "per_deme_tasks_exe.dat"),
    "per_deme_reactions": Names("PrintPerDemeReactionData", "per_deme_reactions.dat"),
    "deme_tasks_exe": Names("PrintDemeTasksExeData", "deme_tasks_exe.dat"),
    "deme_reactions": Names("PrintDemeReactionData", "deme_reactions.dat"),
    "deme_average_tasks_exe": Names("PrintAvgDemeTasksExeData", "avg_deme_tasks_exe.dat"),
    "migration_counts": Names("DumpOffspringMigrationCounts", "counts_offspring_migration.{}.dat"),
}
FIXED_NAMES = ("deme_all", "deme_fitness", "deme_tasks", "deme_sizes")  # They take no file name.


def file_name(action: Print, mark: int | str = "N") -> str:
    if action.file is None:
        return NAMES[action.report].file.format(mark)
    return f"{action.file}-{mark}.dat" if action.report == "class_id_grid" else action.file


def map_name(resource: str) -> str:
    return f"resource_{resource}.m"


def overwriting(name: str) -> AlifelabError:
    return AlifelabError(f"one action adds rows to {name}, and another would overwrite it")


def check_files(actions: Iterable[Print], setup: Setup) -> None:
    """Refuse a file that is outside the data folder, or would take the place of other results."""
    grows: dict[str, bool] = {}
    for action in actions:
        names = [file_name(action)]
        if action.report == "resource" and action.maps:
            names += [map_name(each.name) for each in setup.resources if each.is_spatial]
        for name in map(check_inside, names):
            if name in OWN_FILES:
                raise AlifelabError(f"the name {name} is taken by a file that every run writes")
            if grows.setdefault(name, NAMES[action.report].grows) != NAMES[action.report].grows:
                raise overwriting(name)
