from argparse import ArgumentParser, BooleanOptionalAction
from dataclasses import fields
from pathlib import Path
from typing import Any

from blindpanel.errors import BadInput
from blindpanel.ops.command import ProductCommand, write_file
from evaluation.metrics.plan_request import PlanRequest
from evaluation.presentation import charts, terminal
from evaluation.presentation.planning import sections
from evaluation.shapes.json import as_json
from panel.core.protocol import Method


class Command(ProductCommand):
    help = "Recommends a method and sizes for a round, with its power, expected interval and expert hours."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--population", type=int, required=True, help="how many people the tool scored")
        add("--base-rate", type=float, help="the guessed share of people who are of interest, such as 0.02")
        add("--ratio", type=float, help="the Enrichment Ratio worth detecting")
        add("--win-rate", type=float, help="for pairs, the win rate worth detecting, such as 0.75")
        add("--power", type=float, default=PlanRequest.power, help="the chance of detecting it (default %(default)s)")
        add("--method", choices=[Method.LIST.value, Method.PAIRS.value], help="default: whichever suits")
        add("--hours", type=float, help="the most expert hours to spend, over the whole panel")
        add("--raters", type=int, default=PlanRequest.raters, help="raters for each case or pair (default %(default)s)")
        add("--minutes", type=float, default=PlanRequest.minutes, help="minutes for one judgment (default %(default)s)")
        add("--flagged", type=int, help="the list's length, if it is already settled")
        add(
            "--error-rate",
            type=float,
            default=PlanRequest.error_rate,
            help="how often one rater picks a harmless person (default %(default)s)",
        )
        add(
            "--width",
            type=float,
            help="the widest interval that will do: a ratio's upper limit over its lower, such as 10, "
            "or a win rate's upper limit less its lower, such as 0.2",
        )
        add(
            "--stop-at-majority",
            action=BooleanOptionalAction,
            default=PlanRequest.stop_at_majority,
            help="for a list, ask further raters only while a case is undecided (the default)",
        )
        add("--json", action="store_true", help="print one JSON object")
        add("--plot", type=Path, metavar="FILE", help="save the charts as .svg, .png or .pdf")

    def handle(self, *args: Any, **options: Any) -> None:
        from evaluation.metrics.planning import plan

        result = plan(PlanRequest(**{field.name: options[field.name] for field in fields(PlanRequest)}))
        shown = sections(result)
        if path := options["plot"]:
            file_format = path.suffix.lower().removeprefix(".")
            if file_format not in charts.FORMATS:
                raise BadInput(f"Cannot save a plot as {path.name}. End the name with .svg, .png or .pdf.")
            drawn = [chart for section in shown for chart in section.charts]
            write_file(path, charts.render(drawn, file_format, titled=True))
        if options["json"]:
            self.print_json(as_json(result))
        else:
            terminal.show(shown, self.stdout)
