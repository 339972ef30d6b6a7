package io.hedgerow.compatibility;

import io.hedgerow.internal.identity.Anchor;
import io.hedgerow.internal.identity.Identity;
import io.hedgerow.internal.identity.Lineage;
import io.hedgerow.internal.platform.LocalDisk;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.sim.SimulatedMember;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;

/** Moves members' data directories out of the simulator, and from one folder to another. */
final class Directories {
    private Directories() {}

    /** Cuts the power of all members at one instant, and saves what their disks then hold. */
    static void cutThePower(List<SimulatedMember> members, Path into) throws IOException {
        members.forEach(SimulatedMember::crash);
        for (SimulatedMember member : members) {
            Path dir = Files.createDirectory(into.resolve(member.name()));
            for (String file : member.disk().files())
                Files.write(dir.resolve(file), member.disk().content(file));
        }
    }

    /**
     * Copies the directories under a folder as if they had never moved. A member that finds its files to be copies does
     * not vote, and such a witness forgets its grants, so what they had stored would go unread.
     */
    static void copyUnnoticed(Path from, Path to) throws IOException {
        Fixture.copy(from, to);
        for (Path file : Fixture.filesUnder(to)) {
            if (file.endsWith("identity")) anchorAfresh(Objects.requireNonNull(file.getParent()));
        }
    }

    private static void anchorAfresh(Path dir) throws IOException {
        try (LocalDisk disk = LocalDisk.open(dir)) {
            Identity identity = Objects.requireNonNull(Identity.load(disk, Levels.NEWEST));
            Lineage old = identity.lineage();
            if (!old.isKnown()) return;
            Anchor anchor = Anchor.create(disk, new SplittableRandom(old.run()));
            identity.with(new Lineage(old.run(), anchor, old.doubt(), old.found(), old.clearedAt()))
                    .save(disk);
        }
    }
}
