"""What an editor can do about one sentence."""

from typing import Any

from django import forms
from django.contrib.auth.models import User

from pipeline.actions import claims, mending
from pipeline.actions.mending import Spot
from pipeline.admin.forms import sources_in
from pipeline.errors import BadInput
from pipeline.library.given import GivenSource, read_addresses
from pipeline.models import Run


class RepairForm(forms.Form):
    """Each of the panel's forms sends the part that it needs."""

    remedy = forms.ChoiceField(choices=[(name, name) for name in ("reword", "cut", "cite", "vouch", "unvouch")])
    version = forms.IntegerField(min_value=1, max_value=10**9)
    claim = forms.IntegerField(min_value=0)
    check = forms.IntegerField(min_value=1, max_value=2**63 - 1, required=False)
    markdown = forms.CharField(required=False)
    reason = forms.CharField(required=False, max_length=2000)
    source = forms.IntegerField(min_value=1, max_value=10**9, required=False)
    address = forms.CharField(required=False, max_length=4000)
    upload = forms.FileField(required=False)
    public = forms.BooleanField(required=False)
    keep = forms.BooleanField(required=False)


def repair(run: Run, name: str, data: dict[str, Any], by: User) -> str:
    """Returns what was done, in words."""
    spot = Spot(name, data["version"], data["claim"])
    match data["remedy"]:
        case "reword":
            is_new = mending.reword_sentence(run.pk, spot, data["markdown"], by=by).version != spot.version
            return "Your wording is saved." if is_new else "Nothing was changed."
        case "cut":
            mending.cut_sentence(run.pk, spot, by=by)
            return "Your cut is saved."
        case "cite":
            mending.cite_source(run.pk, spot, data["source"] or _new_source(data), alone=not data["keep"], by=by)
            return "The new citation is saved."
        case "vouch":
            claims.vouch(data["check"] or 0, by=by, reason=data["reason"])
            return "Your vouch is saved."
    claims.withdraw_vouch(data["check"] or 0, by=by)
    return "The vouch is taken back."


def _new_source(data: dict[str, Any]) -> GivenSource:
    if bool(data["address"]) == bool(data["upload"]):
        raise BadInput("Give either an address or a document.")
    if data["address"]:
        return read_addresses([data["address"]])[0]
    return sources_in({"addresses": [], "uploads": [data["upload"]], "public": data["public"]})[0]
