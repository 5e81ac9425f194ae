"""The models under `models`, each fitted to the rows of the declared one."""

import numpy as np

from regreport.data.scan import each, total
from regreport.design.evaluate import numbers
from regreport.errors import Refusal
from regreport.model.alternatives import Alternative, Proposal, evaluate
from regreport.model.study import Study
from regreport.wording import count


async def users_models_of(study: Study) -> list[Alternative]:
    for name, formula in study.plan.challengers.items():
        if study.is_category(formula.response.node) or study.scale_of(formula).base != study.scale.base:
            raise Refusal(
                f"{study.plan.file.place('models', name, 'response')}: "
                f"'{formula.response.text}' cannot be turned back into "
                f"the units of '{study.response.text}', so the two models cannot be compared. "
                "Give it a config of its own."
            )
    await each(_check_weights(study, name) for name in study.plan.other_weights)
    return await each(evaluate(study, _proposal(study, name)) for name in study.plan.challengers)


def _proposal(study: Study, name: str) -> Proposal:
    plan, own = study.plan, study.config.models[name]
    weights, absorb = plan.other_weights.get(name), plan.challengers_absorb.get(name)
    return Proposal(name, "user", plan.challengers[name], weights, errors=own.errors, absorb=absorb)


async def _check_weights(study: Study, name: str) -> None:
    term = study.plan.other_weights[name]
    (rows,) = await total(lambda frame: (int((~np.isfinite(np.log(numbers(term.node, frame)))).sum()),))
    if rows:
        raise Refusal(
            f"{study.plan.file.place('models', name, 'weights')}: '{term.text}' is not a positive number on "
            f"{count(rows, 'row')} of the declared model. Every model needs the same rows: drop those with `where`."
        )
