"""The grammar of stories, as a table. The first form that fits a clause decides.

To add a kind of sentence, add its form here and a method named after its act to `Narrator`.
Those about variables are read in formulas.py instead.
What only a benchmark's generator would write goes in a table that its conventions name.
"""

from tom_graph.language.stories.patterns import Form

IS = "(is|are|was|were)"
DOES = "(does|do|did)"
THINKS = "(think|thinks|thought|believe|believes|believed)"
WITHIN = "(in|inside [of]|at|<on>)"
_STATE = f"[<not>] [<news>|still|really] ([located|hidden] {WITHIN} <holder>|<value>) [<news>]"
CLAIM = f"<what> ({IS} {_STATE}|<feels> <value>)"
_CHANGED = "<what> (has|have|had) [been] (<news>|<moved>) to <value>"

_WENT = (
    "(went|goes|go|came|comes|come|walked|walks|walk|ran|runs|run|stepped|steps|step"
    "|moved|moves|headed|heads)"
)
_LEFT = "(left|leaves|leave|exited|exits|exit|departed|departs)"
_MOVED = (
    "(moved|moves|move|put|puts|placed|places|place|hid|hides|hide|transferred|transfers"
    "|dropped|drops|drop|stored|stores|left|leaves|returned|returns)"
)
_CARRIED = "(carried|carries|carry|took|takes|take|brought|brings|bring)"
_TOOK = "(took|takes|take|grabbed|grabs|removed|removes|stole|steals|(picked|picks|pick) [up])"
_LOOKED = "([<peeked>] (looked|looks|look)|<peeked>)"
_TOLD = "(told|tells|tell|informed|informs|texted|texts)"
_SAID = (
    "(said|says|say|claimed|claims|claim|announced|announces|stated|states|shouted|shouts"
    "|whispered|whispers|<lied>)"
)
_TALKED = "(talked|talks|talk|spoke|speaks|speak)"
_SAW = (
    "(saw|sees|see|watched|watches|watch|witnessed|witnesses|heard|hears|noticed|notices"
    f"|{IS} (watching|listening))"
)
_WHO = "<who> [then|also|now|later]"
_ACTOR = f"{_WHO} [<secretly>]"
_INTO = "[back] (to|into|in|inside|<on>)"
_FROM = "(from [inside]|out of|off) <source>"
_PRIVATELY = "[privately|secretly|quietly|in private]"
_ALOUD = "[publicly|out loud|aloud|loudly]"
CONTAINS = "<holder> (contains|contained|contain) <what>"
_CONTENT = (
    f"[<mind> ({THINKS}|said|says|claimed|claims) [that]]"
    f" ({CLAIM}|{_CHANGED}|{CONTAINS}|there {IS} <what> {WITHIN} <holder>)"
)
_NEWS = f"([that] {_CONTENT}|about <topic>)"
_THIS = "(this [action]|it|that|what happened)"
_MEANWHILE = "(while this [action] (was|is) happening|meanwhile|at the time) [,]"
_MISSED = f"{DOES} not (notice|see|hear|realize|realise) [{_THIS}]"
_DISTRACTED = f"({IS}|got|gets|get) distracted"
_SPYING = "(through|from|from behind) (the|a) (window|keyhole|door|curtain)"
_A_CONTAINER = "[a|an] [<clear>|opaque] (container|containers)"

QUALIFIERS = (
    Form(
        "secretly",
        "Sally secretly watched this.",
        f"[{_MEANWHILE}] <who> (secretly {_SAW} [{_THIS}] [{_SPYING}]"
        f"|{IS} secretly (watching|listening) [{_SPYING}]"
        f"|{_SAW} [{_THIS}] (in secret|secretly|{_SPYING})"
        f"|(overheard|overhears|eavesdropped|eavesdrops) [{_THIS}])",
    ),
    Form(
        "distracted",
        "Sally did not notice.",
        f"[{_MEANWHILE}] <who> [{_DISTRACTED} and] {_MISSED}",
    ),
    Form(
        "distracted",
        "Meanwhile, Sally was distracted.",
        f"(({_MEANWHILE}|while) <who> ({_DISTRACTED}|{IS} not (looking|listening))"
        f"|without <who> (noticing|seeing|hearing) [{_THIS}])",
    ),
    Form("witnesses", "Only Anne and Bob saw this.", f"(only <who>|nobody|no one) {_SAW} {_THIS}"),
)
"""Clauses that say who perceived an event. Each act is a field of that event."""

