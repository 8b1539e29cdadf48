"""Routes for audit, consent and erasure."""

from fastapi import APIRouter

from tom_graph.interfaces.http.callers import Administrator, Caller
from tom_graph.interfaces.wire import requests, responses

router = APIRouter(prefix="/api", tags=["Governance"])


@router.post("/audit", response_model=responses.AuditTrail)
def audit(asked: requests.Audit, world: Caller) -> object:
    """An item's way into the journal, and out of force."""
    return asked.view(world).audit(asked.id)


@router.post("/unenforced", response_model=list[responses.Unenforced])
def unenforced(asked: requests.Scoped, world: Caller) -> object:
    """The texts in `retention` and `consent` that have no effect."""
    return asked.view(world).unenforced()


@router.post("/verify", response_model=responses.Verification)
def verify(asked: requests.Verify, world: Administrator) -> object:
    """Check the journal's hash chain and every index."""
    return world.verify(asked.head)


@router.post("/withdraw-consent")
def withdraw_consent(asked: requests.Withdraw, world: Administrator) -> list[str]:
    """Stop serving some items, or all that name an entity. It is final. Gives their ids."""
    return asked.view(world).withdraw_consent(asked.items, entity=asked.entity)


@router.post("/forget", response_model=responses.Erasure)
def forget(asked: requests.Forget, world: Administrator) -> object:
    """Erase some items, an entity, or all that has expired. It cannot be undone."""
    return asked.view(world).forget(
        asked.items, entity=asked.entity, expired=asked.expired, dry_run=asked.dry_run
    )
