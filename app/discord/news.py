"""The posts that a channel is owed next. They are made from the public view alone."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from ...events import Corrected, TurnStarted, Voided, Waiting
from ...projections import State
from ...scenes import Receipt, Step
from ...scenes.session import History, ViewerHistory
from ..narration.lines import strong
from ..narration.markup import receipt_in
from ..narration.posts import step_in_post
from ..narration.waiting import waited_for, waiting_lines
from .board import board
from .errors import say, words
from .settings import Binding, Post
from .splitting import MOST_CHARACTERS, Footer, as_markdown, size

_RECENT_STEPS = 20
"""How much of a scene's past a newly bound channel is told."""
_STEPS_AT_ONCE = 50
_MENTIONS_IN_A_LINE = 20


class _Told(NamedTuple):
    receipt: Receipt
    texts: list[str]


def with_news(
    binding: Binding, public: ViewerHistory, keeper: Callable[[State, str], int], now: int
) -> Binding:
    """The binding with the next steps in its outbox, and after the latest, a new board.

    `keeper` gives the member who answers for a character. With no news, the same object comes back.
    """
    history = public.history
    first, opening = _resuming(binding, public)
    if first > history.last and not binding.needs_board:
        return binding
    news, told = replace(binding, needs_board=True), list[_Told]()
    if not _goes_on(binding, history):
        news.called, news.deadline = (), None
    for number in range(first, min(history.last + 1, first + _STEPS_AT_ONCE)):
        step, state = public.at(number, number)
        _note_waits(news, step, state)
        story = as_markdown(step_in_post(public, number, start=number, known=number))
        told.append(_Told(Receipt.parse(step.receipt), [*opening, *story]))
        news.told, opening = step.receipt, []
    if told and told[-1].receipt.step < history.last:
        return replace(news, outbox=[*news.outbox, *_posts(told, ())])
    state = public.state()
    pings = _call(news, told[-1].texts, state, keeper) if told else ()
    if news.limit is not None and news.deadline is None and _awaits_reaction(state):
        news.deadline = now + news.limit
    posts = [*_posts(told, pings), *board(state, history.receipt(history.last), news.deadline)]
    old_boards = [*news.old_boards, *news.board]
    return replace(news, outbox=[*news.outbox, *posts], needs_board=False, board=[], old_boards=old_boards)


def _goes_on(binding: Binding, history: History) -> bool:
    """True if the channel has been told some steps, and the log still has them."""
    return binding.told is not None and history.holds(Receipt.parse(binding.told))


def _resuming(binding: Binding, public: ViewerHistory) -> tuple[int, list[str]]:
    """The next step to tell, and what must be said before it if the channel has not had those before."""
    history = public.history
    if _goes_on(binding, history):
        return Receipt.parse(binding.told or "").step + 1, []
    first, state = max(0, history.last + 1 - _RECENT_STEPS), public.state(0)
    notices = [say("joined-late", title=strong(state.title), step=first)] if first else []
    notices += [say("seeded")] if state.started.seeded else []
    rewritten = (
        [] if binding.told is None else [words("rewritten", receipt=receipt_in(binding.told, "markdown"))]
    )
    return first, [*map(str, rewritten), *as_markdown(notices)]


def _awaits_reaction(state: State) -> bool:
    return state.waiting is not None and state.waiting.awaits == "reaction" and not state.closed


def _note_waits(news: Binding, step: Step, state: State) -> None:
    """Forget the mentions and the deadline of each wait that a step has ended, or begun afresh."""
    anew = {event.who for event in step.events if isinstance(event, Waiting | TurnStarted)}
    still = set(waited_for(state)) - anew
    news.called = tuple(who for who in news.called if who in still)
    is_revised = any(isinstance(event, Voided | Corrected) for event in step.events)
    if anew or is_revised or not _awaits_reaction(state):
        news.deadline = None


def _call(
    news: Binding, texts: list[str], state: State, keeper: Callable[[State, str], int]
) -> tuple[int, ...]:
    """Add to a step's texts whom the table has begun to wait for. Returns the members who are mentioned."""
    waited = waited_for(state)
    members = tuple(dict.fromkeys(keeper(state, who) for who in waited if who not in news.called))
    news.called = tuple(waited)
    if members:
        if state.waiting is None:  # The step's own story ends with that.
            texts += as_markdown(waiting_lines(state))
        for at in range(0, len(members), _MENTIONS_IN_A_LINE):
            texts.append(
                str(words("call", who=" ".join(map(mention, members[at : at + _MENTIONS_IN_A_LINE]))))
            )
    return members


def mention(member: int) -> str:
    return f"<@{member}>"


def _posts(steps: list[_Told], pings: tuple[int, ...]) -> Iterator[Post]:
    for text, footer in _messages(steps):
        yield Post(text.strip(), str(footer or ""), tuple(one for one in pings if mention(one) in text))


def _messages(steps: list[_Told]) -> Iterator[tuple[str, Footer | None]]:
    """Steps in as few messages as will hold them. One is parted only if no message could hold it."""
    text, footer = "", None
    for receipt, texts in steps:
        room = MOST_CHARACTERS - size(f"\n{Footer(steps[0].receipt.step, receipt)}") - len(str(receipt.step))
        whole = "\n".join(texts)
        for piece in [whole] if size(whole) <= room else texts:
            if text and size(text) + size(piece) >= room:
                yield text, footer
                text, footer = "", None
            text = f"{text}\n{piece}" if text else piece
        footer = Footer(receipt.step if footer is None else footer.first, receipt)
    if steps:
        yield text, footer
