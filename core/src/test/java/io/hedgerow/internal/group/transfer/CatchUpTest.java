package io.hedgerow.internal.group.transfer;

import static io.hedgerow.internal.group.base.Bench.batch;
import static io.hedgerow.internal.group.base.Bench.decision;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.group.base.Bench;
import io.hedgerow.internal.group.base.Message;
import io.hedgerow.internal.group.compare.Adoption;
import io.hedgerow.internal.group.order.FetchedDecisions;
import io.hedgerow.internal.history.Decision;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.shared.Capacity;
import io.hedgerow.internal.storage.SnapshotFile;
import io.hedgerow.internal.storage.SnapshotStore;
import io.hedgerow.internal.wal.FaultyDisk;
import io.hedgerow.internal.wire.Encoder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class CatchUpTest implements CatchUp.Installer, Adoption {
    private final Bench bench = new Bench();
    private final FetchedDecisions fetched = new FetchedDecisions();
    private final FaultyDisk disk = new FaultyDisk(1);
    private final SnapshotStore store = new SnapshotStore(Bench.GROUP, disk, bench.clock, bench.clock);
    private final List<SnapshotFile> adopted = new ArrayList<>();
    private final CatchUp catchUp = new CatchUp(
            bench.loop,
            bench.history,
            bench.peers,
            bench.outbox,
            bench.log,
            bench.role,
            bench.replay,
            bench.progress,
            fetched,
            this,
            this,
            () -> false,
            store,
            new Capacity(Limits.DEFAULT),
            Limits.DEFAULT);

    @Override
    public List<Integer> machinesOnDisk() {
        return List.of();
    }

    CatchUpTest() {
        bench.drive(catchUp::step);
    }

    @Test
    void aVoterGivesItsCoreAMomentAndThenAsksWhoeverIsAhead() {
        hearOfSlotNine(3);
        assertThat(bench.sent).isEmpty();

        bench.clock.pass(ofMillis(20));
        assertLastSent(3, Message.FETCH);
        answer(Message.DECISIONS, 3, out -> out.list(List.of(decision(1, batch(2, 1))), Decision::write));
        assertThat(fetched.isEmpty()).isFalse();
    }

    @Test
    void aSilentSourceIsLeftForAnotherAndItsLateAnswerIsIgnored() {
        hearOfSlotNine(2);
        hearOfSlotNine(3);
        bench.clock.pass(ofMillis(20));
        assertLastSent(2, Message.FETCH);

        bench.clock.pass(ofMillis(600));
        assertLastSent(3, Message.FETCH);
        answer(Message.DECISIONS, 2, out -> out.list(List.of(decision(1, batch(2, 1))), Decision::write));
        assertThat(fetched.isEmpty()).isTrue();
    }

    @Test
    void aReplicasOwnLogComesBeforeAnyMember() {
        bench.log.append(new Bench().decide(batch(2, 1)));
        hearOfSlotNine(3);
        bench.clock.pass(ofSeconds(1));
        assertThat(fetched.isEmpty()).isFalse();
        assertThat(bench.sent).isEmpty();
    }

    @Test
    void aSnapshotIsFetchedInChunksAndAdoptedOnlyWhole() throws IOException {
        byte[] file = snapshot(new byte[] {42});
        sendFirstChunk(file);
        assertThat(adopted).isEmpty();
        assertLastSent(3, Message.CHUNK_REQUEST);

        sendChunk(file, 10, file.length);
        assertThat(adopted).singleElement().extracting(SnapshotFile::image).isEqualTo(new byte[] {42});
        assertThat(store.disk().list()).containsExactly(store.nameOf(9));
    }

    @Test
    void anAdoptedSnapshotOutlivesAPowerCut() throws IOException {
        byte[] image = new byte[20_000];
        Arrays.fill(image, (byte) 1);
        byte[] file = snapshot(image);
        sendFirstChunk(file);
        sendChunk(file, 10, file.length);
        disk.losePower();
        assertThat(store.open(9).image()).isEqualTo(image);
    }

    @Test
    void aDamagedSnapshotIsReportedToItsSourceAndLeavesNoFile() throws IOException {
        byte[] file = snapshot(new byte[] {42});
        file[8] ^= 1;
        sendFirstChunk(file);
        sendChunk(file, 10, file.length);
        assertThat(adopted).isEmpty();
        assertLastSent(3, Message.SNAPSHOT_DAMAGED);
        assertThat(store.disk().list()).isEmpty();
    }

    private static byte[] snapshot(byte[] image) throws IOException {
        Disk theirs = new FaultyDisk(2);
        SnapshotFile.write(theirs, Bench.GROUP, 9, List.of(out -> out.write(image)));
        try (SnapshotFile file = SnapshotFile.open(theirs, SnapshotFile.name(Bench.GROUP, 9))) {
            return file.whole().readAllBytes();
        }
    }

    private void sendFirstChunk(byte[] file) {
        hearOfSlotNine(3);
        bench.clock.pass(ofMillis(20));
        sendChunk(file, 0, 10);
    }

    private void sendChunk(byte[] file, int from, int to) {
        answer(
                Message.CHUNK,
                3,
                out -> out.varint(9).varint(file.length).varint(from).bytes(Arrays.copyOfRange(file, from, to)));
        bench.clock.pass(ofMillis(1));
    }

    private void hearOfSlotNine(long member) {
        bench.progress.heard(member, 9, 0);
        bench.turn();
    }

    private void answer(Message kind, long from, Consumer<Encoder> fields) {
        catchUp.decode(kind, from, Bench.fields(fields)).run();
        bench.turn();
    }

    private void assertLastSent(long to, Message kind) {
        assertThat(bench.sent)
                .last()
                .extracting(Bench.Sent::to, Bench.Sent::kind)
                .containsExactly(to, kind);
    }

    @Override
    public boolean isTaking() {
        return false;
    }

    @Override
    public void adopt(SnapshotFile file) {
        adopted.add(file);
    }

    @Override
    public long donor() {
        return Host.NOBODY;
    }

    @Override
    public long donorGeneration() {
        return 0;
    }
}
