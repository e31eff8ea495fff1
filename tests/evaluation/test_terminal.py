import io

import pytest

from evaluation.presentation.blocks import Figure, Grid, Section
from evaluation.presentation.terminal import show


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_users_text_is_neither_markup_nor_a_terminal_command():
    text = "[bold]x[/red] :smile: \x1b[2J"
    out = io.StringIO()
    show([Section(text, text, [Figure(text, "1")], [Grid(text, [text], [[text]])])], out)
    assert out.getvalue().count("[bold]x[/red] :smile:") == 6
    assert "\x1b" not in out.getvalue()


@pytest.mark.parametrize("width", [24, 60, 80])
def test_no_number_is_cut_or_split_in_a_narrow_terminal(monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    monkeypatch.setenv("TERM", "xterm")
    numbers = [f"{column},234,567.89" for column in range(1, 6)]
    out = Terminal()
    show([Section("Title", grids=[Grid("Caption", ["A long heading"] * 5, [[f"from {n}" for n in numbers]])])], out)
    assert all(number in out.getvalue() for number in numbers)


def test_a_stream_that_lacks_a_letter_still_gets_the_numbers():
    out = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    show([Section("κ", figures=[Figure("d′", "1.25")])], out)
    out.seek(0)
    assert "1.25" in out.read()