_LEAVES = (
    f"({_LEFT} [[from] <place>]|{_WENT} (out [of <place>]|outside|away))"
    " [for a walk|to play] [again]"
)
_ENTERS = (
    "((entered|enters|enter|re-entered|re-enters|reentered|reenters) [into]"
    f"|{_WENT} [back] (to|into|in|inside)|(returned|returns|return) to"
    "|(arrived|arrives|arrive) (at|in)) <place> [again|too|together]"
)
_MOVEMENTS = (
    Form("leave", "Sally left the room.", f"{_ACTOR} {_LEAVES}"),
    Form("leave", "Everyone left the room.", f"<all> [then] {_LEAVES}"),
    Form("leave", "Sally went for a walk.", f"{_ACTOR} {_WENT} for a walk"),
    Form(
        "go_home",
        "Paul goes home.",
        f"{_ACTOR} (went|goes|go|walked|walks|drove|drives) [back] home",
    ),
    Form("enter", "Sally entered the room.", f"{_ACTOR} {_ENTERS}"),
    Form("enter", "Everyone entered the garden.", f"<all> [then] {_ENTERS}"),
    Form(
        "enter",
        "Sally came back.",
        f"{_ACTOR} (returned|returns|return|entered|enters|enter|{IS} back"
        f"|{_WENT} (back [in|inside]|in|inside)"
        "|(came|comes|come|returned|returns) [back] home) [again]",
    ),
    Form("away", "Sally is away.", f"[while] <who> {IS} (away|out|outside|gone|absent)"),
    Form(
        "stay",
        "Sally stayed in the room.",
        f"{_WHO} [(made|makes|make) no (movements|movement) and]"
        " (stayed|stays|stay|waited|waits|wait|remained|remains|remain) [in <place>]"
        " [for (<number>|a|one) (minute|minutes|while)]",
    ),
    Form(
        "move",
        "Anne moved the marble to the box.",
        f"{_ACTOR} {_MOVED} <what> [{_FROM}] {_INTO} <holder>"
        f" [[,] which {IS} [also] [located] in <place>] [again]",
    ),
    Form(
        "carry",
        "Anne carried the marble to the garden.",
        f"{_ACTOR} ({_CARRIED}|{_MOVED}) <what> [{_FROM}] {_INTO} <holder>"
        " [[,] leaving <source> (in its original location|behind)]",
    ),
    Form(
        "take",
        "Anne took the marble out of the basket.",
        f"{_ACTOR} {_TOOK} <what> [up|out] [{_FROM}]",
    ),
    Form(
        "drop",
        "Anne put down the marble.",
        f"{_ACTOR} ((dropped|drops|drop|(put|puts) down) <what>|(put|puts) <what> down)",
    ),
    Form(
        "give",
        "Anne gave the marble to Bob.",
        f"{_ACTOR} (gave|gives|give|handed|hands|passed|passes)"
        " (<what> [back] to <whom>|<whom> <what>)",
    ),
    Form(
        "look",
        "Sally looked in the basket.",
        f"{_ACTOR} ({_LOOKED} (in|into|inside)|checked|checks|searched|searches) <holder>",
    ),
    Form("eat", "Alice eats the cake.", f"{_ACTOR} (ate|eats|eat|drank|drinks) <what> [up]"),
    Form(
        "sleep",
        "Leo falls asleep.",
        f"{_WHO} ((fell|falls|fall|{IS}) asleep|{_WENT} to sleep|{IS} sleeping|(dozed|dozes) off)",
    ),
    Form("wake", "Leo wakes up.", f"{_WHO} ((woke|wakes|wake) [up]|awoke|awakes) [again]"),
    Form("change", "Anne closed the door.", f"{_ACTOR} <changed> <holder>"),
)

