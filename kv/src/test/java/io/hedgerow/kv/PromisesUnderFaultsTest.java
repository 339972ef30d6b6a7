package io.hedgerow.kv;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import io.hedgerow.sim.SimulatedCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The promises of watches and leases, while simulated members crash, freeze, are cut off and catch up by snapshot. */
class PromisesUnderFaultsTest {
    private static final int SEEDS = Integer.getInteger("seeds", 2);
    private static final int FAULTS = 8;
    private static final Duration LIFE = Duration.ofSeconds(3);
    private static final KeyRange NARROW = KeyRange.prefix("k1");

    @ParameterizedTest
    @EnumSource
    void watchesMissNothingAndLeasesEndNeitherEarlyNorNever(Protocol protocol) {
        check(protocol, false);
    }

    @ParameterizedTest
    @EnumSource
    void theSameHoldsOnDisk(Protocol protocol) {
        check(protocol, true);
    }

    private static void check(Protocol protocol, boolean onDisk) {
        for (long seed = 1; seed <= SEEDS; seed++) {
            try {
                new Run(seed, protocol, onDisk).check();
            } catch (AssertionError | RuntimeException failure) {
                throw new AssertionError("seed " + seed + ": " + failure.getMessage(), failure);
            }
        }
    }

    private static final class Run {
        private final SimulatedStores stores;
        private final SimulatedCluster cluster;
        private final SplittableRandom random;
        private final Map<Long, Put> acknowledged = new TreeMap<>();
        private final List<Holder> holders = new ArrayList<>();
        private final List<Follower> followers = new ArrayList<>();
        private boolean busy = true;

        Run(long seed, Protocol protocol, boolean onDisk) {
            stores = new SimulatedStores(seed, GroupOptions.of("kv").withProtocol(protocol), onDisk);
            cluster = stores.cluster;
            random = cluster.random("promises");
        }

        void check() {
            for (KeyRange range : List.of(KeyRange.ALL, KeyRange.ALL, NARROW, KeyRange.key("k2")))
                followers.add(new Follower(range));
            every(40, this::write);
            every(500, () -> holders.add(new Holder()));
            every(
                    2000,
                    () -> any().compact(followers.stream()
                            .mapToLong(follower -> follower.next - 1)
                            .min()
                            .orElseThrow()));
            for (int fault = 0; fault < FAULTS; fault++) injectFault();
            busy = false;

            assertThat(cluster.tryRunUntil(
                            () -> readable().size() == SimulatedStores.MEMBERS.size()
                                    && readable().stream()
                                            .allMatch(view -> view.leases().isEmpty()),
                            Duration.ofSeconds(30)))
                    .as("every lease ends once it is not renewed")
                    .isTrue();
            cluster.runFor(Duration.ofSeconds(10));
            checkLeases();
            checkWatches();
        }

        private void checkLeases() {
            List<Holder> established =
                    holders.stream().filter(holder -> holder.keyRevision > 0).toList();
            assertThat(established).hasSizeGreaterThan(10).anyMatch(holder -> holder.renewals > 3);
            for (Holder holder : established)
                assertThat(holder.goneAt).isBetween(holder.promisedUntil, cluster.nanoTime());
        }

        private void checkWatches() {
            List<KeyValue> all = followers.get(0).seen;
            long last = stores.await(any().view(Consistency.LINEARIZABLE)).revision();
            assertThat(all.stream().map(KeyValue::modRevision).toList())
                    .isEqualTo(LongStream.rangeClosed(2, last).boxed().toList());
            assertThat(acknowledged).hasSizeGreaterThan(100);
            acknowledged.forEach((revision, put) ->
                    assertThat(all.get((int) (revision - 2)).value()).isEqualTo(put.value()));
            for (Follower follower : followers) {
                assertThat(follower.seen)
                        .isEqualTo(all.stream()
                                .filter(entry -> follower.range.contains(entry.key()))
                                .toList());
            }
        }

