"""Models by name. A model's module is imported only when it is asked for."""

from dataclasses import fields
from importlib import import_module
from pathlib import Path

from graphscreen.errors import InputError, require_choice
from graphscreen.models.contract import Ranker

DEFAULT_MODEL = "multiview"
_BASELINES = ("bow", "svd", "lda", "pv", "mesh")
_CLASSES = {
    DEFAULT_MODEL: "multiview.Multiview",
    "mmidas": "mmidas.MMiDaS",
    "dae-ff": "dae_ff.DaeFF",
    "tfidf-svm": "baselines.TfidfSvm",
} | dict.fromkeys(_BASELINES, "baselines.Baseline")
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def _class(name: str) -> type:
    module, _, attribute = _CLASSES[name].partition(".")
    return getattr(import_module(f"graphscreen.models.{module}"), attribute)  # type: ignore[no-any-return]


def is_saved(spec: str) -> bool:
    return spec not in _CLASSES and (spec.endswith(".safetensors") or Path(spec).is_file())


def check(spec: str) -> None:
    """Refuse a bad `spec` before any work is done. The default needs no import for that."""
    if spec != DEFAULT_MODEL:
        make(spec)


def make(spec: str, seed: int = 0) -> Ranker:
    """`spec` is a name, as in `bow+lda` or `mmidas:heads=1,imputation=no`, or the path of a saved model."""
    if spec.endswith(".npz") and ":" not in spec[2:]:
        return _class(DEFAULT_MODEL)(seed=seed, prior=spec)  # type: ignore[no-any-return]
    if is_saved(spec):
        return _class("mmidas").load(spec)  # type: ignore[attr-defined, no-any-return]
    name, _, options = spec.partition(":")
    settings: dict[str, object] = {"seed": seed}
    if set(parts := name.replace("-", "+").split("+")) <= set(_BASELINES):
        name, settings["features"] = parts[0], "+".join(parts)
    require_choice("model", name, _CLASSES)
    defaults = {item.name: item.default for item in fields(_class(name)) if item.init}
    for option in filter(None, options.split(",")):
        setting, _, value = (part.strip() for part in option.partition("="))
        require_choice(f"setting of {name}", setting := setting.replace("-", "_"), defaults)
        kind: type = type(defaults[setting])
        try:
            settings[setting] = _BOOLEANS[value.lower()] if kind is bool else kind(value)
        except (KeyError, ValueError):
            raise InputError(f"{setting} needs a value like {defaults[setting]!r}, not {value!r}.") from None
    return _class(name)(**settings)  # type: ignore[no-any-return]


def untrained(model: Ranker) -> Ranker:
    """A model with the same settings that has learnt nothing."""
    return type(model)(**{item.name: getattr(model, item.name) for item in fields(model) if item.init})
