"""Why an action said no. Each message is written for the user, and never holds a personal ID."""

from collections.abc import Sequence


class Problem(Exception):
    """Something the user can understand and mend. Pages, the API and commands show its message."""

    status = 400
    title = "That did not work"


class BadInput(Problem):
    """A file or value cannot be used. The message names the cause, the row and the mend."""


class Question(BadInput):
    """The input can be read in several ways. `option` is the keyword argument that settles it."""

    def __init__(self, message: str, *, option: str, choices: Sequence[str]) -> None:
        super().__init__(message)
        self.option = option
        self.choices = list(choices)


class WrongState(Problem):
    """The study or round is not at a step that allows this."""

    status = 409
    title = "Not at this step"


class Forbidden(Problem):
    """The user is a member of the study, but none of their roles allows this."""

    status = 403
    title = "Not for your role"


class NotFound(Problem):
    """There is no such thing, or the user is an outsider who may not learn that there is."""

    status = 404
    title = "Not found"
