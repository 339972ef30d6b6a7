package io.hedgerow.kv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Group;
import io.hedgerow.api.StateMachine;
import io.hedgerow.kv.internal.Command;
import io.hedgerow.kv.model.Changes;
import io.hedgerow.kv.model.Event;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.StoreException.Reason;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What a replica holds, and what its readers see, while a second copy of the store is built. */
class SecondCopyTest implements StoreMemory, Scheduler {
    private static final int ROOM = 2_000_000;
    private static final String VALUE = "x".repeat(100_000);

    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private final Replica replica = new Replica(null, this, this);
    /** Nothing here waits for the group, which never answers. */
    private final KeyValueStore store = replica.open((Group) Proxy.newProxyInstance(
            Group.class.getClassLoader(),
            new Class<?>[] {Group.class},
            (group, call, with) -> new CompletableFuture<>()));

    private final StateMachine machine = replica.newMachine();
    private long mostHeld;

    @Override
    public long room() {
        return ROOM;
    }

    @Override
    public void holding(long bytes) {
        mostHeld = Math.max(mostHeld, bytes);
    }

    @Override
    public long nanoTime() {
        return 0;
    }

    @Override
    public Runnable schedule(long delayNanos, Runnable task) {
        tasks.add(task);
        return () -> tasks.remove(task);
    }

    @Test
    void aSnapshotThatDoesNotFitBesideTheOldCopyTakesItsPlaceAndNoWatchMissesAnEvent() throws IOException {
        put(machine, 0, 15);
        CompletableFuture<Changes> waiting =
                store.watch(KeyRange.key("k16"), 17).next();
        StateMachine ahead = new Replica(this).newMachine();
        put(ahead, 0, 18);
        ByteArrayOutputStream snapshot = new ByteArrayOutputStream();
        ahead.snapshot().writeTo(snapshot);

        machine.restore(new ByteArrayInputStream(snapshot.toByteArray()));
        runTasks();
        assertThat(mostHeld).isBetween(1_800_000L, (long) ROOM);
        assertThat(store.localView().keyCount()).isEqualTo(18);
        assertThat(waiting.getNow(null).events()).extracting(Event::revision).containsExactly(18L);
    }

    @Test
    void readersKeepTheOldCopyWhileItFitsAndOtherwiseWaitWithoutGoingBack() {
        put(machine, 0, 15);
        StateMachine replaying = replica.newMachine();
        put(replaying, 0, 4);
        assertThat(store.localView().get(Get.key("k14")).entries()).hasSize(1);

        put(replaying, 4, 10);
        CompletableFuture<Changes> behind = store.watch(KeyRange.key("k14"), 2).next();
        runTasks();
        assertThat(behind).isNotDone();
        assertThat(store.localView().revision()).isEqualTo(16);
        assertThatThrownBy(() -> store.localView().get(Get.key("k14")))
                .hasFieldOrPropertyWithValue("reason", Reason.INSTALLING);

        put(replaying, 10, 15);
        runTasks();
        assertThat(behind.getNow(null).events()).extracting(Event::revision).containsExactly(16L);
        assertThat(mostHeld).isLessThanOrEqualTo(ROOM);
    }

    private void runTasks() {
        for (int turn = 0; turn < 100 && !tasks.isEmpty(); turn++)
            tasks.remove().run();
        assertThat(tasks).as("what still spins").isEmpty();
    }

    private static void put(StateMachine target, int from, int to) {
        for (int index = from; index < to; index++) {
            target.apply(
                    ByteBuffer.wrap(Command.run(Put.of("k" + index, VALUE), Long.MAX_VALUE)
                            .bytes()),
                    null);
        }
    }
}
