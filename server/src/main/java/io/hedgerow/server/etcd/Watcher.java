package io.hedgerow.server.etcd;

import com.google.protobuf.ByteString;
import io.hedgerow.kv.Watch;
import io.hedgerow.kv.auth.Accounts;
import io.hedgerow.kv.auth.Caller;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Changes;
import io.hedgerow.kv.model.Event;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.server.proto.Event.EventType;
import io.hedgerow.server.proto.WatchCreateRequest;
import io.hedgerow.server.proto.WatchCreateRequest.FilterType;
import io.hedgerow.server.proto.WatchResponse;
import io.hedgerow.server.rpc.Reply;
import io.hedgerow.server.rpc.RpcException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One watch on a {@link WatchStream}: its place in the history, and how its client wants events presented. */
final class Watcher {
    private static final int OVERHEAD_BYTES = 640;
    private static final ByteString LEAST_KEY = ByteString.copyFrom(new byte[1]);

    private record Version(Bytes key, long revision) {}

    /** The responses that report the changes up to a revision: none, one, or several fragments. */
    record Report(long revision, List<Reply> responses) {}

    private final long id;
    private final Caller caller;
    private final KeyRange range;
    private final Watch watch;
    private final long bytes;
    private final long startRevision;
    private final boolean wantsPuts;
    private final boolean wantsDeletions;
    private final boolean wantsPrevious;
    private final boolean wantsNotices;
    private final boolean wantsFragments;
    private long reached = Long.MIN_VALUE;
    private boolean quiet = true;
    private boolean noticeDue;

    Watcher(long id, WatchCreateRequest request, Caller caller, KeyRange range, Watch watch) {
        this.caller = caller;
        this.range = range;
        this.id = id;
        this.watch = watch;
        bytes = bytesFor(request);
        startRevision = request.getStartRevision();
        wantsPuts = !request.getFiltersList().contains(FilterType.NOPUT);
        wantsDeletions = !request.getFiltersList().contains(FilterType.NODELETE);
        wantsPrevious = request.getPrevKv();
        if (!wantsPrevious) watch.withoutPrevious();
        wantsNotices = request.getProgressNotify();
        wantsFragments = request.getFragment();
    }

    /** The memory that such a watch takes. */
    static long bytesFor(WatchCreateRequest request) {
        return OVERHEAD_BYTES
                + 2L * request.getKey().size()
                + request.getRangeEnd().size();
    }

    static KeyRange rangeOf(WatchCreateRequest request) {
        return Messages.range(request.getKey().isEmpty() ? LEAST_KEY : request.getKey(), request.getRangeEnd());
    }

    /** Why whoever created it may no longer read its keys, or null if they may. */
    @Nullable
    RpcException lostRight(Accounts accounts) {
        try {
            if (accounts.isEnabled()) accounts.rightsOf(caller).requireReadable(range);
            return null;
        } catch (StoreException refusal) {
            return Errors.translate(refusal);
        }
    }

    long id() {
        return id;
    }

    Watch watch() {
        return watch;
    }

    long bytes() {
        return bytes;
    }

    /** The revision of the last changes that it was given. */
    long reached() {
        return reached;
    }

    /** Progress at an earlier revision would make a client that reconnects resume before the start it asked for. */
    boolean hasStartedBy(long revision) {
        return startRevision <= revision;
    }

    /** Marks the end of a progress interval, and tells whether a notice is now owed. */
    boolean endInterval() {
        noticeDue = quiet && wantsNotices;
        quiet = true;
        return noticeDue;
    }

    /** It copies no long list of events, but may read one from the disk. Unlike the other methods, it runs on any thread. */
    Report report(Changes changes, Backend backend) {
        List<Event> events = changes.events();
        if (events.stream().noneMatch(this::wants)) return new Report(changes.revision(), List.of());
        Map<Version, KeyValue> before = wantsPrevious ? beforeRepeatedChanges(events) : Map.of();
        WatchResponse.Builder head = WatchResponse.newBuilder()
                .setHeader(backend.header(changes.revision()))
                .setWatchId(id);
        List<Reply> responses = new ArrayList<>();
        int from = 0;
        long length = 0;
        for (int index = 0; wantsFragments && index < events.size(); index++) {
            if (!wants(events.get(index))) continue;
            int size = message(events.get(index), before).getSerializedSize();
            if (length > 0 && length + size > backend.settings().maxRequestBytes()) {
                responses.add(response(head.clone().setFragment(true), events.subList(from, index), before));
                from = index;
                length = 0;
            }
            length += size;
        }
        responses.add(response(head, events.subList(from, events.size()), before));
        return new Report(changes.revision(), responses);
    }

    /** What to send for a report: its responses or, if it has none, a notice of progress that is owed. */
    List<Reply> accept(Report report, Backend backend) {
        boolean notice = noticeDue && report.responses().isEmpty() && hasStartedBy(report.revision());
        if (!report.responses().isEmpty()) quiet = false;
        noticeDue = false;
        reached = report.revision();
        if (!notice) return report.responses();
        return List.of(Reply.of(WatchResponse.newBuilder()
                .setHeader(backend.header(reached))
                .setWatchId(id)
                .build()));
    }

    private Reply response(WatchResponse.Builder head, List<Event> events, Map<Version, KeyValue> before) {
        if (Responses.items(events) > Responses.FEW) {
            Iterable<Event> wanted = () -> events.stream().filter(this::wants).iterator();
            return Reply.listing(
                    head.build(), WatchResponse.EVENTS_FIELD_NUMBER, wanted, event -> Reply.of(message(event, before)));
        }
        for (Event event : events) {
            if (wants(event)) head.addEvents(message(event, before));
        }
        return Reply.of(head.build());
    }

    private boolean wants(Event event) {
        return event.isDeletion() ? wantsDeletions : wantsPuts;
    }

    private io.hedgerow.server.proto.Event message(Event event, Map<Version, KeyValue> before) {
        var message = io.hedgerow.server.proto.Event.newBuilder()
                .setType(event.isDeletion() ? EventType.DELETE : EventType.PUT)
                .setKv(Messages.entry(event.entry()));
        KeyValue previous = wantsPrevious ? beforeRevisionOf(event, before) : null;
        if (previous != null) message.setPrevKv(Messages.entry(previous));
        return message.build();
    }

    /** If one transaction puts a key and then deletes it, etcd gives what came before both as the deleted version. */
    private static @Nullable KeyValue beforeRevisionOf(Event event, Map<Version, KeyValue> before) {
        return isRepeated(event) ? before.get(new Version(event.key(), event.revision())) : event.previous();
    }

    /** For each key that one revision changed more than once, its version before that, if it had any. */
    private static Map<Version, KeyValue> beforeRepeatedChanges(List<Event> events) {
        Map<Version, KeyValue> before = new HashMap<>();
        for (Event event : events) {
            if (isRepeated(event)) before.put(new Version(event.key(), event.revision()), null);
        }
        for (int index = 0; !before.isEmpty() && index < events.size(); index++) {
            Event event = events.get(index);
            if (!isRepeated(event) && event.previous() != null)
                before.replace(new Version(event.key(), event.revision()), event.previous());
        }
        return before;
    }

    private static boolean isRepeated(Event event) {
        return event.previous() != null && event.previous().modRevision() == event.revision();
    }
}
