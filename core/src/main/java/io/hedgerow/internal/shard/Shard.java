package io.hedgerow.internal.shard;

import io.hedgerow.api.Member;
import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.group.LocalGroup;
import io.hedgerow.internal.group.Replica;
import io.hedgerow.internal.group.Services;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.shared.Peers;
import io.hedgerow.internal.storage.GroupLog;
import io.hedgerow.internal.wire.Decoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;

/** The groups that live on one loop. It belongs to that loop, except where a method says otherwise. */
public final class Shard {
    final Services services;
    private final Map<Long, LocalGroup> groups = new LinkedHashMap<>();

    /** Also has those that the loop has yet to start, whose calls must end if it never does. */
    private final Map<Long, LocalGroup> made = new ConcurrentSkipListMap<>();

    Shard(Services services) {
        this.services = services;
    }

    /** Makes a group that must then be {@linkplain #start started}. Called on the node's loop. */
    LocalGroup make(Definition definition, GroupLog log, List<Long> snapshots, List<Supplier<StateMachine>> machines) {
        LocalGroup group = new LocalGroup(services, definition, log, snapshots, machines);
        made.put(definition.id(), group);
        return group;
    }

    void start(LocalGroup group) {
        groups.put(group.definition().id(), group);
        group.start();
    }

    public void delete(long id) {
        Objects.requireNonNull(groups.get(id)).delete();
        release(id);
    }

    /** Takes a group off this shard, and leaves it to the caller to stop it. */
    public void release(long id) {
        groups.remove(id);
        made.remove(id);
        services.peers().groupsByMember().put(id, List.of());
    }

    public List<Replica> replicas() {
        return groups.values().stream().map(LocalGroup::replica).toList();
    }

    /** Whether this shard knows of the doubt, and all its groups have dealt with it. */
    public boolean isClearedOf(long doubt) {
        return services.trust().doubt() == doubt && groups.values().stream().allMatch(LocalGroup::isCleared);
    }

    void receive(long from, long group, Decoder in) {
        LocalGroup local = groups.get(group);
        if (local != null) local.replica().receive(from, in);
    }

    /** The directory deals with every member, and any group may deal with the witness. */
    void reachabilityChanged(long member) {
        Peers peers = services.peers();
        if (peers.roleOf(member) == Member.Role.WITNESS) {
            for (Replica replica : replicas()) replica.reachabilityChanged(member);
            return;
        }
        tellOfChange(Definition.DIRECTORY, member);
        for (long group : peers.groupsByMember().groupsOf(member)) tellOfChange(group, member);
    }

    private void tellOfChange(long group, long member) {
        LocalGroup local = groups.get(group);
        if (local != null) local.replica().reachabilityChanged(member);
    }

    void trustChanged() {
        replicas().forEach(Replica::trustChanged);
    }

    /** Ends all calls. The future completes once the state machines are closed. It may be repeated. */
    CompletableFuture<Void> stop(String why) {
        services.calls().stop(why);
        return CompletableFuture.allOf(
                made.values().stream().map(group -> group.stop(why)).toArray(CompletableFuture[]::new));
    }
}
