package io.hedgerow.internal.cluster;

import io.hedgerow.internal.identity.Fingerprint;
import io.hedgerow.internal.identity.Identity;
import io.hedgerow.internal.identity.Phase;
import io.hedgerow.internal.identity.Roster;
import io.hedgerow.internal.identity.Seed;
import io.hedgerow.internal.link.Hello;
import io.hedgerow.internal.settings.NodeSettings;
import io.hedgerow.internal.settings.Ticks;
import io.hedgerow.internal.wire.Levels;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides the next step of a node that has no cluster yet. Founding needs every founder, so members that lost their
 * disks cannot start a rival beside those that did not. A sole founder has nobody to ask, so it first listens for
 * the calls of members that joined it.
 *
 * <pre>
 * EMPTY      to COMMITTED  every founder is empty or committed to the same roster
 * COMMITTED  to RUNNING    every founder is committed to it, or one runs it
 * COMMITTED  to RENOUNCED  a founder has lost its disk, renounced, or moved on to another roster
 * RENOUNCED  to EMPTY      no founder is still committed to it
 * otherwise  to RUNNING    a member at an address that this node was given runs a cluster that lists it
 * </pre>
 *
 * It belongs to the loop.
 */
public final class Founding {
    private static final Logger LOG = LoggerFactory.getLogger(Founding.class);

    /**
     * How long a sole founder listens for a cluster that it may have founded on an earlier disk. Its members
     * dial only once they have given up on their silent links to it.
     */
    private static final int LISTENING_TICKS = Ticks.UNTIL_UNREACHABLE + 3;

    private final NodeSettings settings;
    private final Seed seed;

    /** What was last logged as standing in the way. */
    private String waitingFor = "the other members";

    /** A member of a cluster that has a place for this node. It may hang up, and the cluster is there all the same. */
    private @Nullable Hello claimant;

    private String flaw = "";
    private int ticks;

    public Founding(NodeSettings settings, Seed seed) {
        this.settings = settings;
        this.seed = seed;
    }

    /** What stands in the way of founding or joining. */
    public String waitingFor() {
        return waitingFor;
    }

    /** Why the founders, as they were started, can never make a cluster; or nothing. */
    public String flaw() {
        return flaw;
    }

    public void tick() {
        if (ticks < LISTENING_TICKS) ticks++;
    }

    /**
     * Returns the identity to move to, or the same one.
     *
     * @param dialled what the members that this node dialled last said
     * @param callers what those that dialled it last said
     */
    public Identity next(Identity self, List<Hello> dialled, List<Hello> callers) {
        for (Hello other : dialled) {
            if (other.isRunning()) return meetRunning(self, other);
        }
        if (settings.joining())
            return waitFor(self, "a running member at " + settings.peers().values());
        List<Hello> others = dialled.stream()
                .filter(other -> settings.founders().contains(other.name()))
                .toList();
        List<String> missing = new ArrayList<>(settings.founders());
        missing.remove(self.name());
        others.forEach(other -> missing.remove(other.name()));
        if (self.phase() == Phase.COMMITTED && others.stream().anyMatch(other -> breaks(self.roster(), other))) {
            return self.in(Phase.RENOUNCED, self.roster());
        }
        if (!missing.isEmpty()) return waitFor(self, "the other founders, " + missing);
        long committed = others.stream()
                .filter(other -> isCommitted(other, self.roster()))
                .count();
        return switch (self.phase()) {
            case EMPTY -> commit(self, others, callers);
            case COMMITTED -> committed == others.size() ? self.in(Phase.RUNNING, self.roster()) : self;
            case RENOUNCED -> committed == 0 ? self.in(Phase.EMPTY, Roster.NONE) : self;
            case RUNNING -> self;
        };
    }

    private Identity meetRunning(Identity self, Hello other) {
        if (other.roster().includes(self.storageId())) return enter(self, other);
        if (self.phase() == Phase.COMMITTED) return self.in(Phase.RENOUNCED, self.roster());
        if (isFormer(other)) return waitFor(self, "'" + other.name() + "' to be restored from the same backup");
        if (hasOtherToken(self, other))
            return waitFor(self, "a cluster with its own token; the one at " + other.address() + " has another");
        if (settings.witness() && other.offer().pinned() < Levels.SECOND)
            return waitFor(self, "the cluster at " + other.address() + ": " + Levels.lacksSecond("a witness"));
        if (other.listsYou()) return enter(self, other);
        return waitFor(
                self,
                other.roster().describeCluster() + ", which runs at " + other.address() + ", to add a member '"
                        + self.name() + "'");
    }

    private Identity enter(Identity self, Hello member) {
        Identity running =
                self.in(Phase.RUNNING, member.roster()).pinnedTo(member.offer().pinned());
        return tellsToken(member) ? running.withToken(member.standing().token()) : running;
    }

