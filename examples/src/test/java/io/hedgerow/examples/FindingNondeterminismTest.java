package io.hedgerow.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import io.hedgerow.sim.SimulatedCluster;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** How to test your own state machine with the simulator, shown on one with a planted bug. */
class FindingNondeterminismTest {
    /** It has no {@code hashCode}, so a hash table orders tickets differently on each replica. */
    private static final class Ticket {
        final String holder;

        Ticket(String holder) {
            this.holder = holder;
        }
    }

    /** A command is a holder's name, which buys a ticket, or nothing, which draws one. */
    private static final class Raffle implements StateMachine {
        private final Collection<Ticket> tickets;

        Raffle(Collection<Ticket> tickets) {
            this.tickets = tickets;
        }

        @Override
        public byte[] apply(ByteBuffer command, ApplyContext context) {
            if (command.hasRemaining()) {
                tickets.add(new Ticket(Text.of(command)));
                return new byte[0];
            }
            Optional<Ticket> drawn = tickets.stream().findFirst();
            drawn.ifPresent(tickets::remove);
            return Text.bytes(drawn.map(ticket -> ticket.holder).orElse(""));
        }

        @Override
        public byte[] query(ByteBuffer query) {
            return Text.bytes(
                    tickets.stream().map(ticket -> ticket.holder + "\n").collect(Collectors.joining()));
        }

        @Override
        public Snapshot snapshot() {
            byte[] frozen = query(ByteBuffer.allocate(0));
            return out -> out.write(frozen);
        }

        @Override
        public void restore(InputStream in) throws IOException {
            tickets.clear();
            Text.of(ByteBuffer.wrap(in.readAllBytes())).lines().map(Ticket::new).forEach(tickets::add);
        }
    }

    @Test
    void drawingFromAHashSetIsCaught() {
        assertThatThrownBy(() -> play(() -> new Raffle(new HashSet<>()))).hasMessageContaining("not deterministic");
    }

    @Test
    void drawingFromAListPasses() {
        assertThat(play(() -> new Raffle(new ArrayList<>()))).startsWith("holder 0", "holder 1");
    }

    /** Sells tickets, restarts a member from its snapshot, and draws. All replicas must answer alike throughout. */
    private static List<String> play(Supplier<StateMachine> machine) {
        SimulatedCluster cluster = SimulatedCluster.withSeed(1)
                .stateMachine("raffle", machine)
                .compareReplies()
                .start();
        cluster.createGroup("fair", GroupOptions.of("raffle"));
        Group fair = cluster.member("a").group("fair");
        for (int sold = 0; sold < 20; sold++) cluster.await(fair.submit(Text.bytes("holder " + sold)));

        cluster.await(cluster.member("b").group("fair").snapshot());
        cluster.member("b").crash();
        cluster.startAll();

        List<String> winners = new ArrayList<>();
        while (winners.size() < 20) winners.add(Text.of(cluster.await(fair.submit(new byte[0]))));
        cluster.runFor(Duration.ofSeconds(1));
        return winners;
    }
}
