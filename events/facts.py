"""Every type of event that a step can hold, other than those of a correction, which restates these."""

from . import cards, challenges, characters, imports, rolls, scene, turns

Fact = (
    scene.SceneStarted
    | scene.StepTaken
    | scene.Noted
    | scene.Voided
    | scene.Revealed
    | scene.Closed
    | scene.Reopened
    | scene.KeyUsed
    | scene.Rekeyed
    | characters.Joined
    | characters.Edited
    | characters.Carried
    | characters.Rested
    | characters.Left
    | characters.LuckSpent
    | characters.Changed
    | characters.Harmed
    | characters.WentDown
    | characters.GotUp
    | characters.ConditionStarted
    | characters.ConditionsAged
    | characters.Cleared
    | rolls.Tested
    | rolls.Played
    | rolls.Helped
    | rolls.Damaged
    | rolls.Rolled
    | rolls.Adjusted
    | rolls.Rerolled
    | rolls.Settled
    | challenges.Opened
    | challenges.Abstained
    | challenges.Progressed
    | challenges.Raised
    | challenges.Ended
    | challenges.Ruled
    | challenges.HelpLapsed
    | turns.ReactionDeclared
    | turns.RoundsStarted
    | turns.Seated
    | turns.Reordered
    | turns.TurnStarted
    | turns.ActionSpent
    | turns.ActionBroken
    | turns.Triggered
    | turns.Reacted
    | turns.EffectStarted
    | turns.EffectsAged
    | turns.Won
    | turns.RoundsEnded
    | cards.Shuffled
    | cards.Drew
    | cards.Discarded
    | imports.Posted
    | imports.RolledElsewhere
)
