package io.hedgerow.internal.client.protocol;

import io.hedgerow.internal.wire.Levels;
import java.util.List;

/**
 * What a client can ask. A request is a number of the client's choice, one of these, and its fields. Where the fields
 * begin with "group", that is the group's id and name.
 */
public enum Op {
    /** Magic, version, level and whether the caller is direct; gives a {@link Greeting}. It opens a connection, and is repeated to keep it alive. */
    GREET(Effect.NONE),
    /** Name; gives a {@link GroupInfo}. */
    OPEN_GROUP(Effect.NONE),
    /** Name and options; gives a {@link GroupInfo}. */
    CREATE_GROUP(Effect.REPEATABLE),
    /** Name. */
    DELETE_GROUP(Effect.ONCE),
    /** A group's name, and a position. */
    SKIP_COMMAND(Effect.ONCE),
    /** Gives the groups' names. */
    LIST_GROUPS(Effect.NONE),
    /** Gives the members, after a barrier. */
    LIST_MEMBERS(Effect.NONE),
    /** Name, address and role; gives the member. */
    ADD_MEMBER(Effect.ONCE),
    /** Old name, new name and address; gives the member. */
    REPLACE_MEMBER(Effect.ONCE),
    /** Name. */
    PROMOTE_MEMBER(Effect.ONCE),
    /** Name. */
    REMOVE_MEMBER(Effect.ONCE),
    /** Name and address. */
    MOVE_MEMBER(Effect.ONCE),
    /** Index and consistency; gives a piece of a {@link BackupFeed}. */
    BACKUP(Effect.NONE),
    /** Group; gives a verdict whose position is the session's id. A session that is never used does no harm. */
    OPEN_SESSION(Effect.NONE),
    /** Group, session, sequence, floor, machine and command; gives a verdict. */
    SUBMIT(Effect.REPEATABLE),
    /** Group, the machine's name, consistency and query; gives a result. */
    QUERY(Effect.NONE),
    /** Group and consistency; gives a position. */
    BARRIER(Effect.NONE),
    /** Group; gives a position. */
    SNAPSHOT(Effect.NONE),
    /** Group, position and limit; gives commands. */
    READ_LOG(Effect.NONE),
    /** Group and protocol. */
    SWITCH_PROTOCOL(Effect.ONCE),
    /** Group and member. */
    TRANSFER_LEADERSHIP(Effect.ONCE),
    /** Group and member. */
    HAND_OVER(Effect.ONCE),
    /** Group; gives its status. */
    STATUS(Effect.NONE),
    /** Group; gives the master's tenure, if there is one. */
    MASTER(Effect.NONE),
    /** Gives the format level. */
    FORMAT_LEVEL(Effect.NONE),
    /** Gives the format level. */
    RAISE_FORMAT_LEVEL(Effect.REPEATABLE),
    /** Group and member. */
    ADOPT_STATE(Effect.ONCE),
    /** Group, the machine's name, a cursor, and how long to wait for an event; gives a page of events. */
    READ_EVENTS(Effect.NONE),
    /** Group and the machine's name; gives its agreed version. */
    VERSION(Effect.NONE),
    /** Group and zone, which is empty to clear the home. */
    MOVE_HOME(Effect.ONCE),
    /** Gives where the groups live. */
    PLACEMENTS(Effect.NONE),
    /** The ids of groups for which calls are overdue; gives those that this member cannot serve now. */
    PING(Effect.NONE),
    /** Group, a number of the caller's choice, a least position and an offset; gives a piece of the group's state. */
    EXPORT(Effect.NONE);

    /** The order that numbers them on the wire. */
    public static final List<Op> ALL = List.of(values());

    /** How many calls that are not {@linkplain #isBudgeted budgeted} one connection may have open. */
    public static final int MAX_UNBUDGETED_CALLS = 256;

    public static final int MAX_PINGED_GROUPS = 256;

    /** What it means that an attempt's outcome is not known. */
    public enum Effect {
        /** Nothing: the call changes nothing that others see. */
        NONE,
        /** It may have happened, and another attempt finds out. */
        REPEATABLE,
        /** It may have happened, and another attempt could undo what others did since. */
        ONCE
    }

    public final Effect effect;

    Op(Effect effect) {
        this.effect = effect;
    }

    /** Whether a caller that knows where a placed group lives takes it straight there. */
    public boolean suitsAnyReplica() {
        return isBudgeted() || this == VERSION;
    }

    /** Whether it is about the caller's own replica, if the caller has one. */
    public boolean concernsOwnReplica() {
        return this == BARRIER || this == STATUS || this == SNAPSHOT || this == READ_LOG || this == ADOPT_STATE;
    }

    /** Whether it is beyond using, creating and inspecting groups. */
    public boolean isAdministrative() {
        return switch (this) {
            case BACKUP, EXPORT, SNAPSHOT, RAISE_FORMAT_LEVEL -> true;
            default -> effect == Effect.ONCE;
        };
    }

    /** Whether it changes nothing, and shows nothing that a state machine holds. */
    public boolean showsOnlyStatus() {
        return switch (this) {
            case GREET, OPEN_GROUP, LIST_GROUPS, LIST_MEMBERS, BARRIER, STATUS, MASTER, FORMAT_LEVEL, VERSION -> true;
            case PLACEMENTS, PING -> true;
            default -> false;
        };
    }

    /** The format level that a member must know, or it takes the request for garbage and hangs up. */
    public int level() {
        return compareTo(FORMAT_LEVEL) < 0 ? Levels.FIRST : Levels.SECOND;
    }

    /** Whether the node charges it to its memory budget. The others are limited by count. */
    public boolean isBudgeted() {
        return this == SUBMIT || this == QUERY || this == BARRIER || this == OPEN_SESSION || this == READ_EVENTS;
    }
}
