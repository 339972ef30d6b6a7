package io.hedgerow.internal.client.protocol;

import java.util.List;

/** How a request ended. A reply is the request's number, one of these, and its fields. */
public enum Answer {
    /** What the request gives. */
    DONE,
    /** A reason and a message. This attempt took no effect. */
    REJECTED,
    /** A message. This attempt may have taken effect. */
    UNKNOWN,
    /** It was done, but the client has too much unread to be sent the result now. */
    WITHHELD,
    /** A message. It was done, but the result can never be sent. */
    TOO_LARGE,
    /** {@link Replicas}. The member has no replica of the group, and this attempt took no effect. Only for direct callers. */
    ELSEWHERE;

    /** The order that numbers them on the wire. */
    public static final List<Answer> ALL = List.of(values());
}
