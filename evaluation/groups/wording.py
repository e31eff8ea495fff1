"""The tables by group in words. They report a difference, and never call a tool fair or lawful."""

from collections.abc import Mapping

from deidentify.roster.groupings import SMALLEST_CELL, SMALLEST_GROUP
from evaluation.groups.compute import FEWEST_JUDGED
from evaluation.groups.result import Comparison, Difference, GroupTables, ToolGroups
from evaluation.presentation.blocks import Grid, Section
from evaluation.presentation.numbers import in_cell, mid_sentence, p_value, people, percent, rough, whole

QUESTION = "Does it fall harder on some groups?"
CAUTION = (
    "A difference does not say why it is there: it can come from the tool, or from the work that a group does. "
    "Where there are too few to tell, there may still be one. None of this is a judgment of fairness or of the law."
)
HOW_TO_READ = (
    "Each group is compared with everyone else. In brackets is the 95% interval: the range that the data leave "
    "plausible. The finding comes from Fisher's exact test, with p multiplied by the number of groups, because among "
    "many groups one will stand out by luck. A difference is reported at a p of 0.05 or less. The intervals make no "
    "such allowance."
)
WHAT_IS_HIDDEN = (
    f"Groups of under {SMALLEST_GROUP} people are not named. "
    f"Numbers are hidden where a count is under {SMALLEST_CELL}, "
    "and where subtracting them from a total or from another table, of any tool or round, would tell of a few people. "
    "So a later round hides more if only a few people have joined, left or moved. "
    "A clear difference is then still reported, without numbers."
)
_FINDINGS = {Difference.MORE: "More often", Difference.LESS: "Less often", Difference.TOO_FEW: "Too few to tell"}
_IN_HEADLINE = 3


def headline(tables: GroupTables) -> str:
    if not tables.tools:
        return "This round has no tables by group yet."
    return " ".join(_finding(tool, found) for tool, found in tables.tools.items())


def sections(tables: GroupTables) -> list[Section]:
    found = []
    for tool, each in tables.tools.items():
        for grouping in each.groups:
            title = f"By {_spaced(grouping)}" if len(tables.tools) == 1 else f"{tool}: by {_spaced(grouping)}"
            found.append(_section(title, tool, each, grouping))
    if found:
        found += [Section("How to read the tables", HOW_TO_READ), Section("What is hidden", WHAT_IS_HIDDEN)]
    return found


def answer(tables: GroupTables) -> Section:
    return Section(QUESTION, f"{headline(tables)} {CAUTION}")


def caveats(tables: GroupTables) -> list[str]:
    """One sentence for the first screen of the results, if any group is picked more or less often."""
    tools = [tool for tool, found in tables.tools.items() if _differences(tool, found)]
    verb = "picks" if len(tools) == 1 else "pick"
    return [f"{' and '.join(tools)} {verb} some groups of staff more often than others."] if tools else []


def _finding(tool: str, found: ToolGroups) -> str:
    texts = _differences(tool, found)
    if len(texts) > _IN_HEADLINE:
        texts[_IN_HEADLINE:] = ["The tables have more."]
    if not texts:
        return f"There are too few to tell whether {mid_sentence(tool)} picks any group more often than everyone else."
    return " ".join(texts)


def _differences(tool: str, found: ToolGroups) -> list[str]:
    """Those picked more often come first, and among them those with numbers."""
    differences: list[tuple[bool, bool, int, str]] = []
    for grouping, groups in found.groups.items():
        for name, group in groups.items():
            where, shown = "on its list", group.on_list
            if shown.difference not in (Difference.MORE, Difference.LESS):
                where, shown = "in its top 5%", group.top
            if shown.difference in (Difference.MORE, Difference.LESS):
                text = f"{tool} puts “{name}” ({_spaced(grouping)}) {where} {shown.difference} often than everyone else"
                if shown.rest_rate:
                    text += f": {_count(shown)}, against {percent(shown.rest_rate.value)}"
                differences.append((shown.difference == Difference.LESS, shown.p is None, len(differences), f"{text}."))
    return [text for *_, text in sorted(differences)]


def _section(title: str, tool: str, found: ToolGroups, grouping: str) -> Section:
    groups = found.groups[grouping]
    if not groups:
        return Section(title, f"No group has {SMALLEST_GROUP} people in this round, so there are too few to tell.")
    on_list = {name: group.on_list for name, group in groups.items()}
    top = {name: group.top for name, group in groups.items()}
    precision = {name: group.precision for name, group in groups.items() if group.precision}
    tables = [(f"On the list of {people(found.listed)}", "Picked by the tool", on_list)]
    notes = []
    if found.top == found.listed and top == on_list:
        notes.append("The top 5% are as many people as the list, with the same figures.")
    else:
        tables.append((f"In the top 5%, which is {people(found.top)}", "In the top 5%", top))
    if precision:
        tables.append(("How often the panel agreed with the tool (the rest are false alarms)", "Agreed", precision))
    else:
        notes.append(
            f"There are too few to tell whether false alarms differ by group: that takes verdicts on {FEWEST_JUDGED} "
            "people from a group on the list, and on as many others."
        )
    grids = []
    for caption, counted, comparisons in tables:
        grid = _grid(caption, counted, comparisons)
        if grid.rows:
            grids.append(grid)
        else:
            notes.insert(0, f"{caption}: no group's numbers can be shown, and there are too few to tell.")
    return Section(title, " ".join(notes), grids=grids)


def _grid(caption: str, counted: str, comparisons: Mapping[str, Comparison]) -> Grid:
    rows, hidden = [], []
    for name, each in comparisons.items():
        if each.rate and each.rest_rate and each.ratio:
            numbers = [in_cell(each.rate, percent), percent(each.rest_rate.value), in_cell(each.ratio, rough)]
            rows.append([name, _FINDINGS[each.difference], _count(each), *numbers, p_value(each.p)])
        elif each.difference == Difference.HIDDEN:
            hidden.append(name)
        else:
            rows.append([name, _FINDINGS[each.difference], "Hidden", "", "", "", ""])
    header = ["Group", "Finding", counted, "Share", "Everyone else", "Times as often", "p"]
    return Grid(caption, header, rows, f"Hidden, and too few to tell: {'; '.join(hidden)}." if hidden else "")


def _count(shown: Comparison) -> str:
    return f"{whole(shown.flagged)} of {whole(shown.people)}"


def _spaced(grouping: str) -> str:
    return grouping.replace("_", " ")
