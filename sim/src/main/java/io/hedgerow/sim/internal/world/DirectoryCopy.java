package io.hedgerow.sim.internal.world;

import io.hedgerow.sim.hardware.Disk;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Files as reads saw them, by name. Nothing writes to these inodes. */
record DirectoryCopy(NavigableMap<String, Inode> files) implements Disk.Copy {
    static DirectoryCopy of(Disk.Copy copy) {
        if (copy instanceof DirectoryCopy ours) return ours;
        throw new IllegalArgumentException("not a copy that a simulated disk made: " + copy);
    }

    @Override
    public Disk.Copy finishedBy(Disk.Copy later, String from) {
        NavigableMap<String, Inode> mixed = new TreeMap<>(files.headMap(from));
        of(later).files.tailMap(from).forEach((name, inode) -> {
            if (files.containsKey(name)) mixed.put(name, inode);
        });
        return new DirectoryCopy(mixed);
    }
}