_TELLS_ALL = (
    f"{_WHO} {_ALOUD} [<lied>|<honestly>] (({_SAID}|{_TALKED}) {_ALOUD}|{_TOLD} (out loud|publicly)"
    f"|({_TOLD}|{_SAID} to) (everyone|everybody))"
)
_TELLS_SOME = (
    f"{_WHO} {_PRIVATELY} [<lied>|<honestly>] ({_TOLD} {_PRIVATELY} [to]"
    f"|({_SAID}|{_TALKED}) {_PRIVATELY} (to|with)) <whom> {_PRIVATELY}"
)
_TELLS = f"({_TELLS_ALL}|{_TELLS_SOME})"
_SPEECH = (
    Form("tell", "Anne said that the marble is in the box.", f"{_TELLS_ALL} {_NEWS}"),
    Form("tell", "Anne told Sally that the marble is in the box.", f"{_TELLS_SOME} {_NEWS}"),
    Form(
        "tell",
        'Anne said to Sally, "The marble is in the drawer."',
        f"({_TELLS} [,|:] <quote>|<quote> [,] ({_TELLS}|{_SAID} <who> [to <whom>]))",
    ),
)
QUOTED = (Form("tell", "The marble is in the drawer.", _CONTENT),)
"""What can stand in a `<quote>`."""

_DECLARATIONS = (
    Form(
        "trust",
        "Sally trusts Anne.",
        f"{_WHO} (trusts|trust|trusted) <whom> [at [level] <number>]",
    ),
    Form(
        "distrust",
        "Sally does not trust Anne.",
        f"{_WHO} (distrusts|distrust|distrusted|mistrusts|({DOES} not|no longer) (trust|trusts))"
        " <whom>",
    ),
    Form("place", "The garden is a place.", f"<what> {IS} (a (place|room)|places|rooms)"),
    Form(
        "agent", "Bob is a person.", f"(<who> {IS} (a person|an agent|people|agents)|this is <who>)"
    ),
    Form(
        "container",
        "The jar is a see-through container in the kitchen.",
        f"<what> {IS} ({_A_CONTAINER} [in <place>]|[made of] <clear>|opaque)",
    ),
    Form(
        "group",
        "The team consists of Anne and Bob.",
        "(<value> [now] (consists|consisted) of <whom>|<whom> (form|formed|make up) <value>)",
    ),
    Form("many", "Hobby can have many values.", "<value> (can have|has) (many|several) values"),
    Form("changes", "Birthplace never changes.", "<value> (<never>|often|can) (changes|change)"),
    Form("one", "Owner has one value.", "<value> has [only] one value"),
    Form(
        "exclusive",
        "Guilty and innocent are opposites.",
        "<what> (are (opposites|[mutually] exclusive)|exclude each other)",
    ),
)

_WANTS = f"[<mind> {THINKS} [that]] {_WHO} [is|are] <aims>"
_AIMS = (
    Form(
        "want", "Sally wants the marble.", f"{_WANTS} [to (have|get|find|take|fetch)] <what> [back]"
    ),
    Form("want", "Sally wants Anne to have the marble.", f"{_WANTS} <whom> to have <what>"),
    Form(
        "want_place",
        "Sally aims to be in the garden.",
        f"{_WANTS} to (be (in|at)|(go|get|return) [back] (to|into)|enter) <place>",
    ),
    Form(
        "want_knowledge",
        "Anne wants Sally to know about the marble.",
        f"{_WANTS} [<whom>] to know (about <what>|where <what> {IS})",
    ),
    Form(
        "want_state",
        "Anne thinks Sally wants the marble to be in the box.",
        f"{_WANTS} <what> ([to be] {WITHIN} <holder>|to be <value>)",
    ),
    Form("want_look", "Sally intends to look in the box.", f"{_WANTS} to look (in|into) <holder>"),
)

