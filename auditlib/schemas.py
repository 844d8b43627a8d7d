"""JSON Schemas, generated from the models that the code itself uses. `make docs` saves them."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from auditlib.results.saved import SavedResults
from auditlib.settings.audit_file import AuditFile
from auditlib.settings.framework import FrameworkFile


class StandardRow(BaseModel):
    """One row of a data file that `auditlib init` turns into an audit with no editing."""

    model_config = ConfigDict(
        use_attribute_docstrings=True,
        json_schema_extra={"anyOf": [{"required": ["model_score"]}, {"required": ["model_pred"]}]},
    )

    candidate_id: str | int
    """Unique, and not a name or another personal identifier."""
    sex: str | None
    """Blank if unknown."""
    race_ethnicity: str | None
    model_score: Annotated[float, Field(ge=0, le=1)] | None = None
    """Higher is better."""
    model_pred: Literal[0, 1] | None = None
    """1 is the favourable decision."""


MODELS: dict[str, type[BaseModel]] = {
    "audit": AuditFile,
    "framework": FrameworkFile,
    "row": StandardRow,
    "results-1": SavedResults,
}


def schema(name: str) -> dict[str, Any]:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | MODELS[name].model_json_schema()
