"""Shows sections in a terminal or a pipe. Text is never read as markup, and long cells wrap: nothing is cut off."""

from collections.abc import Sequence
from typing import IO, Any, cast

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from evaluation.presentation.blocks import Figure, Grid, Section

PIPED_WIDTH = 120
# The space between two columns.
GAP = 3


def show(sections: Sequence[Section], stdout: Any) -> None:
    """Writes to `stdout`: a command's `self.stdout`, or any text stream."""
    # Rich asks the stream whether it is a terminal and what it can encode.
    console = Console(file=cast(IO[str], stdout), markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = PIPED_WIDTH
    with console.capture() as captured:
        for section in sections:
            _section(console, section)
    text = "\n".join(line.rstrip() for line in captured.get().splitlines())
    stdout.write(text.encode(console.encoding, "replace").decode(console.encoding) + "\n")


def show_lines(lines: Sequence[str], stream: Any) -> None:
    """Plain lines, unwrapped, which may quote a file."""
    encoding = getattr(stream, "encoding", None) or "utf-8"
    for line in lines:
        stream.write(_text(line).plain.encode(encoding, "replace").decode(encoding) + "\n")


def _text(words: str, style: str = "") -> Text:
    """Control characters in a user's column name would otherwise reach the terminal as commands."""
    return Text("".join(letter if letter.isprintable() else " " for letter in words), style, overflow="fold")


def _section(console: Console, section: Section) -> None:
    console.print(_text(section.title, "bold underline"))
    if section.lead:
        console.print(_text(section.lead))
    console.print()
    for figure in section.figures:
        _figure(console, figure)
    if section.figures:
        console.print()
    for grid in section.grids:
        _grid(console, grid)
        console.print()


def _figure(console: Console, figure: Figure) -> None:
    details = [f"95% interval {figure.interval}" if figure.interval else "", figure.sample]
    beside = "; ".join(filter(None, details))
    line = Text.assemble(_text(f"{figure.name}: "), _text(figure.value, "bold"), _text(beside and f" ({beside})"))
    console.print(line, overflow="fold")
    if figure.reading:
        console.print(Padding(_text(figure.reading, "dim"), (0, 0, 0, 4)))


def _grid(console: Console, grid: Grid) -> None:
    console.print(_text(grid.caption, "bold"))
    columns = list(zip(grid.header, *grid.rows, strict=False))
    longest_words = [max(map(cell_len, " ".join(cells).split()), default=0) for cells in columns]
    room = console.width - GAP * (len(columns) - 1)
    if sum(longest_words) <= room:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for name, width in zip(grid.header, _widths(columns, longest_words, room), strict=False):
            table.add_column(_text(name), overflow="fold", width=width)
        for row in grid.rows:
            table.add_row(*map(_text, row))
        console.print(table)
    else:
        # Side by side, numbers would be split across lines, so each row becomes a short list.
        for row in grid.rows:
            console.print(_text(row[0]))
            for name, cell in zip(grid.header[1:], row[1:], strict=False):
                console.print(Padding(_text(f"{name}: {cell}"), (0, 0, 0, 2)))
    if grid.reading:
        console.print(_text(grid.reading, "dim"))


def _widths(columns: Sequence[Sequence[str]], least: Sequence[int], room: int) -> list[int]:
    """Narrows the column with most to spare until all fit, so that lines break between words only."""
    widths = [min(max(map(cell_len, cells)), room) for cells in columns]
    while sum(widths) > room:
        widths[max(range(len(widths)), key=lambda column: widths[column] - least[column])] -= 1
    return widths