_FACTS = (
    Form(
        "assign",
        "Anne changed the meeting's day to Friday.",
        f"{_ACTOR} (changed|changes|change|set|sets|postponed|postpones|rescheduled|reschedules)"
        " <what> to <value>",
    ),
    Form(
        "have",
        "Sally has a basket.",
        f"{_WHO} (has|have|had|holds|held|{IS} (holding|carrying)) <what>",
    ),
    Form("present", "There is a basket and a box.", f"there {IS} <what>"),
    Form(
        "observe",
        "Sally noticed that the marble is in the box.",
        f"{_WHO} ([<faintly>] (observed|observes|noticed|notices|saw|sees)|<faintly>) that {CLAIM}",
    ),
    Form(
        "unlearn",
        "Sally forgot about the marble.",
        f"{_WHO} (forgot|forgets|forget) ([all] about <what>|where <what> {IS})",
    ),
    Form("saw", "Sally saw a cat.", f"{_WHO} (saw|sees) (a|an) <value>"),
    Form("lost", "Bob lost his phone.", f"{_WHO} (lost|loses) <value>"),
    Form("state", "The marble is in the basket.", CLAIM),
    Form("state", "There is a box in the room.", f"there {IS} <what> {WITHIN} <holder>"),
    Form("state", "The box contains a key.", CONTAINS),
    Form(
        "think",
        "Sally thinks the marble is in the drawer.",
        f"<who> [also|still] {THINKS} [that] {_CONTENT}",
    ),
)

_FINDS_OUT = (
    "<who> [then] ([<secretly>] (found out|finds out|find out|learnt|learned|learns|learn)"
    f"|{IS} [<secretly>] shown) [, noticed only by <noticing> ,]"
)
_OPEN_QUESTIONS = (
    Form(
        "variable",
        "Ann's role is either wolf or villager.",
        f"<what> {IS} (either [<in>]|<in> either|one of) <options>",
    ),
    Form(
        "variable",
        "Ann and Bob each have a role that is wolf, seer or villager.",
        "<what> [each] (has|have) <value> (that|which) is [either] <options>",
    ),
    Form(
        "law",
        "It is a rule that exactly one of Ann and Bob has the role wolf.",
        f"it {IS} a (rule|law) that <formula>",
    ),
    Form(
        "announce",
        "It was announced that Bob does not know whether Ann's role is wolf.",
        f"it {IS} [then] [publicly] announced that <formula>",
    ),
    Form(
        "reveal",
        "Bob secretly found out whether Ann's role is wolf.",
        f"{_FINDS_OUT} whether <formula>",
    ),
    Form(
        "reveal",
        "Bob was shown Ann's role.",
        f"{_FINDS_OUT} (what <what> {IS}|<what>|<where> <what> {IS})",
    ),
)

SENTENCES = (*_OPEN_QUESTIONS, *_MOVEMENTS, *_SPEECH, *QUALIFIERS, *_DECLARATIONS, *_AIMS, *_FACTS)


EXPLORETOM = (
    Form(
        "secretly",
        "Sally witnessed this action in secret (and only this action).",
        rf"[{_MEANWHILE}] <who> witnessed this action in secret \( and only this action \)",
    ),
    Form(
        "distracted",
        "Sally got distracted and did not realize what happened, without anyone noticing the brief"
        " lack of attention, and going back to paying attention immediately after the action was"
        " finished.",
        f"[{_MEANWHILE}] <who> {_DISTRACTED} and {_MISSED}"
        " , without anyone noticing the brief lack of attention"
        " , and going back to paying attention immediately after the action was finished",
    ),
)
"""Read only under the conventions of that name."""
