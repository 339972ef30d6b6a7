package io.hedgerow.sim.internal.world;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.sim.hardware.Disk.Copy;
import io.hedgerow.spi.DiskFullException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class SimulatedDiskTest {
    private static final int SECTORS = 8;

    private SimulatedDisk disk;
    private Disk mount;
    private boolean dead;

    private DiskFile syncedFileOfOnes(long seed) throws IOException {
        disk = new SimulatedDisk(new Timeline(seed, null), "a");
        dead = false;
        mount = disk.mount(() -> dead);
        DiskFile file = mount.create("f");
        file.write(sectorsOf(1), 0);
        file.sync();
        mount.syncDirectory();
        return file;
    }

    private static ByteBuffer sectorsOf(int value) {
        byte[] bytes = new byte[SECTORS * Inode.SECTOR];
        Arrays.fill(bytes, (byte) value);
        return ByteBuffer.wrap(bytes);
    }

    private Set<Byte> bytesInFile() {
        Set<Byte> seen = new TreeSet<>();
        for (byte each : disk.content("f")) seen.add(each);
        return seen;
    }

    @Test
    void aCopyHoldsWhatReadsSawAndNothingWrittenLater() throws IOException {
        DiskFile file = syncedFileOfOnes(1);
        file.write(sectorsOf(2), 0);
        Copy copy = disk.copy();
        file.write(sectorsOf(3), 0);

        disk.putBack(copy);
        disk.losePower();
        assertThat(bytesInFile()).containsExactly((byte) 2);

        mount.open("f").write(sectorsOf(4), 0);
        disk.putBack(copy);
        assertThat(bytesInFile()).containsExactly((byte) 2);
    }

    @Test
    void onlyARollbackKeepsTheIdentityOfAFile() throws IOException {
        syncedFileOfOnes(1);
        long identity = mount.identityOf("f");
        Copy copy = disk.copy();

        disk.putBack(copy);
        assertThat(mount.identityOf("f")).isNotEqualTo(identity);
        disk.rollBack(copy);
        assertThat(mount.identityOf("f")).isEqualTo(identity);
        disk.moveToNewDisk();
        assertThat(mount.identityOf("f")).isNotEqualTo(identity);
    }

    @Test
    void aPowerCutKeepsEachUnsyncedSectorOldOrNew() throws IOException {
        Set<Set<Byte>> outcomes = new HashSet<>();
        for (int seed = 0; seed < 200; seed++) {
            syncedFileOfOnes(seed).write(sectorsOf(2), 0);
            disk.losePower();
            byte[] content = disk.content("f");
            for (int at = 0; at < content.length; at += Inode.SECTOR) {
                assertThat(Arrays.copyOfRange(content, at, at + Inode.SECTOR)).containsOnly(content[at]);
            }
            outcomes.add(bytesInFile());
        }
        assertThat(outcomes).extracting(Object::toString).containsExactlyInAnyOrder("[1]", "[2]", "[1, 2]");
    }

    @Test
    void aPowerCutMayUndoAnyUnsyncedChangeToTheDirectory() throws IOException {
        Set<List<String>> outcomes = new HashSet<>();
        for (int seed = 0; seed < 50; seed++) {
            syncedFileOfOnes(seed);
            mount.rename("f", "g");
            mount.create("h");
            disk.losePower();
            outcomes.add(disk.files());
        }
        assertThat(outcomes).containsOnly(List.of("f"), List.of("g"), List.of("f", "h"), List.of("g", "h"));
    }

    @Test
    void whatAFailedSyncDroppedCanBeReadButIsNotSavedByTheNextSync() throws IOException {
        DiskFile file = syncedFileOfOnes(1);
        file.write(sectorsOf(2), 0);
        disk.failNextSync();
        assertThatThrownBy(file::sync).isInstanceOf(FailedSyncException.class);
        file.sync();
        assertThat(bytesInFile()).hasToString("[2]");
        disk.losePower();
        assertThat(bytesInFile()).hasToString("[1, 2]");
    }

    @Test
    void aFullDiskRefusesGrowthButNotOverwriting() throws IOException {
        DiskFile file = syncedFileOfOnes(1);
        disk.fill();
        file.write(sectorsOf(2), 0);
        assertThatThrownBy(() -> file.write(sectorsOf(3), 1)).isInstanceOf(DiskFullException.class);
        disk.freeSpace();
        file.write(sectorsOf(3), 1);
        assertThat(file.size()).isEqualTo(SECTORS * Inode.SECTOR + 1);
    }

    @Test
    void aProcessThatDiesInAWriteChangesNothingMore() throws IOException {
        DiskFile file = syncedFileOfOnes(1);
        disk.interruptAfter(1, () -> dead = true);
        assertThatThrownBy(() -> file.write(sectorsOf(2), 0)).isInstanceOf(ProcessDeath.class);
        assertThatThrownBy(() -> mount.delete("f")).isInstanceOf(ProcessDeath.class);
        assertThat(bytesInFile()).hasToString("[1, 2]");
    }
}