    /** A node that only joins may have been given no token, as etcd's instructions for a new member give none. */
    private boolean hasOtherToken(Identity self, Hello other) {
        if (!tellsToken(other) || (settings.joining() && self.token() == Fingerprint.NO_TOKEN)) return false;
        return other.standing().token() != self.token();
    }

    /** Release 1.0.0 saved no token, so a member from then that has none may still belong to a cluster that has one. */
    private static boolean tellsToken(Hello other) {
        boolean upgraded = other.isRunning() && other.roster().level() == Levels.FIRST;
        if (upgraded && other.standing().token() == Fingerprint.NO_TOKEN) return false;
        return !other.standing().equals(Hello.Standing.UNKNOWN);
    }

    private Identity commit(Identity self, List<Hello> others, List<Hello> callers) {
        for (Hello caller : callers) {
            if (caller.isRunning() && caller.listsYou() && !isFormer(caller) && !hasOtherToken(self, caller))
                claimant = caller;
        }
        if (claimant != null) {
            return waitFor(
                    self,
                    "the address of a member of " + claimant.roster().describeCluster() + ", which already lists"
                            + " this name; one is '" + claimant.name() + "' at " + claimant.address());
        }
        if (others.isEmpty() && seed.checksum() == 0 && ticks < LISTENING_TICKS) return self;
        long backup = backupOf(others);
        int level = settings.newestLevel();
        for (Hello other : others) {
            if (hasOtherToken(self, other))
                return waitFor(self, "'" + other.name() + "' to have the same cluster token");
            // One that committed before the last founder was upgraded would otherwise wait for ever.
            level = Math.min(
                    level,
                    other.phase() == Phase.COMMITTED
                            ? other.roster().level()
                            : other.offer().newest());
            if (!other.founders().equals(settings.founders())) {
                return waitFor(
                        self,
                        "'" + other.name() + "' to list the founders " + settings.founders() + ", not "
                                + other.founders());
            }
            if (!other.isWitness() && other.seed().checksum() != backup)
                return waitFor(
                        self,
                        "'" + other.name() + "' to be restored from the same backup with the same bump, or from none");
        }
        Map<String, Roster.Founder> byName = new TreeMap<>();
        String zone = zoneAt(level, settings.zone());
        byName.put(
                self.name(),
                new Roster.Founder(
                        self.name(), self.storageId(), settings.advertisedAddress(), zone, settings.witness()));
        for (Hello other : others) byName.put(other.name(), founderAt(level, other));
        long restoredAt =
                others.stream().map(other -> other.seed().restoredAt()).reduce(seed.restoredAt(), Math::max);
        Roster roster = new Roster(List.copyOf(byName.values()), backup, level, level == Levels.FIRST ? 0 : restoredAt);
        if (level == Levels.FIRST && roster.founders().stream().anyMatch(Roster.Founder::witness))
            return waitFor(self, "every founder to be upgraded, since a witness needs format level 2");
        flaw = roster.flaw();
        if (!flaw.isEmpty()) return waitFor(self, "other founders: " + flaw);
        boolean free = others.stream().allMatch(other -> other.phase() == Phase.EMPTY || isCommitted(other, roster));
        return free ? self.in(Phase.COMMITTED, roster) : self;
    }

    /** A witness holds no data, so it needs no backup, and goes by that of the others. */
    private long backupOf(List<Hello> others) {
        if (!settings.witness()) return seed.checksum();
        return others.stream()
                .filter(other -> !other.isWitness())
                .mapToLong(other -> other.seed().checksum())
                .findFirst()
                .orElse(0);
    }

    private static Roster.Founder founderAt(int level, Hello other) {
        return new Roster.Founder(
                other.name(), other.storageId(), other.address(), zoneAt(level, other.zone()), other.isWitness());
    }

    /** A roster at the first level must be the same for a founder that cannot hear of zones. */
    private static String zoneAt(int level, String zone) {
        return level == Levels.FIRST ? "" : zone;
    }

    /** Restoring a backup is an order to leave the old cluster, however many of its members still call. */
    private boolean isFormer(Hello running) {
        return seed.checksum() != 0 && running.roster().seed() != seed.checksum();
    }

    private static boolean isCommitted(Hello other, Roster roster) {
        return other.phase() == Phase.COMMITTED && other.roster().equals(roster);
    }

    /** A founder that is still empty may yet commit, unless it would work out another roster. */
    private static boolean breaks(Roster roster, Hello other) {
        boolean same = roster.founders().contains(founderAt(roster.level(), other));
        return !same || (other.phase() != Phase.EMPTY && !isCommitted(other, roster));
    }

    private Identity waitFor(Identity self, String what) {
        if (!what.equals(waitingFor)) LOG.info("'{}' is waiting for {}", self.name(), what);
        waitingFor = what;
        return self;
    }
}
