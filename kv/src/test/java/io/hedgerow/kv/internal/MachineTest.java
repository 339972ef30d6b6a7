package io.hedgerow.kv.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Snapshot;
import io.hedgerow.kv.internal.codec.Output;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Changes;
import io.hedgerow.kv.model.Condition;
import io.hedgerow.kv.model.Delete;
import io.hedgerow.kv.model.Field;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.kv.model.Op;
import io.hedgerow.kv.model.Outcome;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.StoreException.Reason;
import io.hedgerow.kv.model.Txn;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class MachineTest implements Machine.Observer {
    private static final long NO_QUOTA = Long.MAX_VALUE;
    private static final Room ANY_ROOM = bytes -> {};

    private final Handoff<Answer> answers = new Handoff<>(1, Answer::release);
    private final Queue<Runnable> sweepSteps = new ArrayDeque<>();
    private Machine machine = newMachine();
    private State state = State.empty();

    @Override
    public void applied(State next, List<Long> touchedLeases) {
        state = next.retain();
    }

    @Override
    public void restored(State next) {
        state = next.retain();
    }

    @Override
    public void sweepLater(long delayNanos, Runnable step) {
        sweepSteps.add(step);
    }

    @Test
    void readsEveryKeptRevisionAsItWasThroughCompactionsAndSnapshots() throws IOException {
        Random random = new Random(2);
        Map<Long, List<KeyValue>> past = new HashMap<>(Map.of(1L, List.of()));
        for (int step = 0; step < 6000; step++) {
            attempt(randomCommand(random));
            if (step % 50 == 0 && !sweepSteps.isEmpty()) sweepSteps.remove().run();
            past.putIfAbsent(state.revision(), everything(0));
            long oldest = Math.max(1, state.compacted());
            long revision = random.nextLong(oldest, state.revision() + 1);
            assertThat(everything(revision)).isEqualTo(past.get(revision));
            KeyRange one = KeyRange.key("k" + random.nextInt(30));
            assertThat(((Get.Result) Operations.read(state, Get.of(one).at(revision), new Listings(), ANY_ROOM))
                            .entries())
                    .isEqualTo(past.get(revision).stream()
                            .filter(entry -> one.contains(entry.key()))
                            .toList());
            if (step % 1500 == 1499) apply(Command.compact(Math.max(oldest + 1, revision)));
            if (step % 400 == 0) {
                for (LeaseState held : state.leases()) {
                    apply(Command.age(List.of(new LeaseAge(held.lease().id(), held.renewal(), step))));
                }
                List<Object> before = contents(state);
                sweepSteps.clear();
                restore(snapshot());
                assertThat(contents(state)).isEqualTo(before);
            }
        }
    }

    @Test
    void pagesAtAFixedRevisionAddUpToThatRevisionWhateverIsWrittenMeanwhile() {
        Random random = new Random(5);
        List<Listings> members = List.of(new Listings(), new Listings());
        for (int list = 0; list < 300; list++) {
            long revision = Math.max(1, state.revision() - random.nextInt(3));
            KeyRange range = KeyRange.prefix(random.nextBoolean() ? "k" : "k" + random.nextInt(3));
            List<KeyValue> whole = everything(revision);
            for (KeyRange listed : List.of(range, KeyRange.ALL)) {
                List<KeyValue> paged = new ArrayList<>();
                for (boolean more = true; more; attempt(randomCommand(random))) {
                    KeyRange rest = paged.isEmpty()
                            ? listed
                            : listed.after(paged.get(paged.size() - 1).key());
                    Get get = Get.of(rest).at(revision).limitedTo(3);
                    Get.Result page =
                            (Get.Result) Operations.read(state, get, members.get(random.nextInt(2)), ANY_ROOM);
                    assertThat(page).isEqualTo(Operations.read(state, get, new Listings(), ANY_ROOM));
                    paged.addAll(page.entries());
                    more = page.more();
                }
                assertThat(paged)
                        .isEqualTo(whole.stream()
                                .filter(entry -> listed.contains(entry.key()))
                                .toList());
            }
        }
    }

    @Test
    void laterPagesReuseTheCountOfTheFirstUntilItIsCompacted() {
        Listings listings = new Listings();
        for (int index = 0; index < 5; index++) run(Put.of("k" + index, "old"));
        State listed = state;
        Operations.read(state, Get.prefix("k").limitedTo(2), listings, ANY_ROOM);
        run(Put.of("k4", "new"));
        Get next = Get.of(KeyRange.prefix("k").after(Bytes.of("k1")))
                .at(listed.revision())
                .limitedTo(2);
        assertThat(listings.count(listed.revision(), next.range())).hasValue(3);
        assertThat(((Get.Result) Operations.read(state, next, listings, ANY_ROOM)).count())
                .isEqualTo(3);
        assertThat(listings.count(listed.revision(), next.range().after(Bytes.of("k3"))))
                .hasValue(1);

        apply(Command.compact(state.revision()));
        assertThatThrownBy(() -> Operations.read(state, next, listings, ANY_ROOM))
                .hasFieldOrPropertyWithValue("reason", Reason.COMPACTED);
    }

    @Test
    void anAgeThatMissedARenewalDoesNothing() {
        apply(Command.grant(new Lease(7, Duration.ofHours(1)), 0, NO_QUOTA));
        long seen = state.leases().get(7L).renewal();
        apply(Command.age(List.of(new LeaseAge(7, seen, 900), new LeaseAge(7, seen, 500), new LeaseAge(8, seen, 1))));
        assertThat(state.leases().get(7L).ageMillis()).isEqualTo(900);
        apply(Command.renew(7));
        apply(Command.age(List.of(new LeaseAge(7, seen, 1000))));
        assertThat(state.leases().get(7L).ageMillis()).isZero();
    }

    @Test
    void givesBackAllItsSpace() {
        Random random = new Random(3);
        for (int step = 0; step < 3000; step++) attempt(randomCommand(random));
        for (LeaseState held : state.leases()) apply(Command.revoke(held.lease().id()));
        run(Delete.of(KeyRange.ALL));
        apply(Command.compact(run(Put.of("k", "v")).revision()));
        long used = state.bytes();

        machine = newMachine();
        run(Put.of("k", "v"));
        assertThat(used).isEqualTo(state.bytes());
    }

    @Test
    void aSnapshotIsNotChangedByLaterCommands() throws IOException {
        run(Put.of("k", "old"));
        List<Object> before = contents(state);
        Snapshot frozen = machine.snapshot();
        apply(Command.compact(run(Put.of("k", "new")).revision()));

        ByteArrayOutputStream out = new ByteArrayOutputStream();
        frozen.writeTo(out);
        restore(out.toByteArray());
        assertThat(contents(state)).isEqualTo(before);
    }

    @Test
    void refusesASnapshotOfAnotherFormat() throws IOException {
        byte[] snapshot = snapshot();
        snapshot[3] = 9;
        assertThatThrownBy(() -> restore(snapshot)).hasMessageContaining("format 9");
    }

    @Test
    void refusesASnapshotWhoseBlockIsShorterThanItClaims() throws IOException {
        byte[] snapshot = snapshot();
        ByteBuffer.wrap(snapshot).putInt(Integer.BYTES, Integer.MAX_VALUE);
        assertThatThrownBy(() -> restore(snapshot)).isInstanceOf(IOException.class);
    }

    @Test
    void aTransactionThatFailsHalfwayLeavesNoTrace() {
        run(Put.of("k", "v"));
        List<Object> before = contents(state);
        assertRefused(
                Command.run(Txn.when().then(Delete.key("k"), Put.of("j", "v").withLease(7)), NO_QUOTA),
                Reason.LEASE_NOT_FOUND);
        assertThat(contents(state)).isEqualTo(before);
    }

    @Test
    void aFullStoreRefusesToGrowButNotToShrink() {
        run(Put.of("k", "v"));
        assertRefused(Command.run(Put.of("j", "v"), state.bytes()), Reason.NO_SPACE);
        assertThat(apply(Command.run(Delete.key("k"), 1)).revision()).isEqualTo(3);
    }

    @Test
    void anExpiryThatMissedARenewalDoesNothing() {
        apply(Command.grant(new Lease(7, Duration.ofSeconds(1)), 0, NO_QUOTA));
        long seen = state.leases().get(7L).renewal();
        apply(Command.renew(7));
        apply(Command.expire(7, seen));
        assertThat(state.leases().size()).isOne();

        apply(Command.expire(7, state.leases().get(7L).renewal()));
        assertThat(state.leases().size()).isZero();
    }

    @Test
    void aLoadHidesTheStoreSurvivesASnapshotAndCanBeBegunAgain() throws IOException {
        KeyValue entry = new KeyValue(Bytes.of("k"), Bytes.of("v"), 5, 9, 3, 7);
        List<Lease> leases = List.of(new Lease(7, Duration.ofSeconds(1)));
        long abandoned = apply(Command.beginLoad());
        apply(Command.load(abandoned, leases, List.of(entry), NO_QUOTA));
        assertRefused(Command.run(Put.of("j", "v"), NO_QUOTA), Reason.LOADING);

        long token = apply(Command.beginLoad());
        assertRefused(Command.finishLoad(abandoned, 9), Reason.LOAD_SUPERSEDED);
        apply(Command.load(token, leases, List.of(entry), NO_QUOTA));
        restore(snapshot());
        apply(Command.finishLoad(token, 9));
        restore(snapshot());

        assertThat(everything(9)).containsExactly(entry);
        assertThat(state.firstRevision()).isEqualTo(10);
        assertRefused(Command.beginLoad(), Reason.NOT_EMPTY);
    }

    @Test
    void theDigestChangesWithEveryCommandAndIsTheSameAfterASnapshotAtAnyPoint() throws IOException {
        Random random = new Random(6);
        Set<Long> seen = new HashSet<>(Set.of(machine.digest().orElseThrow()));
        for (int step = 0; step < 1500; step++) {
            attempt(step % 20 == 19 ? Command.compact(state.revision() - random.nextInt(3)) : randomCommand(random));
            long digest = machine.digest().orElseThrow();
            long bytes = state.bytes();
            seen.add(digest);
            restore(snapshot());
            assertThat(machine.digest()).hasValue(digest);
            assertThat(state.bytes()).isEqualTo(bytes);
        }
        assertThat(seen).hasSize((int) state.commands() + 1);
    }

    @Test
    void theDigestTellsApartStatesThatDifferInOneByteOrOneLease() {
        Set<Long> digests = new HashSet<>();
        for (Put put : List.of(Put.of("k", "v"), Put.of("k", "w"), Put.of("j", "v"), Put.of("v", "k"))) {
            for (int seconds = 1; seconds <= 2; seconds++) {
                machine = newMachine();
                apply(Command.grant(new Lease(7, Duration.ofSeconds(seconds)), 0, NO_QUOTA));
                run(put);
                digests.add(machine.digest().orElseThrow());
            }
        }
        assertThat(digests).hasSize(8);
    }

    @Test
    void theReplyIsSmallAndTheSameWhetherOrNotTheCallerIsHere() throws IOException {
        for (int index = 0; index < 17; index++) run(Put.of("k" + index, "x".repeat(1 << 16)));
        byte[] before = snapshot();
        Handoff<Answer>.Slot caller = answers.open();
        Txn txn = Txn.when().then(Get.prefix("k"), Delete.of(KeyRange.ALL).returningPrevious(), Get.prefix("k"));
        Command<Long> command = Command.runForAnswer(txn, NO_QUOTA, caller.ticket());
        byte[] here = attempt(command);
        List<Object> after = contents(state);
        Txn.Result outcome =
                (Txn.Result) caller.take(command.reader().apply(here)).build(ANY_ROOM);
        caller.close();

        restore(before);
        assertThat(attempt(command)).isEqualTo(here).hasSizeLessThan(32);
        assertThat(contents(state)).isEqualTo(after);
        assertThat(((Get.Result) outcome.outcomes().get(0)).entries())
                .hasSize(17)
                .isEqualTo(((Delete.Result) outcome.outcomes().get(1)).previous());
        assertThat(((Get.Result) outcome.outcomes().get(2)).entries()).isEmpty();
    }

    @Test
    void aCallerGetsItsOwnAnswerWhenAnotherMemberUsesItsTicket() {
        Handoff<Answer>.Slot caller = answers.open();
        List<Long> labels = new ArrayList<>();
        for (String value : List.of("theirs", "mine", "theirs again")) {
            Txn txn = Txn.when().then(Put.of("k", value), Get.key("k"));
            labels.add(apply(Command.runForAnswer(txn, NO_QUOTA, caller.ticket())));
        }
        Txn.Result mine = (Txn.Result) caller.take(labels.get(1)).build(ANY_ROOM);
        assertThat(((Get.Result) mine.outcomes().get(1)).first().orElseThrow().value())
                .hasToString("mine");
    }

    @Test
    void aGetThatNobodyWaitsForStillRefusesItsTransaction() {
        assertRefused(
                Command.run(Txn.when().then(Put.of("k", "v"), Get.key("k").at(9)), NO_QUOTA), Reason.FUTURE_REVISION);
    }

    @Test
    void aSortedPageIsTheHeadOfTheSortedWholeAndNeedsRoomOnlyForItself() {
        Random random = new Random(7);
        for (int step = 0; step < 4000; step++) run(Put.of("k" + random.nextInt(2000), "v" + random.nextInt(9)));
        for (Field field : Field.values()) {
            for (int limit : new int[] {1, 7, 500}) {
                Comparator<KeyValue> order = field::compare;
                long[] taken = {0};
                Get get = Get.prefix("k")
                        .descendingBy(field)
                        .modifiedIn(100, 3900)
                        .limitedTo(limit);
                Get.Result page = (Get.Result) Operations.read(state, get, new Listings(), bytes -> taken[0] += bytes);
                assertThat(page.entries())
                        .isEqualTo(everything(0).stream()
                                .filter(entry -> get.modified().contains(entry.modRevision()))
                                .sorted(order.reversed())
                                .limit(limit)
                                .toList());
                assertThat(page.more()).isTrue();
                assertThat(taken[0]).isBetween(256L * limit, 560L * limit);
            }
        }
    }

    @Test
    void answersGarbageWithoutThrowing() {
        Random random = new Random(4);
        int refused = 0;
        for (int step = 0; step < 20_000; step++) {
            byte[] command = randomCommand(random).bytes();
            command[random.nextInt(command.length)] =
                    (byte) (random.nextBoolean() ? random.nextInt(10) : random.nextInt());
            if (machine.apply(ByteBuffer.wrap(command), null)[0] == 0) refused++;
            if (step % 200 == 0) machine = newMachine();
        }
        assertThat(refused).isBetween(1000, 19_000);
    }

    @Test
    void limitsNesting() {
        Op op = Put.of("k", "v");
        for (int depth = 0; depth < Txn.MAX_DEPTH; depth++) op = Txn.when().then(op);
        assertThat(run(op).revision()).isEqualTo(2);
        Txn tooDeep = Txn.when().then(op);
        assertThatThrownBy(() -> run(tooDeep)).hasMessageContaining("32 deep");
    }

    @Test
    void limitsNestingInRepliesToo() {
        Outcome outcome = new Put.Result(1, null);
        for (int depth = 0; depth <= Txn.MAX_DEPTH; depth++) outcome = new Txn.Result(1, true, List.of(outcome));
        Output reply = new Output().flag(true);
        OpFormat.writeOutline(reply, outcome);
        assertThatThrownBy(() -> Command.run(Txn.when(), NO_QUOTA).reader().apply(reply.take()))
                .hasMessageContaining("32 deep");
    }

    private static Command<?> randomCommand(Random random) {
        String key = "k" + random.nextInt(30);
        long lease = 1 + random.nextInt(3);
        Put put = Put.of(key, "v" + random.nextInt());
        return switch (random.nextInt(10)) {
            case 0 -> Command.grant(new Lease(lease, Duration.ofSeconds(5)), 0, NO_QUOTA);
            case 1 -> random.nextInt(4) == 0 ? Command.revoke(lease) : Command.renew(lease);
            case 2 -> Command.run(Delete.of(KeyRange.prefix(key)), NO_QUOTA);
            case 3 ->
                Command.run(
                        Txn.when(Condition.absent(put.key()))
                                .then(put, put, Delete.key(key))
                                .otherwise(Delete.key(key), put, Get.prefix("k")),
                        NO_QUOTA);
            case 4, 5 -> Command.run(put.withLease(lease), NO_QUOTA);
            default -> Command.run(put, NO_QUOTA);
        };
    }

    static List<Object> contents(State state) {
        List<Object> all = new ArrayList<>(List.of(
                state.commands(),
                state.revision(),
                state.compacted(),
                state.bytes(),
                state.keyCount(),
                Hashes.of(state.counters()),
                state.firstRevision()));
        all.addAll(((Get.Result) Operations.read(state, Get.of(KeyRange.ALL), new Listings(), ANY_ROOM)).entries());
        for (long next = state.firstRevision(); next <= state.revision(); ) {
            Changes changes = new History(state, next, state.revision()).read(KeyRange.ALL, true, ANY_ROOM);
            all.addAll(changes.events());
            next = changes.revision() + 1;
        }
        for (LeaseState held : state.leases()) {
            all.addAll(List.of(held.lease(), held.renewal(), held.ageMillis()));
            all.addAll(Contents.keysOf(state, held.lease().id(), ANY_ROOM));
        }
        return all;
    }

    private List<KeyValue> everything(long revision) {
        return ((Get.Result) Operations.read(state, Get.of(KeyRange.ALL).at(revision), new Listings(), ANY_ROOM))
                .entries();
    }

    private Machine newMachine() {
        return new Machine(this, answers, new Handoff<>(1, State::release));
    }

    private Outcome run(Op op) {
        return apply(Command.run(op, NO_QUOTA));
    }

    private <R> R apply(Command<R> command) {
        return command.reader().apply(attempt(command));
    }

    private byte[] attempt(Command<?> command) {
        return machine.apply(ByteBuffer.wrap(command.bytes()), null);
    }

    private void assertRefused(Command<?> command, Reason reason) {
        assertThatThrownBy(() -> apply(command)).hasFieldOrPropertyWithValue("reason", reason);
    }

    private byte[] snapshot() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        machine.snapshot().writeTo(out);
        return out.toByteArray();
    }

    private void restore(byte[] snapshot) throws IOException {
        machine = newMachine();
        machine.restore(new ByteArrayInputStream(snapshot));
    }
}
