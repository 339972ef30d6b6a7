package io.hedgerow.server.client;

import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.server.etcd.Messages;
import io.hedgerow.server.proto.AuthState;
import io.hedgerow.server.proto.KeyValue;
import io.hedgerow.server.proto.LeaseLeasesRequest;
import io.hedgerow.server.proto.LeaseLeasesResponse;
import io.hedgerow.server.proto.LeaseRevokeRequest;
import io.hedgerow.server.proto.LeaseRevokeResponse;
import io.hedgerow.server.proto.LeaseStatus;
import io.hedgerow.server.proto.LeaseTimeToLiveRequest;
import io.hedgerow.server.proto.LeaseTimeToLiveResponse;
import io.hedgerow.server.proto.Part;
import io.hedgerow.server.proto.RangeRequest;
import io.hedgerow.server.proto.RangeResponse;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * Copies a running etcd into a new cluster, which opens only if it then holds all that etcd does. Leases go on ending
 * after etcd's writers have stopped, so that change is followed. Any other fails the import.
 */
public final class EtcdImport {
    /** A lease that ends between the two reads of a comparison spoils it. */
    private static final int COMPARISONS = 5;

    private final Gateway source;
    private final Loader loader;
    private final long revision;
    private final Map<Long, Long> keysByLease = new HashMap<>();
    private long keys;

    private EtcdImport(Gateway source, Loader loader, long revision) {
        this.source = source;
        this.loader = loader;
        this.revision = revision;
    }

    /** Copies etcd's users and roles too, unless it is to {@code dropUsers}. */
    public static Loader.Summary copy(Gateway source, Gateway target, boolean dropUsers) throws IOException {
        EtcdAccounts accounts = new EtcdAccounts(source);
        KeyPages pages = new KeyPages(source);
        RangeResponse first = pages.next();
        if (!dropUsers && accounts.exist()) AuthChecks.requireLevelIn(target);
        EtcdImport copy =
                new EtcdImport(source, new Loader(target), first.getHeader().getRevision());
        copy.copyKeys(first, pages);
        // A change of users moves no revision, so no comparison would show it: they are read as late as can be.
        AuthState auth = dropUsers ? AuthState.getDefaultInstance() : AuthChecks.checked(accounts.read());
        AuthChecks.requireFit(auth, target);
        List<Long> ended = copy.catchUp();
        Loader.Summary loaded = copy.loader.finish(copy.revision, auth);
        Gateway opened = auth.getEnabled() ? target.asUserOf(source) : target;
        for (long lease : ended) revoke(opened, lease);
        return copy.without(ended, loaded);
    }

    private void copyKeys(RangeResponse first, KeyPages rest) throws IOException {
        for (RangeResponse page = first; ; page = rest.next()) {
            for (KeyValue entry : page.getKvsList()) {
                if (entry.getLease() != 0) {
                    copyLease(entry.getLease());
                    keysByLease.merge(entry.getLease(), 1L, Long::sum);
                }
                loader.add(entry);
                keys++;
            }
            if (!page.getMore()) return;
        }
    }

    private void copyLease(long id) throws IOException {
        if (keysByLease.putIfAbsent(id, 0L) != null) return;
        var request = LeaseTimeToLiveRequest.newBuilder().setID(id).build();
        long seconds = source.call("lease/timetolive", request, LeaseTimeToLiveResponse.getDefaultInstance())
                .getGrantedTTL();
        // A lease that has ended since the copied revision gets the shortest life, so its keys go here too.
        loader.add(Part.Lease.newBuilder()
                .setId(id)
                .setMillis(Math.max(1, TimeUnit.SECONDS.toMillis(seconds)))
                .build());
    }

    /** Copies the leases that have no keys, and returns those that have ended, if nothing else has changed. */
    private List<Long> catchUp() throws IOException {
        long now = revision;
        for (int attempt = 0; attempt < COMPARISONS; attempt++) {
            for (long lease : liveLeases()) copyLease(lease);
            Set<Long> live = liveLeases();
            RangeResponse all =
                    source.call("kv/range", everyKey().setCountOnly(true).build(), noKeys());
            now = all.getHeader().getRevision();
            if (now != revision && hasNewerKey(now)) break;
            List<Long> ended = keysByLease.keySet().stream()
                    .filter(lease -> !live.contains(lease))
                    .toList();
            if (keysByLease.keySet().containsAll(live)
                    && all.getCount() == keys - keysOf(ended)
                    && now == revision + revisionsOf(ended)) {
                return ended;
            }
        }
        throw new IOException(
                "etcd changed while it was copied (from revision " + revision + " to " + now + "), so the"
                        + " copy would lack writes. Stop its writers and run this again; until then the new cluster refuses calls");
    }

    private boolean hasNewerKey(long now) throws IOException {
        RangeRequest newer = everyKey()
                .setRevision(now)
                .setMinModRevision(revision + 1)
                .setKeysOnly(true)
                .setLimit(1)
                .build();
        return source.call("kv/range", newer, noKeys()).getKvsCount() > 0;
    }

    private Set<Long> liveLeases() throws IOException {
        return source
                .call("lease/leases", LeaseLeasesRequest.getDefaultInstance(), LeaseLeasesResponse.getDefaultInstance())
                .getLeasesList()
                .stream()
                .map(LeaseStatus::getID)
                .collect(Collectors.toSet());
    }

    private long keysOf(List<Long> leases) {
        return leases.stream()
                .mapToLong(lease -> keysByLease.getOrDefault(lease, 0L))
                .sum();
    }

    /** The end of a lease takes one revision if it has keys. */
    private long revisionsOf(List<Long> ended) {
        return ended.stream()
                .filter(lease -> keysByLease.getOrDefault(lease, 0L) > 0)
                .count();
    }

    private Loader.Summary without(List<Long> ended, Loader.Summary loaded) {
        return new Loader.Summary(
                loaded.keys() - keysOf(ended),
                loaded.leases() - ended.size(),
                loaded.revision() + revisionsOf(ended),
                loaded.users(),
                loaded.roles(),
                loaded.authEnabled());
    }

    private static void revoke(Gateway target, long lease) throws IOException {
        try {
            var request = LeaseRevokeRequest.newBuilder().setID(lease).build();
            target.call("lease/revoke", request, LeaseRevokeResponse.getDefaultInstance());
        } catch (RefusedException refusal) {
            boolean expired = refusal.status() == HttpURLConnection.HTTP_NOT_FOUND;
            if (!expired) throw refusal;
        }
    }

    private static RangeRequest.Builder everyKey() {
        return RangeRequest.newBuilder().setKey(Messages.keyOf(KeyRange.ALL)).setRangeEnd(Messages.endOf(KeyRange.ALL));
    }

    private static RangeResponse noKeys() {
        return RangeResponse.getDefaultInstance();
    }
}
