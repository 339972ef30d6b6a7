package io.hedgerow.internal.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Client;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.LoggedCommand;
import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Result;
import io.hedgerow.internal.group.GroupHandle;
import io.hedgerow.internal.history.SessionEntry;
import io.hedgerow.internal.net.NettyLoop;
import io.hedgerow.internal.net.NettyTransport;
import io.hedgerow.spi.MetricsSink;
import io.hedgerow.spi.Transport;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a client does when replies are lost, and members die, freeze, are cut off or are overloaded. */
class RetryTest extends ClientFixture {
    private Relay relay;
    private Client client;
    private Group group;

    /** Applies "first", and then "second" without the client hearing of it. */
    private CompletableFuture<Result> loseAReply(boolean findMembers) throws IOException {
        relay = closing(new Relay(clientPorts.get("a")));
        client = start(Hedgerow.client(relay.address()).findMembers(findMembers));
        group = client.createGroup("g", "diary").join();
        group.submit(bytes("first")).join();
        if (findMembers) eventually(() -> client.addresses().size() == nodes.size());
        relay.loseReplies();
        CompletableFuture<Result> second = group.submit(bytes("second"));
        eventually(() -> entries(local()).equals("first,second"));
        return second;
    }

    private Group local() {
        return nodes.get("a").group("g").join();
    }

    @Test
    void aCommandWhoseReplyIsLostAppliesOnceAndGivesItsFirstResultThroughAnotherMember() throws IOException {
        found("a", "b", "c");
        CompletableFuture<Result> second = loseAReply(false);
        local().submit(bytes("third")).join();
        assertThat(second).isNotDone();
        relay.reconnectTo(clientPorts.get("b"));

        assertThat(text(second)).isEqualTo("2");
        assertThat(client.member().join()).isEqualTo("b");
        group.submit(bytes("fourth")).join();
        assertThat(entries(group)).isEqualTo("first,second,third,fourth");
        List<LoggedCommand> log = group.readLog(1, 100).join();
        assertThat(log)
                .extracting(logged -> new String(logged.command()))
                .containsExactly("first", "second", "third", "fourth");
        assertThat(log)
                .extracting(LoggedCommand::position)
                .containsExactly(2L, second.join().position(), 4L, 6L);
    }

    @Test
    void theFirstResultOutlivesASnapshotAndARestart() throws IOException {
        found("a");
        CompletableFuture<Result> second = loseAReply(false);
        assertThat(local().snapshot().join()).isEqualTo(3);
        nodes.get("a").close();
        start(member("a"));
        relay.reconnectTo(clientPorts.get("a"));
        assertThat(text(second)).isEqualTo("2");
        assertThat(entries(group)).isEqualTo("first,second");
    }

    @Test
    void anExpiredSessionLeavesARetryUnknownAndIsReplacedForOtherCommands() throws IOException {
        found("a");
        CompletableFuture<Result> second = loseAReply(false);
        expireAllSessions();
        relay.reconnectTo(clientPorts.get("a"));
        assertThat(failure(second)).isInstanceOf(OutcomeUnknownException.class).hasMessageContaining("expired");

        assertThat(text(group.submit(bytes("third")))).isEqualTo("3");
        expireAllSessions();
        assertThat(text(group.submit(bytes("fourth")))).isEqualTo("4");
    }

    private void expireAllSessions() {
        GroupHandle handle = (GroupHandle) local();
        for (int round = 0; round < 16; round++) {
            Stream.generate(() -> handle.submit(SessionEntry.opening()))
                    .limit(256)
                    .toList()
                    .forEach(CompletableFuture::join);
        }
    }

    @Test
    void aSilentMemberIsLeftAndAChangeSentToItIsNotRepeated() throws IOException {
        found("a", "b", "c");
        CompletableFuture<Result> second = loseAReply(true);
        CompletableFuture<Void> deletion = client.deleteGroup("absent");
        assertThat(text(second)).isEqualTo("2");
        assertThat(failure(deletion))
                .isInstanceOf(OutcomeUnknownException.class)
                .hasMessageContaining("stopped answering");
    }

    @Test
    void aClientThatKnewOneMemberLosesNothingWhenThatStopsUnderLoad() throws IOException {
        found("a", "b", "c");
        client = start(Hedgerow.client(clientPorts.get("a")));
        group = client.createGroup("g", "diary").join();
        eventually(() -> client.addresses().equals(clientPorts));

        List<CompletableFuture<Result>> calls = new ArrayList<>(submitNumbers(group, 1, 10_000));
        calls.get(100).join();
        nodes.get("a").close();
        calls.addAll(submitNumbers(group, 10_001, 11_000));
        assertOnceAndInOrder(calls);
        assertThat(client.member().join()).isNotEqualTo("a");
    }

