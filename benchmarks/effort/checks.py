"""One measured figure beside its target."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    name: str
    measured: str
    # Empty for a figure that is only reported.
    target: str = ""
    met: bool = True

    def row(self) -> str:
        outcome = f"{self.target}: {'met' if self.met else 'MISSED'}" if self.target else "reported only"
        return f"| {self.name} | {self.measured} | {outcome} |"
