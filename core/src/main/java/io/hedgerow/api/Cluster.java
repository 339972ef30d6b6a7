package io.hedgerow.api;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * The cluster's membership. Groups follow these changes by themselves while they serve. Each future completes once all
 * groups on this node have followed; its outcome is unknown if they have not by the call timeout, and the change then goes
 * on in the background.
 */
public interface Cluster {
    /** Derived from the founders' storage ids; zero until the node is {@linkplain Node#ready ready}. */
    long id();

    /** The members as this node last learned them, in the order in which they were added. */
    List<Member> members();

    /** The members as of some instant after this call began. */
    CompletableFuture<List<Member>> freshMembers();

    /**
     * Calls the listener with {@link #members} now, and again after one is added, starts, moves, is promoted or is
     * removed. Calls come in order, on a callback thread; changes in quick succession may be told as one.
     *
     * @return what to run to remove the listener
     */
    Runnable onChange(Consumer<List<Member>> listener);

    /**
     * Lets a node of this name join. It completes without waiting for that node, which copies all state before it
     * votes.
     *
     * @param name empty to admit whichever node advertises the address, under that node's name
     */
    CompletableFuture<Member> add(String name, String address, Member.Role role);

    /** Makes a learner or a host a voter. A host rejects this call if any group is not placed, since it cannot follow those. */
    CompletableFuture<Void> promote(String name);

    /**
     * Removes a member for good. If it is running, it first hands over its replicas of placed groups, and then stops and
     * keeps the rest of its data. It is rejected unless a majority of the voters that would remain is up, and if it would
     * leave too few members for a group's replicas or for its home.
     */
    CompletableFuture<Void> remove(String name);

    /**
     * Lets a new node join, and removes an old member as soon as the new one has. The old one keeps its vote until the new
     * one has all the state. It completes as {@link #add} does.
     */
    CompletableFuture<Member> replace(String oldName, String newName, String newAddress);

    /**
     * Records a member's new address. A member that restarts with a new address does this itself; with TLS it can only if
     * its certificate still names a listed host or an allowed name.
     */
    CompletableFuture<Void> updateAddress(String name, String address);

    /** Where each group lives, oldest first, as one member last learned it. It needs no majority. */
    CompletableFuture<List<Placement>> placements();

    /** The cluster's format level as one member last learned it, and whether it can be raised. It needs no majority. */
    CompletableFuture<FormatLevel> formatLevel();

    /**
     * Raises the format level to the highest that every member offers. From then on no member can go back to a release
     * that lacks that level. It is rejected unless every member is up and upgraded, and does nothing at the newest level.
     */
    CompletableFuture<FormatLevel> raiseFormatLevel();
}
