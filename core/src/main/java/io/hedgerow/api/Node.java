package io.hedgerow.api;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** One running member of a cluster. It is thread-safe, and only {@link #backup} and {@link #close} block. */
public interface Node extends AutoCloseable {
    String name();

    /** Completes once this node is a member of a cluster and knows its groups. Earlier calls wait for that. */
    CompletableFuture<Void> ready();

    /** Creates a QuePaxa group with one state machine, as {@link #createGroup(String, GroupOptions)} does. */
    default CompletableFuture<Group> createGroup(String name, String machine) {
        return createGroup(name, GroupOptions.of(machine));
    }

    /**
     * Creates a group, on every voter and learner unless the options place it. If one of this name exists with the same state machines, it is opened as it is,
     * and without needing a majority.
     */
    CompletableFuture<Group> createGroup(String name, GroupOptions options);

    /**
     * Opens an existing group, and never creates one. For a group that the node's builder declared, it waits until the
     * group exists, however long the founders take to meet.
     */
    CompletableFuture<Group> group(String name);

    /**
     * Deletes a group and its data on every member, unless this node's builder protects it. Deleting one that does not
     * exist does nothing.
     */
    CompletableFuture<Void> deleteGroup(String name);

    /**
     * The way past a command on which a state machine throws everywhere: all replicas pass over it from now on, and
     * those that halted there start again. Rejected unless this member's replica has halted at that very position, and
     * every member confirms that it has never applied the command.
     */
    CompletableFuture<Void> skipCommand(String group, long position);

    /** The names of the groups that this node knows, oldest first. */
    List<String> groups();

    Cluster cluster();

    /**
     * Finds out whether calls can succeed here, by trying a linearizable read in every group of which this member has a
     * replica. The answer comes within about a second, and the future never fails: a node that has stopped says so.
     */
    CompletableFuture<Health> health();

    /**
     * Writes the state of all groups, while they serve, for {@code Hedgerow.restore}. Each group is consistent in
     * itself; different groups are taken at different moments. One that has no replica here is copied from a member
     * that has one, and the backup fails if none answers.
     *
     * @param consistency {@link Consistency#LINEARIZABLE} to include all that was acknowledged before this call, or
     *     {@link Consistency#STALE} to save what this member has when no majority is left
     * @return the last position of each group that the backup holds, by name
     */
    Map<String, Long> backup(OutputStream out, Consistency consistency) throws IOException;

    /**
     * Completes when the node has stopped: normally after {@link #close}, and with the cause if it stopped itself, as
     * it does when it is removed or a sync fails.
     */
    CompletableFuture<Void> stopped();

    /** Stops the node, ends every open call, and releases all threads, ports and files. It may be repeated. */
    @Override
    void close();
}
