"""Three days in a channel, with a changed plan, a late joiner and a secret.

The assistant decides whom to tell from its own mind alone, as it would have to in a real chat.
"""

from tom_graph import World

world = World()
world.group("#launch", ["ann", "bob", "cy", "bot"])


def claim(subject: str, predicate: str, value: str, **more: object) -> dict[str, object]:
    return {"subject": subject, "predicate": predicate, "object": value, **more}


def say(at: str, speaker: str, text: str, to: str = "#launch", **parts: object) -> None:
    print(f"{speaker} to {to}: {text}")
    world.add({"event": "say", "speaker": speaker, "text": text, "to": to, "at": at, **parts})


def assist(at: str, members: list[str]) -> None:
    """Tell each member whatever they lack, if it may be said."""
    for member in members:
        for subject, predicate in ("launch", "day"), ("party", "venue"):
            own = world.mind("bot").about(subject, predicate).value
            theirs = world.mind("bot", member).about(subject, predicate).value
            if own not in (None, theirs) and world.briefing("bot", member, subject).beliefs:
                text = f"The {subject}'s {predicate} is {own}."
                say(at, "bot", text, member, claims=[claim(subject, predicate, str(own))])


say("2026-03-02T09:00", "ann", "We launch on Tuesday.", claims=[claim("launch", "day", "Tuesday")])
venue = [claim("party", "venue", "the roof")]
say("2026-03-02T15:00", "bob", "Cy's surprise party is on the roof. Hush!", "bot", claims=venue)
world.directive("must-not-know", "cy", "party")

moved = [claim("launch", "day", "Thursday", news=True)]
say("2026-03-03T10:00", "ann", "Moved to Thursday!", claims=moved, unread="cy")

world.group("#launch", ["ann", "bob", "cy", "dee", "bot"], at="2026-03-04T08:00")
say("2026-03-04T08:05", "dee", "Hello, I start today.")
stale = [claim("launch", "day", "Tuesday")]
say("2026-03-04T09:00", "cy", "Welcome! All set for Tuesday.", claims=stale)
print("\nOut of date:", ", ".join(world.out_of_date("launch")))
print(world.briefing("bot", "#launch"), end="\n\n")

assist("2026-03-04T09:01", ["ann", "bob", "cy", "dee"])
print("\nOut of date:", ", ".join(world.out_of_date("launch")) or "nobody")
print("Secret kept:", all(world.directives()))
