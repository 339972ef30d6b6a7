package io.hedgerow.server.etcd;

import io.hedgerow.kv.Watch;
import io.hedgerow.kv.model.Changes;
import io.hedgerow.kv.model.Event;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.server.proto.Event.EventType;
import io.hedgerow.server.proto.WatchCreateRequest;
import io.hedgerow.server.proto.WatchCreateRequest.FilterType;
import io.hedgerow.server.proto.WatchResponse;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One watch on a {@link WatchStream}: its place in the history, and how its client wants events presented. */
final class Watcher {
    private final long id;
    private final WatchCreateRequest request;
    private final Watch watch;
    private boolean quiet = true;
    private boolean noticeDue;

    Watcher(long id, WatchCreateRequest request, Watch watch) {
        this.id = id;
        this.request = request;
        this.watch = watch;
    }

    long id() {
        return id;
    }

    Watch watch() {
        return watch;
    }

    /** Progress at an earlier revision would make a client that reconnects resume before the start it asked for. */
    boolean hasStartedBy(long revision) {
        return request.getStartRevision() <= revision;
    }

    /** Marks the end of a progress interval, and tells whether a notice is now owed. */
    boolean endInterval() {
        noticeDue = quiet && request.getProgressNotify();
        quiet = true;
        return noticeDue;
    }

    /** The responses that report some changes: none, one, or several fragments. */
    List<WatchResponse> responses(Changes changes, Backend backend) {
        List<WatchResponse> responses = new ArrayList<>();
        WatchResponse.Builder response = WatchResponse.newBuilder()
                .setHeader(backend.header(changes.revision()))
                .setWatchId(id);
        long bytes = 0;
        for (Event event : changes.events()) {
            if (request.getFiltersList().contains(event.isDeletion() ? FilterType.NODELETE : FilterType.NOPUT))
                continue;
            var message = message(event, changes);
            bytes += message.getSerializedSize();
            if (request.getFragment()
                    && response.getEventsCount() > 0
                    && bytes > backend.settings().maxRequestBytes()) {
                responses.add(response.setFragment(true).build());
                response.clearEvents().clearFragment();
                bytes = message.getSerializedSize();
            }
            response.addEvents(message);
        }
        if (response.getEventsCount() > 0) quiet = false;
        if (response.getEventsCount() > 0 || (noticeDue && hasStartedBy(changes.revision())))
            responses.add(response.build());
        noticeDue = false;
        return responses;
    }

    private io.hedgerow.server.proto.Event message(Event event, Changes changes) {
        var message = io.hedgerow.server.proto.Event.newBuilder()
                .setType(event.isDeletion() ? EventType.DELETE : EventType.PUT)
                .setKv(Messages.entry(event.entry()));
        KeyValue previous = request.getPrevKv() ? beforeRevisionOf(event, changes) : null;
        if (previous != null) message.setPrevKv(Messages.entry(previous));
        return message.build();
    }

    /** If one transaction puts a key and then deletes it, etcd gives what came before both as the deleted version. */
    private static @Nullable KeyValue beforeRevisionOf(Event event, Changes changes) {
        KeyValue previous = event.previous();
        if (previous == null || previous.modRevision() < event.revision()) return previous;
        return changes.events().stream()
                .filter(other ->
                        other.revision() == event.revision() && other.key().equals(event.key()))
                .findFirst()
                .orElseThrow()
                .previous();
    }
}
