package io.hedgerow.internal.wal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Seeded runs against a model: crashes never look like damage, and damage never looks like a crash. */
class LogPropertiesTest extends LogFixture {
    private final NavigableMap<Long, byte[]> appended = new TreeMap<>();
    private Random random;
    private long syncedBefore;
    private long discardedBefore;

    private void begin(int seed) {
        disk = new FaultyDisk(seed);
        random = new Random(seed);
        appended.clear();
        syncedBefore = 1;
        discardedBefore = 1;
    }

    @Test
    void failuresAtAnyStepLoseNothingSyncedAndReviveNothingDropped() {
        int dropped = 0;
        for (int seed = 0; seed < 600; seed++) {
            begin(seed);
            for (int life = 0; life < 12; life++) {
                disk.failAt = disk.changes + 1 + random.nextInt(random.nextBoolean() ? 8 : 60);
                try {
                    dropped += recoverAndCompare("seed " + seed + ", life " + life);
                    while (true) step(true);
                } catch (IOException e) {
                    assertThat(e).hasMessageContaining("Input/output error");
                }
                if (random.nextInt(3) > 0) disk.losePower();
            }
        }
        assertThat(dropped).isGreaterThan(1000);
    }

    @Test
    void aFlippedBitIsReportedOrHarmlessAndCostsAtMostOneRecord() throws IOException {
        Map<String, Integer> outcomes = new TreeMap<>();
        for (int seed = 0; seed < 2000; seed++) {
            begin(seed);
            restart();
            while (appended.size() < 12) step(false);
            log.sync();
            log.idle();
            String file = disk.segments().get(random.nextInt(disk.segments().size()));
            int range = random.nextInt(10) == 0 ? 33 : disk.bytes(file).length;
            disk.flip(file, random.nextInt(range), random.nextInt(8));

            long end = next;
            Findings found = restart();
            assertThat(next).as("seed %d", seed).isEqualTo(end);
            assertThat(found.events).as("seed %d", seed).hasSize(appended.size());
            assertThat(found.places).as("seed %d", seed).hasSizeLessThan(2);
            found.records.forEach((number, payload) -> assertThat(payload).isEqualTo(appended.get(number)));
            String outcome = found.places.isEmpty() ? "harmless" : found.events.contains("lost") ? "lost" : "damaged";
            outcomes.merge(outcome, 1, Integer::sum);
        }
        assertThat(outcomes).containsOnlyKeys("harmless", "damaged", "lost");
    }

    /** Returns how many appended records the recovery dropped. */
    private int recoverAndCompare(String run) throws IOException {
        Findings found = restart();
        assertThat(found.places).as(run).isEmpty();
        assertThat(next).as(run).isGreaterThanOrEqualTo(syncedBefore);
        long first = next - found.records.size();
        assertThat(first).as(run).isLessThanOrEqualTo(discardedBefore);
        for (long number = first; number < next; number++) {
            byte[] expected = appended.get(number);
            assertThat(Arrays.equals(found.records.get(number), expected) && Arrays.equals(log.read(number), expected))
                    .as("%s, record %d", run, number)
                    .isTrue();
        }
        int dropped = appended.tailMap(next).size();
        appended.tailMap(next).clear();
        syncedBefore = next;
        return dropped;
    }

    private void step(boolean mayDiscard) throws IOException {
        int choice = random.nextInt(20);
        if (choice < 14) {
            // Equal sizes make a new record end just where a dropped one did.
            byte[] payload = new byte[choice < 7 ? 300 : random.nextInt(choice == 7 ? 2 * SEGMENT_BYTES : 200)];
            random.nextBytes(payload);
            appended.put(next, payload);
            log.append(1, next++, payload);
        } else if (choice < 17) {
            log.sync();
            syncedBefore = next;
            if (choice == 16) log.idle();
        } else if (choice < 19) {
            runBackground();
        } else if (mayDiscard) {
            discardedBefore = Math.max(discardedBefore, syncedBefore - random.nextInt(10));
            log.discardBefore(discardedBefore);
        }
    }
}
