"""Why a claim was taken or refused, in words."""

from tom_graph.minds.weighing import Reason
from tom_graph.values.text import Person, Text


def outcome_of_claim(
    reason: Reason | None, is_taken: bool, who: Person, speaker: Person, held: Text
) -> Text:
    """`held` is the belief that it was weighed against. Without a reason, only the outcome."""
    match reason:
        case Reason.UNOPPOSED:
            return Text("{who} had no reason to doubt it", who=who)
        case Reason.SPEAKERS_OWN:
            return Text("{who} meant it", who=who)
        case Reason.TIE:
            return Text(
                "{who} cannot choose between that and the word that {claim}", who=who, claim=held
            )
        case Reason.DISTRUSTED:
            return Text("{who} did not trust {speaker}", who=who, speaker=speaker)
        case Reason.PAIRWISE:
            return Text("pairwise testimony does not reach this mind")
        case Reason.SAW_BETTER:
            return Text("{who} could see otherwise", who=who)
        case Reason.FIRST_HAND | Reason.SPEAKER_SAW_OTHERWISE:
            return Text("{who} had it at first hand that {claim}", who=who, claim=held)
    if is_taken:
        outcome = Text("{who} gave up the belief that {claim}", who=who, claim=held)
    else:
        outcome = Text("{who} kept the belief that {claim}", who=who, claim=held)
    return (
        outcome
        if reason is None
        else Text("{outcome}, as {reason}", outcome=outcome, reason=_grounds(reason, who, speaker))
    )


def _grounds(reason: Reason, who: Person, speaker: Person) -> Text:
    return {
        Reason.WEAK_BELIEF: Text("there was little behind it"),
        Reason.SAID_LAST: Text("its source now said otherwise"),
        Reason.FOUNDED: Text("the claim had evidence, and the belief had none"),
        Reason.NEWER: Text("the claim was newer"),
        Reason.MORE_TRUSTED: Text("{speaker} is more trusted than its source", speaker=speaker),
        Reason.ECHO: Text("the claim had begun with {who}", who=who),
        Reason.UNSURE: Text("{speaker} was not sure", speaker=speaker),
        Reason.SAID_EARLIER: Text("the claim's source had since said so"),
        Reason.OLD_NEWS: Text("the claim was old news"),
        Reason.OLDER: Text("the claim was older"),
        Reason.ABOUT_ONESELF: Text("that was for {who} to say", who=who),
        Reason.LESS_TRUSTED: Text("{speaker} is less trusted than its source", speaker=speaker),
    }[reason]
