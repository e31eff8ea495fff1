"""The planner's form. `PlanRequest.check` judges the values, as it does for the command."""

from typing import Any

from django import forms

from evaluation.metrics.plan_request import PlanRequest
from panel.core.protocol import Method

METHODS = [("", "Whichever suits"), (Method.LIST.value, "A list"), (Method.PAIRS.value, "Pairs")]
FIRST = ("population", "base_rate", "ratio", "hours")


class PlanForm(forms.Form):
    population = forms.IntegerField(label="People scored", help_text="How many people the tool gave a score.")
    base_rate = forms.FloatField(
        label="Share who are of interest",
        required=False,
        help_text="Your guess, among people picked at random: 2% is 0.02. A list needs it.",
    )
    ratio = forms.FloatField(
        label="Times better than chance", required=False, help_text="What a tool worth buying would do, such as 10."
    )
    hours = forms.FloatField(label="Budget of hours", required=False, help_text="The most for the whole panel.")

    method = forms.TypedChoiceField(choices=METHODS, coerce=Method, empty_value=None, required=False)
    win_rate = forms.FloatField(
        label="Share of pairs that a good tool wins", required=False, help_text="For pairs, such as 0.75."
    )
    power = forms.FloatField(
        required=False, initial=PlanRequest.power, help_text="The chance of proving that such a tool works."
    )
    raters = forms.IntegerField(required=False, initial=PlanRequest.raters, help_text="For each case or pair.")
    minutes = forms.FloatField(required=False, initial=PlanRequest.minutes, help_text="For one judgment.")
    flagged = forms.IntegerField(label="Length of the list", required=False, help_text="If it is already settled.")
    error_rate = forms.FloatField(
        label="Error rate of one rater",
        required=False,
        initial=PlanRequest.error_rate,
        help_text="How often they pick a harmless person. They are taken to overlook others nearly twice as often.",
    )
    width = forms.FloatField(
        label="Widest interval that will do",
        required=False,
        help_text="For a list, 10 means a ratio such as 3 to 30. For pairs, 0.2 means a win rate such as 65% to 85%.",
    )

    def first(self) -> list[forms.BoundField]:
        return [self[name] for name in FIRST]

    def further(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in FIRST]

    def further_is_given(self) -> bool:
        return any(self.data.get(field.name) and field.name in self.changed_data for field in self.further())

    def plan_request(self) -> PlanRequest:
        given: dict[str, Any] = {name: value for name, value in self.cleaned_data.items() if value is not None}
        return PlanRequest(**given)
