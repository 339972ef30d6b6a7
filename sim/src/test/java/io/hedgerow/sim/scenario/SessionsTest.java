package io.hedgerow.sim.scenario;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.Result;
import io.hedgerow.internal.group.GroupHandle;
import io.hedgerow.internal.history.SessionEntry;
import io.hedgerow.internal.history.SessionEntry.Verdict;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/** A remote client's retries, as the members that it reaches put them in the log. */
class SessionsTest {
    private Script script;
    private long session;

    private void open(Protocol protocol) {
        script = new Script(protocol, builder -> Script.shortLog(builder.stateMachine("tally", Tally::new)));
        script.cluster.createGroup("t", GroupOptions.of("tally").withProtocol(protocol));
        session = script.await(handle("a").submit(SessionEntry.opening())).position();
    }

    private GroupHandle handle(String member) {
        return (GroupHandle) script.member(member).group("t");
    }

    private CompletableFuture<Result> attempt(String member, long sequence) {
        return handle(member).submit(new SessionEntry(session, sequence, 1, 0, ByteBuffer.wrap(Tally.ONE)));
    }

    private long tally(String member) {
        return Tally.valueOf(script.await(handle(member).query(Tally.ONE)));
    }

    @OnEveryProtocol
    void aRetryReturnsTheFirstResultThoughItsMemberKnowsThatOnlyFromASnapshot(Protocol protocol) {
        open(protocol);
        script.member("c").kill();
        byte[] first = script.await(attempt("a", 1)).reply();
        for (int i = 0; i < 200; i++) script.await(handle("b").submit(Tally.ONE));
        script.runFor(ofSeconds(2));
        script.member("a").crash();
        script.member("c").start();
        assertThat(tally("c")).isEqualTo(201);
        assertThat(script.count("c", "catch_up.snapshot")).isPositive();

        assertThat(script.await(attempt("c", 1)).reply()).isEqualTo(first);
        assertThat(tally("c")).isEqualTo(201);
    }

    @OnEveryProtocol
    void anAttemptStuckOnACutOffMemberDoesNothingWhenItArrivesAfterTheRetry(Protocol protocol) {
        open(protocol);
        script.cluster.isolate("a");
        CompletableFuture<Result> stuck = attempt("a", 1);
        assertThat(script.await(attempt("b", 2)).reply()).containsExactly(Verdict.ALL.indexOf(Verdict.EARLY));
        byte[] retried = script.await(attempt("b", 1)).reply();
        script.cluster.heal();
        assertThat(script.await(stuck).reply()).isEqualTo(retried);
        assertThat(tally("a")).isEqualTo(1);
    }
}
