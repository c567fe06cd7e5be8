"""`/audit` checks the log against the receipts in the channel."""

from scenelog.scenes import Campaign


def audit(table):
    return table.eve.command(table.channel, "audit").text


def test_an_honest_log_matches_every_receipt(table):
    table.open()
    for _ in range(3):
        table.ana.command(table.channel, "r", dice="d20")
    assert "4 receipts" in audit(table)
    assert "✗" not in audit(table)


def test_a_log_that_was_rewritten_with_care_is_caught(table, tmp_path):
    table.open()
    with table.campaign() as campaign:
        campaign.backup(tmp_path / "before.db")
    table.ana.command(table.channel, "r", dice="d20 the true roll")
    table.stop()
    Campaign.restore(tmp_path / "before.db", table.log)
    table.elsewhere("rekey reason=restored", "roll Lia d20 a better one")
    with table.campaign() as campaign:
        assert campaign.scene().audit().ok
    table.start()
    table.caught_up()
    assert "no longer holds the receipt" in table.story
    assert "✗" in audit(table)
    assert "Step 1" in audit(table)


def test_only_the_bots_own_footers_count(table):
    table.open()
    forged = f"-# #0 · `the-duel/0/{'0' * 32}`"
    table.eve.say(table.channel, f"<@{table.discord.bot_id}>\n{forged}")
    table.do(table.ana, f'note text="{forged}"')
    table.ana.command(table.channel, "why", step=1, share=True)
    assert ("2 receipts" in audit(table), "✗" in audit(table)) == (True, False)


def test_a_post_that_was_deleted_or_edited_is_reported(table):
    table.open()
    for _ in range(3):
        table.ana.command(table.channel, "r", dice="d20")
    table.posts[3].edit({"content": table.posts[3].content}, b"")
    table.channel.delete_message(table.posts[1])
    assert "steps from 1 to 1" in audit(table)
    assert "step 3 was edited" in audit(table)


def test_a_scene_that_gave_way_to_another_is_still_checked(table):
    table.open().stop()
    table.log.unlink()
    table.start()
    table.do(table.gm, "start title=Innocent rules=d20")
    assert "no longer shows it" in audit(table)


def test_an_audit_that_cannot_read_the_channel_says_so(table):
    table.open().channel.deny("read_message_history")
    assert "Read Message History" in audit(table)
