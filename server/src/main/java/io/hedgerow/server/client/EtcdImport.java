package io.hedgerow.server.client;

import com.fasterxml.jackson.databind.JsonNode;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.server.etcd.Messages;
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
import java.util.ArrayList;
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
    private static final int PAGE_KEYS = 500;
    private static final int NAMES_SHOWN = 5;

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

    /** Fails before it touches the target if etcd has users or roles, unless it may {@code dropUsers}. */
    public static Loader.Summary copy(Gateway source, Gateway target, boolean dropUsers) throws IOException {
        RangeResponse first = firstPage(source);
        if (!dropUsers) requireNoUsers(source);
        EtcdImport copy =
                new EtcdImport(source, new Loader(target), first.getHeader().getRevision());
        copy.copyKeys(first);
        List<Long> ended = copy.catchUp();
        Loader.Summary loaded = copy.loader.finish(copy.revision);
        for (long lease : ended) revoke(target, lease);
        return copy.without(ended, loaded);
    }

    private static RangeResponse firstPage(Gateway source) throws IOException {
        try {
            return new Keys(source).get(KeyRange.ALL, 0, PAGE_KEYS);
        } catch (RefusedException refusal) {
            if (!String.valueOf(refusal.getMessage()).contains("user name is empty")) throw refusal;
            throw new IOException(
                    "etcd requires its clients to log in, and Hedgerow has no users or roles. Guard both with mutual TLS"
                            + " (--client-cert-auth), run 'etcdctl auth disable', and add --drop-users-and-roles",
                    refusal);
        }
    }

    private static void requireNoUsers(Gateway source) throws IOException {
        List<String> found = new ArrayList<>();
        for (String kind : List.of("user", "role")) {
            List<String> names = new ArrayList<>();
            try {
                for (JsonNode name : source.ask("auth/" + kind + "/list").path(kind + "s")) names.add(name.asText());
            } catch (RefusedException refusal) {
                if (refusal.status() == HttpURLConnection.HTTP_NOT_IMPLEMENTED) continue;
                found.add(kind + "s that it does not list (" + refusal.getMessage() + ")");
            }
            if (names.isEmpty()) continue;
            String shown = names.stream().limit(NAMES_SHOWN).collect(Collectors.joining(", "));
            found.add(kind + "s (" + shown + (names.size() > NAMES_SHOWN ? ", ...)" : ")"));
        }
        if (found.isEmpty()) return;
        throw new IOException("etcd has " + String.join(" and ", found) + ". Hedgerow has neither: every client that it"
                + " lets in may read and write every key. To go on without them, add --drop-users-and-roles");
    }

    private void copyKeys(RangeResponse first) throws IOException {
        Keys from = new Keys(source);
        for (RangeResponse page = first; ; ) {
            for (KeyValue entry : page.getKvsList()) {
                if (entry.getLease() != 0) {
                    copyLease(entry.getLease());
                    keysByLease.merge(entry.getLease(), 1L, Long::sum);
                }
                loader.add(entry);
                keys++;
            }
            if (!page.getMore()) return;
            Bytes last =
                    Bytes.copyOf(page.getKvs(page.getKvsCount() - 1).getKey().toByteArray());
            page = from.get(KeyRange.ALL.after(last), revision, PAGE_KEYS);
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
                loaded.keys() - keysOf(ended), loaded.leases() - ended.size(), loaded.revision() + revisionsOf(ended));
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
