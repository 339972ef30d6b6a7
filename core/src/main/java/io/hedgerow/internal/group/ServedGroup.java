package io.hedgerow.internal.group;

import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Master;
import io.hedgerow.api.Published;
import io.hedgerow.api.Result;
import io.hedgerow.internal.group.events.Bookmark;
import io.hedgerow.internal.group.events.EventCursor;
import io.hedgerow.internal.group.events.EventPage;
import io.hedgerow.internal.history.SessionEntry;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** What a member needs of a group to serve a remote client, besides the calls that any user has. */
public interface ServedGroup extends Group {
    long id();

    long clusterId();

    GroupOptions options();

    /** Logs a remote client's entry. The reply begins with a {@link SessionEntry.Verdict}. */
    CompletableFuture<Result> submit(SessionEntry entry);

    /** As {@link EventReads#read}. */
    CompletableFuture<EventPage> readEvents(EventCursor from, long patienceNanos);

    /** The master's tenure, which is empty too if the group has no master. */
    CompletableFuture<Optional<Master.Tenure>> tenure();

    @Override
    ServedGroup machine(String name);

    @Override
    default String bookmarkAfter(long position) {
        return Bookmark.after(clusterId(), id(), position).text();
    }

    @Override
    default String bookmarkAfter(Published<?> event) {
        return Bookmark.after(clusterId(), id(), event.position(), event.index())
                .text();
    }
}
