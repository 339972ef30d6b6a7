package io.hedgerow.api;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * A cluster as seen from a process that is not a member. It is thread-safe, and only {@link #backup} and {@link #close} block.
 *
 * <p>The client talks to one member at a time, and moves to another when that fails or is cut off. It retries until its
 * call timeout. A command that is retried applies once and returns its first result, and one client's commands to a
 * group apply in the order of their submission. Futures end as those of a {@link Group} do.
 *
 * <p>Commands and reads on a placed group go straight to one of its replicas, if the client can reach that.
 *
 * <p>Wherever {@link Group} and {@link Cluster} speak of "this member", it is the one that the client is talking to. A
 * client is never {@linkplain Master#isMine the master}, and learns of masters and members twice a second.
 */
public interface Client extends AutoCloseable {
    /** Waits for a connection, and gives the name of the member at its other end. */
    CompletableFuture<String> member();

    /** The client ports of the members that could be reached when last heard of, by name. */
    Map<String, String> addresses();

    /** Opens an existing group, and never creates one. */
    CompletableFuture<Group> group(String name);

    /** Creates a QuePaxa group with one state machine, as {@link Node#createGroup(String, String)} does. */
    default CompletableFuture<Group> createGroup(String name, String machine) {
        return createGroup(name, GroupOptions.of(machine));
    }

    /** As {@link Node#createGroup(String, GroupOptions)}. The members must have registered the state machines. */
    CompletableFuture<Group> createGroup(String name, GroupOptions options);

    /** As {@link Node#deleteGroup}. */
    CompletableFuture<Void> deleteGroup(String name);

    /** As {@link Node#skipCommand}. */
    CompletableFuture<Void> skipCommand(String group, long position);

    /** The names of the groups that the member knows, oldest first. */
    CompletableFuture<List<String>> groups();

    /** The membership. Its id is zero, and its list of members empty, until a member has been reached. */
    Cluster cluster();

    /** As {@link Node#backup}. It fails if the connection breaks partway, and what was written is then useless. */
    Map<String, Long> backup(OutputStream out, Consistency consistency) throws IOException;

    /** Ends every open call, and releases the client's threads and socket. It may be repeated. */
    @Override
    void close();
}
