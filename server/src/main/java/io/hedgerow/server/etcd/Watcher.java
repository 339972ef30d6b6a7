package io.hedgerow.server.etcd;

import io.hedgerow.kv.Watch;
import io.hedgerow.kv.model.Changes;
import io.hedgerow.kv.model.Event;
import io.hedgerow.server.proto.Event.EventType;
import io.hedgerow.server.proto.WatchCreateRequest;
import io.hedgerow.server.proto.WatchCreateRequest.FilterType;
import io.hedgerow.server.proto.WatchResponse;
import java.util.ArrayList;
import java.util.List;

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
            var message = message(event);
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

    private io.hedgerow.server.proto.Event message(Event event) {
        var message = io.hedgerow.server.proto.Event.newBuilder()
                .setType(event.isDeletion() ? EventType.DELETE : EventType.PUT)
                .setKv(Messages.entry(event.entry()));
        if (request.getPrevKv() && event.previous() != null) message.setPrevKv(Messages.entry(event.previous()));
        return message.build();
    }
}
