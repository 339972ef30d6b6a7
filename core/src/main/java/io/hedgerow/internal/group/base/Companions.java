package io.hedgerow.internal.group.base;

import io.hedgerow.api.Member;
import io.hedgerow.internal.history.Configuration;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.history.Plan;
import io.hedgerow.internal.shared.GroupsByMember;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.wire.Encoder;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The other members as one replica sees them. Its <i>companions</i> are those in its group's configuration or plan, and
 * for a while any <i>guest</i>: a member that writes to it, because one of the two is behind on who belongs. Only they are
 * listed as {@linkplain #reachable() reachable}, so a replica's work depends on the size of its group and not on that of
 * the cluster.
 *
 * <p>Every member has a replica of the directory. There hosts are companions of nobody, and theirs are the voters.
 *
 * <p>It belongs to the loop.
 */
public final class Companions implements Peers {
    private static final long GUEST_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Peers node;
    private final ReplicaLoop loop;
    private final History history;
    private final long group;
    private @Nullable Plan plan;

    /** When each was last heard. */
    private final Map<Long, Long> guests = new LinkedHashMap<>(2);

    private List<Long> members = List.of();
    private List<Long> companions = List.of();
    private List<Long> registered = List.of();
    private List<Long> reachable = List.of();
    private @Nullable Configuration seenConfiguration;
    private @Nullable List<Long> seenReachable;

    public Companions(Peers node, ReplicaLoop loop, History history, long group) {
        this.node = node;
        this.loop = loop;
        this.history = history;
        this.group = group;
    }

    /** A new replica knows only the group's first members, who may all be gone, so it must turn to those of the plan. */
    public void follow(Plan next) {
        plan = next;
        seenConfiguration = null;
    }

    public void heard(long member) {
        refresh();
        if (members.contains(member) || (isDirectory() && (!isHost(self()) || isHost(member)))) return;
        if (guests.put(member, loop.now()) == null) seenConfiguration = null;
    }

    /** Has the node keep links to the companions, and tells {@code changed} of each that has come or gone. */
    @SuppressWarnings("ReferenceEquality") // the list is replaced when it changes, and this runs at every step
    public void step(long now, LongConsumer changed) {
        if (!guests.isEmpty() && guests.values().removeIf(heardAt -> loop.isDue(heardAt + GUEST_NANOS, now)))
            seenConfiguration = null;
        refresh();
        if (companions == registered) return;
        List<Long> before = registered;
        register();
        if (isDirectory()) return;
        for (long member : before) {
            if (!registered.contains(member)) changed.accept(member);
        }
        for (long member : registered) {
            if (!before.contains(member) && node.reachable(member)) changed.accept(member);
        }
    }

    /** Has the node keep links to the companions, without telling anybody. */
    public void register() {
        refresh();
        registered = companions;
        if (!isDirectory()) node.groupsByMember().put(group, registered);
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // as above
    public List<Long> reachable() {
        if (isDirectory() && !isHost(self()))
            return node.reachable().stream().filter(this::isFullMember).toList();
        refresh();
        if (seenReachable != node.reachable()) {
            seenReachable = node.reachable();
            reachable = companions.stream().filter(node::reachable).toList();
        }
        return reachable;
    }

    /** The hosts within reach, if this is the directory. A voter keeps them informed apart from its companions. */
    public List<Long> followers() {
        if (!isDirectory()) return List.of();
        return node.reachable().stream().filter(this::isHost).toList();
    }

    @SuppressWarnings("ReferenceEquality") // as above
    private void refresh() {
        Configuration configuration = history.configuration();
        if (configuration == seenConfiguration) return;
        seenConfiguration = configuration;
        Set<Long> all = new LinkedHashSet<>(configuration.voters().all());
        if (!isDirectory()) all.addAll(configuration.learners());
        if (plan != null) all.addAll(plan.voters());
        if (plan != null && !isDirectory()) all.addAll(plan.learners());
        all.remove(self());
        // One that has just left stays as a guest, since it may have yet to learn of that.
        for (long former : members) {
            if (!all.contains(former) && node.reachable(former)) guests.put(former, loop.now());
        }
        members = List.copyOf(all);
        guests.keySet().removeAll(all);
        all.addAll(guests.keySet());
        companions = guests.isEmpty() ? members : List.copyOf(all);
        seenReachable = null;
    }

    private boolean isDirectory() {
        return group == Definition.DIRECTORY;
    }

    private boolean isHost(long member) {
        return node.roleOf(member) == Member.Role.HOST;
    }

    /** A node without a seat counts, since it learns of its seat from the directory. */
    private boolean isFullMember(long member) {
        Member.Role role = node.roleOf(member);
        return role != Member.Role.HOST && role != Member.Role.WITNESS;
    }

    @Override
    public long self() {
        return node.self();
    }

    @Override
    public boolean reachable(long member) {
        return node.reachable(member);
    }

    @Override
    public long roundTrip(long member) {
        return node.roundTrip(member);
    }

    @Override
    public void send(long member, long toGroup, Consumer<Encoder> message) {
        node.send(member, toGroup, message);
    }

    @Override
    public GroupsByMember groupsByMember() {
        return node.groupsByMember();
    }

    @Override
    public Member.@Nullable Role roleOf(long member) {
        return node.roleOf(member);
    }

    @Override
    public int levelOf(long member) {
        return node.levelOf(member);
    }

    @Override
    public int agreedLevel() {
        return node.agreedLevel();
    }

    @Override
    public long clusterId() {
        return node.clusterId();
    }

    @Override
    public long restoredAt() {
        return node.restoredAt();
    }

    @Override
    public String nameOf(long member) {
        return node.nameOf(member);
    }

    @Override
    public long named(String name) {
        return node.named(name);
    }
}