    @Test
    void aMemberThatIsCutOffIsLeftLongBeforeItWouldGiveUp() throws IOException {
        plan("a", "b", "c");
        AtomicReference<Transport> peers = new AtomicReference<>();
        start(member("a").callTimeout(Duration.ofHours(1)).transport(loop -> {
            peers.set(new NettyTransport((NettyLoop) loop, null));
            return peers.get();
        }));
        start(member("b"));
        start(member("c"));
        client = start(Hedgerow.client(clientPorts.get("a"), clientPorts.get("b")));
        nodes.get("a").ready().join();
        group = client.createGroup("g", "diary").join();
        group.submit(bytes(1)).join();

        peers.get().close();
        assertThat(text(group.submit(bytes(2)))).isEqualTo("2");
        assertThat(client.member().join()).isNotEqualTo("a");
        Client another = start(Hedgerow.client(clientPorts.get("a"), clientPorts.get("b")));
        assertThat(another.backup(OutputStream.nullOutputStream(), Consistency.LINEARIZABLE))
                .containsKey("g");
    }

    @Test
    void anOverloadedMemberSlowsTheClientWithoutReorderingIt() throws IOException {
        plan("a");
        AtomicLong refusals = new AtomicLong();
        start(member("a").memoryBudget(1 << 16).maxCommandBytes(100).metrics(new MetricsSink() {
            @Override
            public LongConsumer counter(String name, String... tags) {
                return name.equals("hedgerow.calls.overloaded") ? refusals::addAndGet : amount -> {};
            }
        }));
        group = start(Hedgerow.client(clientPorts.get("a")))
                .createGroup("g", "diary")
                .join();
        List<CompletableFuture<Result>> calls = new ArrayList<>(submitNumbers(group, 1, 2_000));
        CompletableFuture<Result> hole = group.submit(new byte[101]);
        calls.addAll(submitNumbers(group, 2_001, 4_000));

        assertOnceAndInOrder(calls);
        assertRejected(hole, Reason.TOO_LARGE, "101", "100");
        assertThat(refusals).hasPositiveValue();
    }

    @Test
    void aBackupWhoseConnectionBreaksFailsAndFreesItsThread() throws IOException {
        found("a");
        relay = closing(new Relay(clientPorts.get("a")));
        client = start(Hedgerow.client(relay.address()).findMembers(false));
        client.createGroup("g", "diary").join().submit(new byte[3 << 20]).join();
        OutputStream breaking = new OutputStream() {
            @Override
            public void write(int value) {}

            @Override
            public void write(byte[] piece) throws IOException {
                relay.reconnectTo(clientPorts.get("a"));
            }
        };
        assertThatIOException()
                .isThrownBy(() -> client.backup(breaking, Consistency.LINEARIZABLE))
                .withMessageContaining("connection broke");
        eventually(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(each -> each.getName().endsWith("-backup")));
        assertThat(client.backup(OutputStream.nullOutputStream(), Consistency.STALE))
                .containsEntry("g", 2L);
    }

    @Test
    void aSurvivorsBackupMayTakeLongerThanAnyCallAndStaysWithThatMember() throws IOException {
        found("a", "b", "c");
        nodes.get("a")
                .createGroup("g", "diary")
                .join()
                .submit(bytes("slow to save"))
                .join();
        nodes.get("b").close();
        nodes.get("c").close();
        client = start(
                Hedgerow.client(clientPorts.get("a"), clientPorts.get("b")).callTimeout(Duration.ofSeconds(2)));

        assertThat(client.backup(OutputStream.nullOutputStream(), Consistency.STALE))
                .containsEntry("g", 1L);
    }

    @Test
    void closingEndsCallsAsUnknownOnlyIfTheyWereSent() throws IOException {
        found("a");
        CompletableFuture<Result> second = loseAReply(false);
        CompletableFuture<Result> query = group.query(new byte[0]);
        client.close();
        assertThat(failure(second)).isInstanceOf(OutcomeUnknownException.class);
        assertRejected(query, Reason.STOPPED, "closed");
        assertRejected(group.submit(bytes("late")), Reason.STOPPED, "closed");
    }

    @Test
    void aPoisonedCommandThatIsSkippedDoesNotReturnAsARetry() throws IOException {
        found("a");
        client = start(Hedgerow.client(clientPorts.get("a")));
        group = client.createGroup("g", "diary").join();
        assertThat(failure(group.submit(bytes("poison")))).isInstanceOf(OutcomeUnknownException.class);
        assertThat(group.status().join().state()).isEqualTo(GroupStatus.State.HALTED);

        client.skipCommand("g", 2).join();
        eventually(() -> group.status().join().state() == GroupStatus.State.SERVING);
        ((GroupHandle) local())
                .submit(new SessionEntry(1, 1, 1, 0, ByteBuffer.wrap(bytes("poison"))))
                .join();
        assertThat(text(group.submit(bytes("after")))).isEqualTo("1");
    }
}
