"""What can happen. Each event has one file, with its checks, audience, effect and wording.

To add one, write its file, list it here, and define its terms in ontology/tom.ttl.
"""

from tom_graph.events.announce import Announce
from tom_graph.events.approach import Approach
from tom_graph.events.asks import Asks
from tom_graph.events.enter import Enter
from tom_graph.events.leave import Leave
from tom_graph.events.look import Look
from tom_graph.events.move import Move
from tom_graph.events.observe import Observe
from tom_graph.events.read import Read
from tom_graph.events.reveal import Reveal
from tom_graph.events.say import Say
from tom_graph.events.set import Set
from tom_graph.events.tell import Tell
from tom_graph.events.unlearn import Unlearn
from tom_graph.events.unsay import Unsay
from tom_graph.events.wait import Wait

AnyEvent = (
    Enter
    | Leave
    | Move
    | Look
    | Set
    | Tell
    | Observe
    | Unlearn
    | Say
    | Read
    | Unsay
    | Asks
    | Approach
    | Wait
    | Reveal
    | Announce
)