        private void injectFault() {
            String victim = SimulatedStores.MEMBERS.get(random.nextInt(3));
            Duration length = Duration.ofMillis(random.nextInt(200, 5000));
            switch (random.nextInt(5)) {
                case 0 -> {
                    stores.crash(victim);
                    cluster.runFor(length);
                    stores.start(victim);
                }
                case 1 -> {
                    cluster.member(victim).freeze();
                    cluster.runFor(length);
                    cluster.member(victim).thaw();
                }
                case 2 -> cluster.isolate(victim).runFor(length).heal();
                case 3 -> cluster.isolate("a").isolate("b").runFor(length).heal();
                default -> {
                    SimulatedStores.MEMBERS.forEach(stores::crash);
                    SimulatedStores.MEMBERS.forEach(stores::start);
                }
            }
            cluster.runFor(Duration.ofMillis(random.nextInt(500, 3000)));
        }

        private void write() {
            Put put = Put.of("k" + random.nextInt(20), "v" + cluster.nanoTime());
            any().put(put).thenAccept(done -> acknowledged.put(done.revision(), put));
        }

        /** A member on disk has no copy to show while it replaces its own. */
        private List<View> readable() {
            List<View> views = new ArrayList<>();
            for (KeyValueStore store : stores.open()) {
                View view = store.localView();
                try {
                    view.leases();
                    views.add(view);
                } catch (StoreException refusal) {
                    assertThat(refusal.reason()).isEqualTo(Reason.INSTALLING);
                }
            }
            return views;
        }

        private KeyValueStore any() {
            return stores.open().get(random.nextInt(stores.open().size()));
        }

        private void every(int millis, Runnable step) {
            later(millis, () -> {
                if (!busy) return;
                step.run();
                every(millis, step);
            });
        }

        /** Runs a step after a delay, once some member is up. */
        private void later(int millis, Runnable step) {
            cluster.schedule(Duration.ofMillis(millis), () -> {
                if (stores.open().isEmpty()) later(10, step);
                else step.run();
            });
        }

        /** A watcher that resumes on any member when its own dies, and reads at an uneven pace. */
        private final class Follower {
            private final KeyRange range;
            private final List<KeyValue> seen = new ArrayList<>();
            private long next = 2;

            Follower(KeyRange range) {
                this.range = range;
                resume();
            }

            private void resume() {
                follow(any().watch(range, next));
            }

            private void follow(Watch watch) {
                watch.next().whenComplete((changes, failure) -> {
                    if (failure != null) {
                        later(20, this::resume);
                        return;
                    }
                    changes.events().forEach(event -> seen.add(event.entry()));
                    next = changes.revision() + 1;
                    later(random.nextInt(10) == 0 ? 300 : 0, () -> follow(watch));
                });
            }
        }

        /** Holds a key by a lease, and renews it for a while through any member, sometimes at the last moment. */
        private final class Holder {
            private final Bytes key = Bytes.of("held" + holders.size());
            private long keyRevision;
            private long promisedUntil = cluster.nanoTime() + LIFE.toNanos();
            private long goneAt = Long.MAX_VALUE;
            private int renewals;

            Holder() {
                any().leases()
                        .grant(LIFE)
                        .thenAccept(lease -> later(
                                0,
                                () -> any().put(Put.of(key, key).withLease(lease.id()))
                                        .thenAccept(put -> {
                                            keyRevision = put.revision();
                                            renewLater(lease);
                                            lookForTheEnd();
                                        })));
            }

            private void renewLater(Lease lease) {
                later(random.nextInt(4) == 0 ? random.nextInt(2900, 3100) : 700, () -> {
                    if (!busy || random.nextInt(12) == 0) return;
                    long asked = cluster.nanoTime();
                    any().leases().renew(lease.id()).thenRun(() -> {
                        renewals++;
                        promisedUntil = Math.max(promisedUntil, asked + LIFE.toNanos());
                    });
                    renewLater(lease);
                });
            }

            private void lookForTheEnd() {
                boolean gone = readable().stream()
                        .anyMatch(view -> view.revision() >= keyRevision
                                && view.get(Get.of(KeyRange.key(key))).count() == 0);
                if (gone) goneAt = cluster.nanoTime();
                else later(20, this::lookForTheEnd);
            }
        }
    }
}
